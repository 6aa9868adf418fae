"""Which predictor scores best against one side's recorded moves, and in which rounds."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rpsarena.core.arrays import Bytes, Ints, create_ints
from rpsarena.core.game import LOSS, WIN, compute_random_play_variance

FAMILY_WISE_ALPHA = 0.01  # bounds the probability of any result for a side that plays at random
MAX_BLOCK_COUNT = 20  # a window is a range of blocks of rounds


class PredictorScore(NamedTuple):
    """The counts are the predictor's, in those rounds of every match. Rounds start at 1."""

    predictor: str
    first_round: int
    last_round: int
    wins: int
    draws: int
    losses: int


def count_outcomes_by_round(outcomes_by_match: Sequence[Bytes], rounds: int) -> Ints:
    """Return counts indexed by [round, outcome]. A forfeited match is shorter than `rounds`."""
    counts = create_ints(rounds, 3)
    for outcomes in outcomes_by_match:
        counts[np.arange(len(outcomes)), outcomes] += 1
    return counts


def find_best_predictor(counts_by_predictor: Mapping[str, Ints]) -> PredictorScore | None:
    """Return the most significant predictor and window, or None if none is significant.

    Against random play a score is sub-Gaussian, so exp(-z**2 / 2) bounds its p-value. Half of
    alpha goes to the whole match, which is therefore chosen unless a window is clearly better.
    """
    counts = np.array([*counts_by_predictor.values()])  # [predictor, round, outcome]
    rounds = int(np.count_nonzero(counts[0].sum(axis=1)))
    if not rounds:
        return None
    edges = np.linspace(0, rounds, min(rounds, MAX_BLOCK_COUNT) + 1).round().astype(np.int64)
    starts, ends = edges[np.array(np.triu_indices(len(edges), 1))]
    cumulative_counts = np.pad(counts.cumsum(axis=1), [(0, 0), (1, 0), (0, 0)])
    totals = cumulative_counts[:, ends] - cumulative_counts[:, starts]
    scores = np.maximum(0, totals[..., WIN] - totals[..., LOSS])
    variances = compute_random_play_variance(1) * totals.sum(axis=2)
    test_counts = 2 * len(counts) * np.where(ends - starts == rounds, 1, len(starts))
    log_p_values = np.log(test_counts) - scores**2 / (2 * variances)
    predictor, window = np.unravel_index(log_p_values.argmin(), log_p_values.shape)
    if log_p_values[predictor, window] > math.log(FAMILY_WISE_ALPHA):
        return None
    draws, wins, losses = totals[predictor, window].tolist()
    name = [*counts_by_predictor][predictor]
    return PredictorScore(name, int(starts[window]) + 1, int(ends[window]), wins, draws, losses)
