"""Lag experts: recent moves, their sums modulo 3, and move frequencies in sliding windows."""

import numpy as np

from rpsarena.core.arrays import Ints
from rpsarena.core.kernel import kernel
from rpsarena.strategies.westley.phasors import (
    MOVE_PHASORS,
    OPPONENT,
    SELF,
    Phasors,
    compute_hardmax,
    multiply_phasors,
    scale_phasor,
)

LAG_COUNT = 6
WINDOW_SIZES = np.array([4, 10, 20, 50, 100])
SUM_COUNT = 7
LAG_FEATURE_COUNT = 2 * LAG_COUNT + 2 * len(WINDOW_SIZES) + SUM_COUNT


def create_window_counts() -> Ints:
    return np.zeros((len(WINDOW_SIZES), 2, 3), np.int64)  # [window, side, move]


@kernel
def update_lag_features(
    n: int, mine: Ints, theirs: Ints, window_counts: Ints, forecasts: Phasors
) -> None:
    for lag in range(LAG_COUNT):
        forecasts[2 * lag + OPPONENT] = MOVE_PHASORS[theirs[n - 1 - lag]] if lag < n else 0
        forecasts[2 * lag + SELF] = MOVE_PHASORS[mine[n - 1 - lag]] if lag < n else 0
    for i, window_size in enumerate(WINDOW_SIZES):
        their_sum = slide_window(n, theirs, window_size, window_counts[i, OPPONENT])
        forecasts[2 * (LAG_COUNT + i) + OPPONENT] = scale_phasor(their_sum, 1 / min(n, window_size))
        my_sum = slide_window(n, mine, window_size, window_counts[i, SELF])
        forecasts[2 * (LAG_COUNT + i) + SELF] = compute_hardmax(my_sum)
    # Multiplying phasors adds their moves modulo 3, and the conjugate negates a move.
    their_last, my_last = forecasts[OPPONENT], forecasts[SELF]
    their_previous, my_previous = forecasts[2 + OPPONENT], forecasts[2 + SELF]
    sums = forecasts[LAG_FEATURE_COUNT - SUM_COUNT :]
    sums[0] = 1
    sums[1] = multiply_phasors(their_last, my_last)
    sums[3] = multiply_phasors(their_last, their_previous)
    sums[5] = multiply_phasors(my_last, my_previous)
    for index in range(1, SUM_COUNT, 2):
        sums[index + 1] = sums[index].conjugate()


@kernel
def slide_window(n: int, moves: Ints, window_size: int, counts: Ints) -> complex:
    """Advance the window's `counts` by one round, and return the sum of its moves' phasors."""
    counts[moves[n - 1]] += 1
    if n > window_size:
        counts[moves[n - 1 - window_size]] -= 1
    total = 0j
    for move in range(3):
        total += scale_phasor(MOVE_PHASORS[move], counts[move])
    return total
