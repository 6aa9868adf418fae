"""Deciding whether several matches of a bot can share a process."""
