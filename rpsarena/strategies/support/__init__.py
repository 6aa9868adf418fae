"""Kernels and data structures that several strategies share."""
