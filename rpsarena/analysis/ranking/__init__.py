"""Adaptive ranking of many bots, or of variants on a pool, from a fraction of the matches."""
