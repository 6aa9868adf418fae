"""One generation: sections 4.1.3 to 4.1.5 of the paper."""

import math

import numpy as np

from rpsarena.core.arrays import Ints
from rpsarena.core.kernel import kernel
from rpsarena.core.rng import Key, derive_key, to_integer, to_uniform
from rpsarena.strategies.gairps.fitness import allocate_cohort
from rpsarena.strategies.gairps.flags import find_flagged
from rpsarena.strategies.gairps.genes import (
    apply_crossover,
    compute_distance,
    mutate_gene,
    randomise_genes,
)
from rpsarena.strategies.gairps.margins import MAX_MARGIN, has_margin, reset_child_margins
from rpsarena.strategies.gairps.pool import compact_pool, get_candidate_genome_index
from rpsarena.strategies.gairps.replay import replay_candidates, replay_rules
from rpsarena.strategies.gairps.selection import rank_worst_survivors, select_parents
from rpsarena.strategies.gairps.state import Candidates, RngStream, State


@kernel
def evolve_population(n: int, mine: Ints, theirs: Ints, state: State, key: Key) -> int:
    """Advance the population by one generation. Return how many parents children replaced."""
    settings = state.settings
    select_parents(state, derive_key(key, RngStream.SELECTION))
    max_lag = min(n - settings.window, len(state.match_sets) - 1)
    margins = state.candidates.margins
    if settings.replays_children:  # otherwise their margins stay 0
        reset_child_margins(margins, state.parents, settings.children_per_pair, max_lag)
    if has_margin(margins, 0, settings.child_count):
        create_children(state, derive_key(key, RngStream.CROSSOVER))
        mutate_children(state, derive_key(key, RngStream.MUTATION))
    for index in range(settings.child_count, settings.child_count + settings.injection_count):
        genes = state.pool.genomes[get_candidate_genome_index(state.pool, index)].genes
        randomise_genes(
            genes, settings.window, derive_key(derive_key(key, RngStream.INJECTION), index)
        )
        margins.values[index] = MAX_MARGIN

    cohort_index = allocate_cohort(state)
    replay_rules(n, mine, theirs, state, cohort_index, max_lag)
    replay_candidates(n, theirs, state, max_lag, derive_key(key, RngStream.REPLAY))

    replacement_count = apply_crowding(state)
    replace_worst_survivors(state)
    compact_pool(state.pool, state.population, cohort_index)
    return replacement_count


@kernel
def create_children(state: State, key: Key) -> None:
    genomes = state.pool.genomes
    children_per_pair = state.settings.children_per_pair
    for pair_index in range(len(state.parents) // 2):
        first, second = state.parents[2 * pair_index], state.parents[2 * pair_index + 1]
        parents = genomes[first.genome_index].genes, genomes[second.genome_index].genes
        pair_key = derive_key(key, pair_index)
        cut_bound = 1 + len(parents[0]) * (to_uniform(pair_key) < state.settings.crossover_rate)
        for sibling_index in range(0, children_per_pair, 2):
            first_cut = to_integer(derive_key(pair_key, sibling_index), cut_bound)
            second_cut = to_integer(derive_key(pair_key, sibling_index + 1), cut_bound)
            child_index = children_per_pair * pair_index + sibling_index
            children = (
                genomes[get_candidate_genome_index(state.pool, child_index)].genes,
                genomes[get_candidate_genome_index(state.pool, child_index + 1)].genes,
            )
            mask = state.candidates.crossover_mask
            apply_crossover(parents, (first_cut, second_cut), mask, children)


@kernel
def mutate_children(state: State, key: Key) -> None:
    """Mutate each child's genes independently, by sampling the geometric gaps between mutations."""
    settings = state.settings
    genomes = state.pool.genomes
    gene_count = len(genomes[0].genes)
    gaps = state.candidates.mutation_gaps
    keys = state.candidates.keys
    flat_index = 0
    mutation_count = 0
    while settings.log_no_mutation < 0:
        # One loop for all of this is slower, because of its long dependency chain.
        for i in range(len(gaps)):
            keys[i] = derive_key(key, mutation_count + i)
            gaps[i] = 1 - to_uniform(keys[i])
        for i in range(len(gaps)):
            gaps[i] = math.log(gaps[i])
        for i in range(len(gaps)):
            gaps[i] /= settings.log_no_mutation
        for i, gap in enumerate(gaps):
            if gap >= settings.child_count * gene_count - flat_index:
                return
            flat_index += int(gap)
            genes = genomes[get_candidate_genome_index(state.pool, flat_index // gene_count)].genes
            context = flat_index % gene_count
            genes[context] = mutate_gene(int(genes[context]), settings.window, keys[i])
            flat_index += 1
            mutation_count += 1


@kernel
def find_contenders(candidates: Candidates) -> int:
    """List in `flagged_indices` the children that beat one of their parents. Return the count."""
    for index in range(len(candidates.flags)):
        beats_parent = candidates.fitness[index] > candidates.margins.fitness_to_beat[index]
        candidates.flags[index] = beats_parent & (candidates.margins.values[index] > 0)
    return find_flagged(candidates.flags, candidates.flagged_indices)


@kernel
def apply_crowding(state: State) -> int:
    """Let each child compete with its nearer parent. Return how many parents were replaced."""
    candidates = state.candidates
    parents = state.parents
    survivors = state.survivors
    genomes = state.pool.genomes
    metric = state.metric[0]
    replacement_count = 0
    for index in range(len(parents)):
        survivors[index] = parents[index]
    contenders = candidates.flagged_indices[: find_contenders(candidates)]
    for child_index in contenders:
        child = genomes[get_candidate_genome_index(state.pool, child_index)]
        index = candidates.parent_indices[child_index]
        parent, other_parent = parents[index], parents[index ^ np.uint32(1)]
        distance = compute_distance(metric, child, genomes[parent.genome_index])
        other_distance = compute_distance(metric, child, genomes[other_parent.genome_index])
        candidates.nearer_parent_indices[child_index] = index ^ np.uint32(other_distance < distance)
    for child_index in contenders:
        survivor = survivors[candidates.nearer_parent_indices[child_index]]
        child_genome_index = np.uint32(get_candidate_genome_index(state.pool, child_index))
        child_fitness = candidates.fitness[child_index]
        old_genome_index = survivor.genome_index
        is_fitter = child_fitness > survivor.fitness
        replacement_count += is_fitter & (old_genome_index < state.pool.live_count[0])
        survivor.genome_index = int(child_genome_index) if is_fitter else old_genome_index
        survivor.fitness = max(child_fitness, survivor.fitness)
    return replacement_count


@kernel
def replace_worst_survivors(state: State) -> None:
    """Apply injection and elitism, then copy the survivors into the population."""
    population = state.population
    survivors = state.survivors
    rank_worst_survivors(survivors[: len(population)], state.worst_survivors)
    worst_indices = state.worst_survivors.indices[1:]
    for rank in range(state.settings.injection_count):
        index = state.settings.child_count + rank
        survivor = survivors[worst_indices[rank]]
        survivor.genome_index = get_candidate_genome_index(state.pool, index)
        survivor.fitness = state.candidates.fitness[index]
    if state.settings.elitism:
        survivors[worst_indices[-1]] = population[state.hero_index[0]]
        state.hero_index[0] = worst_indices[-1]
    for index in range(len(population)):
        population[index] = survivors[index]
