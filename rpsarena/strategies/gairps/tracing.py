"""The statistics of the paper's Figure 3. Tracing has its own RNG stream, so it changes no move."""

import math

from rpsarena.core.arrays import Floats
from rpsarena.core.kernel import kernel
from rpsarena.core.rng import Key
from rpsarena.strategies.gairps.genes import compute_distance
from rpsarena.strategies.gairps.selection import sample_without_replacement
from rpsarena.strategies.gairps.state import State


@kernel
def trace_round(
    state: State, row: Floats, hero_plays: bool, replacement_count: int, key: Key
) -> None:
    """Fill `row` with the values of TRACE_COLUMNS."""
    population = state.population
    genomes = state.pool.genomes
    sample = state.diversity_sample
    sample_without_replacement(sample, len(population), key)
    distance_sum = squared_sum = pair_count = 0
    for i in range(len(sample)):
        for j in range(i):
            first, second = population[sample[i]].genome_index, population[sample[j]].genome_index
            distance = compute_distance(state.metric[0], genomes[first], genomes[second])
            distance_sum += distance
            squared_sum += distance * distance
            pair_count += 1
    mean = distance_sum / pair_count
    row[0] = hero_plays
    row[1] = replacement_count / len(state.survivors)
    row[2] = mean
    row[3] = math.sqrt(max(0.0, squared_sum / pair_count - mean * mean))
