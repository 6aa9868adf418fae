"""Fixation in a Moran process (Nowak et al. 2004, Nature 428:646), by simulation.

Each individual's bot is first drawn uniformly. In each step one individual, drawn by its
fitness, replaces one that is drawn uniformly. Fitness is exp(intensity * its mean payoff against
the others). Once two bots are left, or three that have long coexisted, the run is completed by
`exact_fixation`.
"""

import math
from typing import NamedTuple

import numpy as np

from rpsarena.analysis.evolution.exact_fixation import (
    MAX_TRIPLE_POPULATION,
    compute_pair_fixation,
    solve_triple_fixation,
)
from rpsarena.core.arrays import Floats, Ints, create_floats, create_ints
from rpsarena.core.kernel import kernel
from rpsarena.core.rng import Rng, derive_key, draw_integer, draw_uniform
from rpsarena.jit.binding import NativeFunction

# Strong selection can sustain a cycle of bots for an exponentially long time.
# These limits on the steps are multiples of the squared population size.
MAX_STEP_FACTOR = 20
TRIPLE_STEP_FACTOR = 1


class Fixation(NamedTuple):
    probabilities: Floats  # a run that reached the step limit contributes its final shares
    unfinished_shares: Floats  # the contribution of such runs to `probabilities`
    mean_step_count: float


class Population(NamedTuple):
    """Parallel arrays with one entry per distinct bot. Extinct bots are removed by swapping."""

    bots: Ints
    counts: Ints
    payoff_sums: Floats  # against all individuals
    weights: Floats
    rng: Rng


def simulate_fixation(
    payoffs: Floats, population_size: int, intensity: float, run_count: int, seed: int
) -> Fixation:
    """`payoffs` must be antisymmetric."""
    bots, counts = create_ints(2, run_count, population_size)
    scaled_payoffs = np.ascontiguousarray(payoffs * (intensity / (population_size - 1)))
    keys = np.array([seed, 0], np.uint64)
    workspace = create_floats(2, population_size)
    step_count = NativeFunction(
        simulate_runs, scaled_payoffs, bots, counts, workspace, keys, label="moran"
    )(run_count)
    run_probabilities = counts / population_size  # [run, index]
    bot_counts = np.count_nonzero(counts, axis=1)
    is_pair = bot_counts == 2
    pair_payoffs = scaled_payoffs[bots[is_pair, 0], bots[is_pair, 1]]
    run_probabilities[is_pair, 0] = compute_pair_fixation(
        pair_payoffs, counts[is_pair, 0], population_size
    )
    run_probabilities[is_pair, 1] = 1 - run_probabilities[is_pair, 0]
    is_unfinished = bot_counts > 2
    for run in np.flatnonzero(bot_counts == 3):
        order = np.argsort(bots[run, :3])
        a, b, c = bots[run, order]
        triple_payoffs = scaled_payoffs[a, b], scaled_payoffs[a, c], scaled_payoffs[b, c]
        if (solution := solve_triple_fixation(triple_payoffs, population_size)) is not None:
            run_probabilities[run, order] = solution[*counts[run, order[:2]]]
            is_unfinished[run] = False
    probabilities, unfinished_shares = (
        np.bincount(bots.ravel(), weights.ravel(), len(payoffs)) / run_count
        for weights in (run_probabilities, run_probabilities * is_unfinished[:, None])
    )
    return Fixation(probabilities, unfinished_shares, step_count / run_count)


@kernel
def simulate_runs(
    run_count: int, payoffs: Floats, bots: Ints, counts: Ints, workspace: Floats, keys: Rng
) -> int:
    """Leave each run's last state in `bots` and `counts`. Return the steps that changed one."""
    size = bots.shape[1]
    triple_factor = TRIPLE_STEP_FACTOR if size <= MAX_TRIPLE_POPULATION else MAX_STEP_FACTOR
    step_count = 0
    for run in range(run_count):
        keys[1] = derive_key(keys[0], run)  # so that similar tables have similar runs
        population = Population(bots[run], counts[run], workspace[0], workspace[1], keys[1:])
        bot_count = draw_population(payoffs, population)
        for step in range(MAX_STEP_FACTOR * size * size):
            if bot_count <= 2 or (bot_count == 3 and step > triple_factor * size * size):
                break
            bot_count = replace_individual(payoffs, population, bot_count)
            step_count += 1
    return step_count


@kernel
def draw_population(payoffs: Floats, population: Population) -> int:
    """Return the number of different bots."""
    bots, counts, payoff_sums, _, rng = population
    bot_count = 0
    for _ in range(len(bots)):
        bot = draw_integer(rng, len(payoffs))
        index = 0
        while index < bot_count and bots[index] != bot:
            index += 1
        if index == bot_count:
            bots[index] = bot
            counts[index] = 0
            bot_count += 1
        counts[index] += 1
    for index in range(bot_count):
        payoff_sums[index] = 0
        for other_index in range(bot_count):
            payoff_sums[index] += counts[other_index] * payoffs[bots[index], bots[other_index]]
    return bot_count


@kernel
def replace_individual(payoffs: Floats, population: Population, bot_count: int) -> int:
    """Return the number of different bots after one birth and one death."""
    bots, counts, payoff_sums, weights, rng = population
    max_sum = -math.inf
    for index in range(bot_count):
        max_sum = max(max_sum, payoff_sums[index])
    total = 0.0
    for index in range(bot_count):
        total += counts[index] * math.exp(payoff_sums[index] - max_sum)
        weights[index] = total
    parent = replaced = 0
    while parent == replaced:  # such a step changes nothing, so `weights` stays valid
        threshold = draw_uniform(rng) * total
        individual = draw_integer(rng, len(bots))
        parent = replaced = 0
        for index in range(bot_count - 1):
            parent += weights[index] <= threshold
            individual -= counts[index]
            replaced += individual >= 0
    counts[parent] += 1
    counts[replaced] -= 1
    for index in range(bot_count):
        payoff_sums[index] += (
            payoffs[bots[replaced], bots[index]] - payoffs[bots[parent], bots[index]]
        )
    if counts[replaced]:
        return bot_count
    last_index = bot_count - 1
    bots[replaced] = bots[last_index]
    counts[replaced] = counts[last_index]
    payoff_sums[replaced] = payoff_sums[last_index]
    counts[last_index] = 0
    return last_index
