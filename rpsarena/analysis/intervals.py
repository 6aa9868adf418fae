"""95% confidence intervals, and rounding. docs/statistics.md gives the methods."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rpsarena.analysis.accumulator import Totals, compute_sample_variance
from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.core.arrays import Floats
from rpsarena.core.game import compute_random_play_variance

DECIMALS = 4  # in result files
Z_95 = 1.959963984540054
MIN_VARIANCE = 0.25  # scores are integers
# With one match per pairing, the standard error of a bot's mean is capped at this multiple of the
# standard deviation of one match of random play.
MAX_STANDARD_ERROR_RATIO = 3


def apply_variance_floor(variance: Any, match_count: Any, rounds: int) -> Floats:
    """Raise `variance` to what one match of random play would add to the sum of squares.

    A few equal scores are no evidence of zero variance.
    """
    floor = np.maximum(
        compute_random_play_variance(rounds) / np.maximum(match_count - 1, 1), MIN_VARIANCE
    )
    result: Floats = np.maximum(variance, floor)
    return result


def compute_pairing_mean_variance(totals: Totals, rounds: int) -> Floats:
    """Return the variance of each pairing's mean score."""
    variance = apply_variance_floor(totals.score_variance, totals.match_counts, rounds)
    return variance / np.maximum(totals.match_counts, 1)


def compute_margin(variance: Any, degrees_of_freedom: Any, alpha: float = 0.05) -> Floats:
    """Return the half-width of Student's interval, or NaN where `degrees_of_freedom` is 0."""
    if not np.any(degrees_of_freedom):  # a single match then needs no slow import
        return np.full(np.shape(variance), np.nan)
    from scipy.special import stdtrit

    unique_degrees, indices = np.unique(degrees_of_freedom, return_inverse=True)
    margin: Floats = stdtrit(unique_degrees, 1 - alpha / 2)[indices] * np.sqrt(variance)
    return margin


def compute_wilson_interval(successes: NDArray[Any], trials: NDArray[Any]) -> tuple[Floats, Floats]:
    """Return Wilson's (1927) interval for a proportion."""
    centre = (successes + Z_95**2 / 2) / (trials + Z_95**2)
    variance = successes * (trials - successes) / np.maximum(trials, 1) + Z_95**2 / 4
    margin = Z_95 * np.sqrt(variance) / (trials + Z_95**2)
    return np.clip(centre - margin, 0, 1), np.clip(centre + margin, 0, 1)


def compute_pairing_margins(totals: Totals, rounds: int) -> Floats:
    variance = compute_pairing_mean_variance(totals, rounds)
    return compute_margin(variance, _compute_degrees_of_freedom(totals, rounds))


def _compute_degrees_of_freedom(totals: Totals, rounds: int) -> Floats:
    """Return them by pairing. Only the sample variance is uncertain, so its floor adds degrees."""
    variance = totals.score_variance
    ratio = apply_variance_floor(variance, totals.match_counts, rounds) / np.maximum(variance, 1e-3)
    degrees: Floats = np.floor(np.minimum((totals.match_counts - 1) * ratio**2, 10_000))
    return degrees


@dataclass(frozen=True)
class MeanScores:
    """Each bot's mean score over its opponents."""

    mean: Floats
    variance: Floats  # of `mean`
    degrees_of_freedom: Floats
    pairing_variance: Floats  # [pairing, side]: the variance assumed for each pairing's mean

    @property
    def margins(self) -> Floats:
        return compute_margin(self.variance, self.degrees_of_freedom)


def compute_mean_scores(graph: PairingGraph, totals: Totals) -> MeanScores:
    """Treat the opponents as fixed, so that only the variance within pairings is noise.

    The degrees of freedom follow the Welch-Satterthwaite equation.
    """
    measured_variance = compute_pairing_mean_variance(totals, graph.rules.rounds)
    is_single_match = totals.match_counts == 1
    pairing_variance = np.where(
        is_single_match[:, None],
        _estimate_single_match_variance(graph, totals)[graph.pairs],
        measured_variance[:, None],
    )
    variance_sum = graph.sum_by_bot(pairing_variance)
    pairing_degrees = np.maximum(_compute_degrees_of_freedom(totals, graph.rules.rounds), 1)
    denominator = graph.sum_by_bot(~is_single_match * measured_variance**2 / pairing_degrees)
    degrees = np.divide(
        variance_sum**2, denominator, out=np.full_like(variance_sum, np.inf), where=denominator > 0
    )
    variance = variance_sum / graph.opponent_counts**2
    return MeanScores(graph.average_by_bot(totals.mean_scores), variance, degrees, pairing_variance)


def _estimate_single_match_variance(graph: PairingGraph, totals: Totals) -> Floats:
    """Return each bot's clipped variance over all its matches, for pairings of only one match."""
    sums = map(graph.sum_by_bot, (totals.match_counts, totals.scores, totals.score_squares))
    min_variance = compute_random_play_variance(graph.rules.rounds)
    max_variance = min_variance * MAX_STANDARD_ERROR_RATIO**2 * graph.opponent_counts
    return np.clip(compute_sample_variance(*sums), min_variance, max_variance)


def round_to_list(values: Any, decimals: int = DECIMALS) -> list[Any]:
    """Return `values` as rounded Python numbers, with None for NaN."""
    return convert_to_list(round_values(values, decimals))


def round_values(values: Any, decimals: int = DECIMALS) -> Floats:
    result: Floats = np.round(values, decimals) + 0.0  # the addition turns -0.0 into 0.0
    return result


def convert_to_list(values: NDArray[Any]) -> list[Any]:
    return [None if math.isnan(value) else value for value in values.tolist()]


def compute_score_interval(scores: Floats, margins: Floats, rounds: int) -> Floats:
    """Return the lower and upper bounds, clipped to [-`rounds`, `rounds`]."""
    return np.clip([scores - margins, scores + margins], -rounds, rounds)
