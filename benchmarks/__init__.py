"""Benchmarks of rpsarena and its peers. See docs/speed.md for usage and results."""
