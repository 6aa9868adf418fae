"""The run directory: the journal and the result files."""
