"""Compile kernels to machine code, cache it on disk and call it."""
