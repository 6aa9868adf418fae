"""Translation of Python 2 or 3 RPSContest scripts to Python 3 source with the same behaviour."""
