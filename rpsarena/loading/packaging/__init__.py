"""Collecting the files and software that a bot depends on."""
