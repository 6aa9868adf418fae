"""The public library functions, one for each command."""
