"""Offline training of built-in bots' weights. See docs/westley.md for the commands."""
