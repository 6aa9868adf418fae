"""An upper bound on each child's fitness, to skip work for those that cannot beat a parent.

A margin is the fitness that a child can still lose to wrong predictions and beat its less fit
parent, in units of 1 / SCALE. Margins round up and penalties round down, so a child with margin 0
is certain to be discarded.
"""

import math
from typing import NamedTuple

import numpy as np

from rpsarena.core.arrays import Bytes, Floats, Records, allocate_aligned, to_unsigned
from rpsarena.core.kernel import kernel
from rpsarena.strategies.gairps.pool import Individual

SCALE = 254
MAX_MARGIN = SCALE + 1  # more than the sum of all penalties
ROUNDING_ALLOWANCE = 1e-9  # for the floating-point error in a fitness


class Margins(NamedTuple):
    values: Bytes  # [candidate]
    fitness_to_beat: Floats  # [candidate]; infinite unless it is a child
    penalties: Bytes  # [lag]: the cost of a wrong prediction
    max_fitness: Floats  # [rounds replayed]: the fitness if every prediction is correct


def create_margins(capacity: int, learning_rate: float, max_lag: int) -> Margins:
    max_fitness = 1 - (1.0 - learning_rate) ** np.arange(max_lag + 1)
    penalties = (SCALE * np.diff(max_fitness, prepend=0)).astype(np.uint8)
    return Margins(
        allocate_aligned("u1", capacity), np.full(capacity, np.inf), penalties, max_fitness
    )


@kernel
def reset_child_margins(
    margins: Margins, parents: Records[Individual], children_per_pair: int, max_lag: int
) -> None:
    max_fitness = margins.max_fitness[max_lag] + ROUNDING_ALLOWANCE
    for pair_index in range(len(parents) // 2):
        fitness_to_beat = min(parents[2 * pair_index].fitness, parents[2 * pair_index + 1].fitness)
        margin = max(0, math.ceil(SCALE * (max_fitness - fitness_to_beat)))
        for sibling_index in range(children_per_pair):
            child_index = to_unsigned(children_per_pair * pair_index + sibling_index)
            margins.values[child_index] = margin
            margins.fitness_to_beat[child_index] = fitness_to_beat


@kernel
def apply_penalty(margins: Margins, index: int, lag: int, is_wrong: bool) -> None:
    penalty = np.uint8(margins.penalties[lag] * is_wrong)
    margins.values[index] -= min(margins.values[index], penalty)


@kernel
def has_margin(margins: Margins, start: int, count: int) -> bool:
    """Return whether any of the `count` candidates from index `start` has a positive margin."""
    max_margin = np.uint8(0)
    for offset in range(count):
        max_margin = max(max_margin, margins.values[to_unsigned(start + offset)])
    return bool(max_margin)
