"""Standings, intervals, ratings and comparisons: pure functions of match records."""
