"""A class contest: its submissions, its roster, duplicate code and each student's results."""
