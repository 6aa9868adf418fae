"""The parameter search of `tune`, as a pure function of match scores."""
