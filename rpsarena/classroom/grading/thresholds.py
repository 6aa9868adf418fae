"""A sequential test of whether a mean score reaches a threshold, in which undecided passes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rpsarena.analysis.accumulator import Totals
from rpsarena.analysis.intervals import compute_margin, compute_pairing_mean_variance
from rpsarena.core.arrays import Floats, Ints

STAGE_MATCH_COUNTS = (10, 20, 40, 80, 160)
# Two-sided, for each stage. A bot that reaches the threshold fails with a probability below 0.25%.
ALPHA = 0.001


class ThresholdResult(NamedTuple):
    is_met: bool
    is_near: bool  # whether another seed could change `is_met`
    mean_score: float
    margin: float  # of a 95% interval
    match_count: int
    forfeit_count: int


def run_threshold_tests(
    pairings: Ints, thresholds: Floats, rounds: int, play_matches: Callable[[Ints, int], Totals]
) -> list[ThresholdResult]:
    """Test side 0 of each of `pairings`. Each result depends only on that pairing's matches.

    `play_matches(pairings, count)` returns the totals of the first `count` matches of each.
    """
    results: dict[int, ThresholdResult] = {}
    undecided = np.arange(len(pairings))
    for match_count in STAGE_MATCH_COUNTS:
        if len(undecided) == 0:
            break
        indices = pairings[undecided]
        totals = play_matches(indices, match_count)
        means = totals.mean_scores[indices, 0]
        variance = compute_pairing_mean_variance(totals, rounds)[indices]
        degrees_of_freedom = np.full(len(indices), match_count - 1)
        margins = compute_margin(variance, degrees_of_freedom, ALPHA)
        differences = means - thresholds[undecided]
        columns = (
            differences + margins >= 0,
            abs(differences) < 2 * margins * np.sqrt(match_count / STAGE_MATCH_COUNTS[-1]),
            means,
            compute_margin(variance, degrees_of_freedom),
            totals.match_counts[indices],
            totals.forfeit_counts[indices, 0],
        )
        rows = map(ThresholdResult, *(column.tolist() for column in columns), strict=True)
        results |= zip(undecided.tolist(), rows, strict=True)
        undecided = undecided[abs(differences) <= margins]
    return [results[index] for index in range(len(pairings))]
