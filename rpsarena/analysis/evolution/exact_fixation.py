"""Exact fixation probabilities of two or three bots in the zero-sum Moran process of `moran`.

A payoff here is scaled: it is one opponent's contribution to a bot's log fitness.
"""

from functools import lru_cache
from itertools import permutations

import numpy as np
from scipy.linalg import solve_banded

from rpsarena.core.arrays import Floats, Ints

MAX_TRIPLE_POPULATION = 100  # the time grows as the fourth power of the population size
MAX_SUM_ERROR = 1e-4


def compute_pair_fixation(payoffs: Floats | float, counts: Ints, population_size: int) -> Floats:
    """Return the fixation probability of a bot with `counts` individuals and `payoffs`.

    The two bots' fitness ratio is the same at any count, so this has a closed form.
    """
    advantages = np.maximum(np.abs(payoffs) * population_size, 1e-300)
    is_fitter = np.greater(payoffs, 0)
    fitter_counts = np.where(is_fitter, counts, population_size - counts)
    probabilities = np.expm1(-advantages * fitter_counts) / np.expm1(-advantages * population_size)
    result: Floats = np.where(is_fitter, probabilities, 1 - probabilities)
    return result


@lru_cache(256)
def solve_triple_fixation(
    payoffs: tuple[float, float, float], population_size: int
) -> Floats | None:
    """Return probabilities by [count of a, count of b, bot], or None if they are intractable.

    `payoffs` is of a against b, a against c, and b against c.
    """
    if population_size > MAX_TRIPLE_POPULATION:
        return None
    ab, ac, bc = payoffs
    matrix = np.array([[0, ab, ac], [-ab, 0, bc], [-ac, -bc, 0]])
    is_state = (
        np.add.outer(np.arange(population_size + 1), np.arange(population_size + 1))
        <= population_size
    )
    state_indices = is_state.cumsum().reshape(is_state.shape) - 1
    a, b = np.nonzero(is_state)
    counts = np.column_stack([a, b, population_size - a - b])
    exponents = counts @ matrix.T
    birth_rates = counts * np.exp(exponents - exponents.max(axis=1, keepdims=True))
    # In LAPACK's band storage: each state's probabilities are the mean of its successors'.
    bandwidth = population_size + 1
    bands = np.zeros((2 * bandwidth + 1, len(counts)))
    interior_states = np.flatnonzero(counts.all(axis=1))
    for parent, replaced in permutations(range(3), 2):
        successors = (
            counts[interior_states] + np.eye(3, dtype=int)[parent] - np.eye(3, dtype=int)[replaced]
        )
        columns = state_indices[successors[:, 0], successors[:, 1]]
        rates = (
            birth_rates[interior_states, parent]
            * counts[interior_states, replaced]
            / population_size**2
        )
        bands[bandwidth + interior_states - columns, columns] = -rates
        bands[bandwidth, interior_states] += rates
    boundary_probabilities = np.zeros(counts.shape)
    for first, second in (0, 1), (0, 2), (1, 2):
        edge_states = np.flatnonzero(counts[:, first] + counts[:, second] == population_size)
        bands[bandwidth, edge_states] = 1
        boundary_probabilities[edge_states, first] = compute_pair_fixation(
            matrix[first, second], counts[edge_states, first], population_size
        )
        boundary_probabilities[edge_states, second] = 1 - boundary_probabilities[edge_states, first]
    try:
        probabilities = solve_banded((bandwidth, bandwidth), bands, boundary_probabilities)
    except np.linalg.LinAlgError:
        return None
    # A cycle that lasts for more steps than a float can resolve makes the system ill-conditioned.
    is_accurate = abs(probabilities.sum(axis=1) - 1).max() < MAX_SUM_ERROR
    return probabilities[state_indices] if is_accurate else None
