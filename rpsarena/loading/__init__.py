"""Resolves a name or a path to a bot: its format, its files and its identity."""
