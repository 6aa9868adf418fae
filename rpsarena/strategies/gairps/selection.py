"""Selection of the fittest individuals, as parents or the hero, and of the least fit."""

import math

from rpsarena.core.arrays import Records, Words, to_unsigned
from rpsarena.core.kernel import kernel
from rpsarena.core.rng import Key, derive_key, to_integer
from rpsarena.strategies.gairps.pool import Individual
from rpsarena.strategies.gairps.state import BINS_PER_UNIT_FITNESS, State, WorstSurvivors


@kernel
def sample_without_replacement(sample: Words, population_size: int, key: Key) -> None:
    """Fill `sample` with distinct indices below `population_size`."""
    attempt_count = 0
    for i in range(len(sample)):
        is_duplicate = True
        while is_duplicate:
            index = to_integer(derive_key(key, attempt_count), population_size)
            attempt_count += 1
            is_duplicate = False
            for j in range(i):
                is_duplicate |= sample[j] == index
        sample[i] = index


@kernel
def sample_fittest(indices: Words, state: State, key: Key) -> int:
    """Sample uniformly from the `indices` whose fitness is within `tolerance` of their maximum."""
    max_fitness = 0.0
    for index in indices:
        max_fitness = max(max_fitness, state.population[index].fitness)
    threshold = max_fitness - state.settings.tolerance
    tie_count = 0
    for index in indices:
        tie_count += state.population[index].fitness >= threshold
    skip_count = to_integer(key, tie_count)
    offset = 0
    for index in indices:
        skip_count -= state.population[index].fitness >= threshold
        offset += skip_count >= 0
    return int(indices[offset])


@kernel
def select_parents(state: State, key: Key) -> None:
    """Fill `state.parents` by tournament selection. Indices 2i and 2i+1 are a pair."""
    # One loop for all of this is slower, because of its long dependency chain.
    for index, tournament in enumerate(state.tournaments):
        tournament.key = derive_key(key, index)
    for tournament in state.tournaments:
        sample_without_replacement(tournament.contestants, len(state.population), tournament.key)
    for index, tournament in enumerate(state.tournaments):
        winner_index = sample_fittest(tournament.contestants, state, tournament.key)
        state.parents[index] = state.population[winner_index]


@kernel
def find_fitness_limit(individuals: Records[Individual], count: int, histogram: Words) -> float:
    """Return a fitness that is just above that of at least `count` of the `individuals`."""
    histogram[:] = 0
    for individual in individuals:
        histogram[to_unsigned(int(individual.fitness * BINS_PER_UNIT_FITNESS))] += 1
    bin_count = 0
    while count > 0:
        count -= int(histogram[bin_count])
        bin_count += 1
    return bin_count / BINS_PER_UNIT_FITNESS


@kernel
def rank_worst_survivors(survivors: Records[Individual], worst: WorstSurvivors) -> None:
    """Fill `worst` by insertion sort. On a tie, the lower index comes first."""
    indices, sorted_fitness, histogram = worst
    sorted_fitness[:] = find_fitness_limit(survivors, len(indices) - 1, histogram)
    sorted_fitness[0] = -math.inf
    for index in range(len(survivors)):
        fitness = survivors[index].fitness
        rank = len(sorted_fitness) - 1
        if fitness < sorted_fitness[rank]:
            while fitness < sorted_fitness[to_unsigned(rank - 1)]:
                current, previous = to_unsigned(rank), to_unsigned(rank - 1)
                indices[current] = indices[previous]
                sorted_fitness[current] = sorted_fitness[previous]
                rank -= 1
            indices[rank] = index
            sorted_fitness[rank] = fitness
