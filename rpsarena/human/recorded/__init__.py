"""Reading files of recorded games."""
