"""Definitions shared by all layers: the game, match records, seeds, errors and limits."""
