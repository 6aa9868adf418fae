"""The state of GAiRPS, and its preallocated work buffers.

Records have fixed shapes, which lets the compiler unroll the loops over genes and rules.
"""

import math
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.arrays import (
    Bytes,
    Flags,
    Floats,
    Ints,
    Records,
    Words,
    allocate_aligned,
    create_floats,
    create_ints,
    create_records,
    create_words,
)
from rpsarena.core.rng import Key
from rpsarena.core.vectors import LANES
from rpsarena.strategies.gairps.batch_voting import (
    VOTE_ROWS,
    BatchVotes,
    GenomeBatch,
    create_batch,
    create_batch_votes,
)
from rpsarena.strategies.gairps.genes import Metric, create_crossover_mask, create_metric
from rpsarena.strategies.gairps.margins import Margins, create_margins
from rpsarena.strategies.gairps.params import Params
from rpsarena.strategies.gairps.pool import GenomePool, Individual, create_individuals, create_pool
from rpsarena.strategies.gairps.ranking import (
    RankingBuffers,
    RuleRanks,
    create_ranking_buffers,
    create_rule_ranks,
)
from rpsarena.strategies.gairps.rules import Cohort, MatchSet, create_cohorts, create_match_sets

BINS_PER_UNIT_FITNESS = 128  # a power of 2, so that scaling by it is exact
MUTATION_BATCH_SIZE = LANES  # `Candidates.keys` has at least this length
TRACE_COLUMNS = ("acted", "children", "diversity_mean", "diversity_deviation")


class RngStream(IntEnum):
    """The subkey for each use of random numbers, so that skipping one use changes no other."""

    INITIALISATION = 0
    MOVE = 1
    HERO = 2
    PREDICTION = 3
    SELECTION = 4
    CROSSOVER = 5
    MUTATION = 6
    INJECTION = 7
    REPLAY = 8
    DIVERSITY = 9


class Settings(NamedTuple):
    window: int
    learning_rate: float
    tolerance: float
    threshold: float
    warmup: int
    children_per_pair: int
    crossover_rate: float
    log_no_mutation: float  # the log probability that one rule is not mutated
    child_count: int
    injection_count: int
    elitism: int
    replays_children: bool


class SelectionTournament(Protocol):
    key: Key
    contestants: Words  # population indices


class Candidates(NamedTuple):
    """A generation's new individuals: its children, the individuals to inject, and padding."""

    fitness: Floats
    margins: Margins
    votes: Bytes  # [lag, VOTE_ROWS, candidate]
    flags: Bytes  # for `find_flagged`
    flagged_indices: Words
    keys: NDArray[Key]  # derived in a loop of their own
    parent_indices: Words  # [child]: the parent that gave its outer segments
    nearer_parent_indices: Words  # [child]
    crossover_mask: Bytes
    mutation_gaps: Floats


class WorstSurvivors(NamedTuple):
    """The least fit survivors in ascending order of fitness, after a sentinel at index 0."""

    indices: Words
    fitness: Floats
    histogram: Words


class State(NamedTuple):
    settings: Settings
    pool: GenomePool
    population: Records[Individual]
    parents: Records[Individual]
    survivors: Records[Individual]
    candidates: Candidates
    worst_survivors: WorstSurvivors
    all_indices: Words
    hero_index: Ints
    batch: Records[GenomeBatch]
    batch_votes: Records[BatchVotes]
    metric: Records[Metric]
    genome_votes: Words
    votes: Words  # [individual]
    predictions: Words  # [individual]
    cohorts: Records[Cohort]
    cohort_in_use: Flags
    match_sets: Records[MatchSet]  # [lag in rounds]; 0 is the current round
    rule_ranks: Records[RuleRanks]  # [lag]
    ranking_buffers: RankingBuffers
    tournaments: Records[SelectionTournament]  # [parent]
    diversity_sample: Words
    trace: Floats  # [round, TRACE_COLUMNS]; no rows unless `traced`


def create_state(params: Params, rounds: int, traced: bool = False) -> State:
    population_size = params.population
    context_count = 4**params.window
    parent_count = population_size + population_size % 2  # rounded up to whole pairs
    child_count = parent_count // 2 * params.offspring
    injection_count = round(params.injection_rate * population_size)
    candidate_count = child_count + injection_count
    worst_count = injection_count + params.elitism
    padded_candidate_count = math.ceil(candidate_count / LANES) * LANES
    cohort_count = min(population_size, rounds) + 2
    lag_count = params.replay_rounds + 1
    child_indices = np.arange(child_count, dtype=np.uint32)
    return State(
        settings=Settings(
            window=params.window,
            learning_rate=params.learning_rate,
            tolerance=params.tolerance,
            threshold=params.threshold,
            warmup=params.warmup,
            children_per_pair=params.offspring,
            crossover_rate=params.crossover_rate,
            log_no_mutation=math.log1p(-params.mutation_rate / context_count),
            child_count=child_count,
            injection_count=injection_count,
            elitism=params.elitism,
            replays_children=params.child_fitness == "replay",
        ),
        pool=create_pool(population_size + padded_candidate_count, context_count),
        population=create_individuals(population_size),
        parents=create_individuals(parent_count),
        survivors=create_individuals(parent_count),
        candidates=Candidates(
            fitness=allocate_aligned("f8", padded_candidate_count),
            margins=create_margins(
                padded_candidate_count, params.learning_rate, params.replay_rounds
            ),
            votes=allocate_aligned("u1", lag_count, len(VOTE_ROWS), padded_candidate_count),
            keys=allocate_aligned("u8", padded_candidate_count),
            flags=allocate_aligned("u1", padded_candidate_count),
            flagged_indices=create_words(padded_candidate_count),
            parent_indices=2 * (child_indices // params.offspring) + child_indices % 2,
            nearer_parent_indices=create_words(child_count),
            crossover_mask=create_crossover_mask(context_count),
            mutation_gaps=create_floats(MUTATION_BATCH_SIZE),
        ),
        worst_survivors=WorstSurvivors(
            create_words(1 + worst_count),
            create_floats(1 + worst_count),
            create_words(BINS_PER_UNIT_FITNESS + 1),
        ),
        all_indices=np.arange(population_size, dtype=np.uint32),
        hero_index=create_ints(1),
        batch=create_batch(params.window),
        batch_votes=create_batch_votes(params.window),
        metric=create_metric(params.window),
        genome_votes=create_words(population_size),
        votes=create_words(population_size),
        predictions=create_words(population_size),
        cohorts=create_cohorts(cohort_count, params.window),
        cohort_in_use=np.zeros(cohort_count, np.bool_),
        match_sets=create_match_sets(lag_count, params.window),
        rule_ranks=create_rule_ranks(lag_count, params.window),
        ranking_buffers=create_ranking_buffers(params.window),
        tournaments=create_records(
            parent_count, key="u8", contestants=("u4", (params.tournament_size,))
        ),
        diversity_sample=create_words(max(2, round(params.diversity_sample * population_size))),
        trace=create_floats(rounds if traced else 0, len(TRACE_COLUMNS)),
    )
