"""The fitness of the matching rules as small integers, so that a vector holds many.

Voting only tests whether a fitness reaches a threshold. The rank of a value is the number of
positive thresholds that it reaches, so ranks give exactly the same result.
"""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.arrays import (
    Bytes,
    Records,
    Words,
    allocate_aligned,
    create_records,
    create_words,
    to_unsigned,
)
from rpsarena.core.kernel import kernel
from rpsarena.core.vectors import Entries
from rpsarena.strategies.gairps.flags import find_flagged
from rpsarena.strategies.gairps.genes import count_alleles
from rpsarena.strategies.gairps.rules import Cohort, MatchSet, compute_threshold

MIN_RANK = -128  # AVX2 compares only signed integers
THRESHOLDS_PER_PASS = 8
VALUES_PER_ITERATION = 32  # of the vectorised loop, whose scalar remainder would be slow


class RuleRanks(Protocol):
    """Each field is indexed by [matching rule, gene]."""

    thresholds: Entries
    fitness: Entries  # the rank plus 1, so it exceeds the ranks of the thresholds that it reaches
    correct_fitness: Entries  # `fitness` if the gene predicts the opponent's move, else MIN_RANK
    rock_fitness: Entries  # `fitness` if the gene predicts rock, else MIN_RANK


class RankingBuffers(NamedTuple):
    fitness: NDArray[np.float32]  # [matching rule, gene], flattened
    is_listed: Bytes
    indices: Words  # of the listed `fitness`
    values: NDArray[np.float32]  # each listed fitness, followed by its threshold
    ranks: NDArray[np.int32]  # of `values`
    thresholds: NDArray[np.float32]  # infinite if not positive


def get_rank_type(window: int) -> type[np.int8 | np.int16]:
    max_threshold_count = 2**window * 3 * window + 1
    return np.int8 if MIN_RANK + max_threshold_count < np.iinfo(np.int8).max else np.int16


def create_rule_ranks(count: int, window: int) -> Records[RuleRanks]:
    table = get_rank_type(window), (2**window, count_alleles(window))
    return create_records(  # type: ignore[no-any-return]
        count, thresholds=table, fitness=table, correct_fitness=table, rock_fitness=table
    )


def create_ranking_buffers(window: int) -> RankingBuffers:
    size = 2**window * count_alleles(window)
    return RankingBuffers(
        fitness=allocate_aligned("f4", size),
        is_listed=allocate_aligned("u1", size),
        indices=create_words(size),
        values=allocate_aligned("f4", 2 * size),
        ranks=allocate_aligned("i4", 2 * size),
        thresholds=allocate_aligned("f4", size),
    )


@kernel
def rank_rules(
    cohort: Cohort,
    match_set: MatchSet,
    learning_rate: float,
    tolerance: float,
    buffers: RankingBuffers,
    ranks: RuleRanks,
) -> None:
    """Fill `ranks.thresholds` and `ranks.fitness`.

    Ranking takes quadratic time, but most rules of a new cohort have never been correct, or only
    in their last match. So fitness 0 is not listed, and fitness `learning_rate` is listed once.
    """
    rule_count, allele_count = ranks.fitness.shape
    common_fitness = np.float32(learning_rate)
    for rule, context in enumerate(match_set.contexts):
        for gene in range(allele_count):
            buffers.fitness[rule * allele_count + gene] = cohort.rule_fitness[context, gene]
    for index in range(rule_count * allele_count):
        fitness = buffers.fitness[index]
        buffers.is_listed[index] = (fitness > 0) & (fitness != common_fitness)
    count = find_flagged(buffers.is_listed, buffers.indices)
    for i in range(count):
        buffers.values[2 * i] = buffers.fitness[buffers.indices[i]]
    buffers.values[2 * count] = common_fitness
    rank_values(buffers, count + 1, tolerance)

    common_ranks = buffers.ranks[2 * count], buffers.ranks[2 * count + 1]
    for rule in range(rule_count):
        for gene in range(allele_count):
            is_positive = buffers.fitness[rule * allele_count + gene] > 0
            ranks.fitness[rule, gene] = 1 + (common_ranks[0] if is_positive else MIN_RANK)
            ranks.thresholds[rule, gene] = common_ranks[1] if is_positive else MIN_RANK
    for i in range(count):
        rule, gene = divmod(buffers.indices[i], np.uint32(allele_count))
        ranks.fitness[rule, gene] = 1 + buffers.ranks[2 * i]
        ranks.thresholds[rule, gene] = buffers.ranks[2 * i + 1]


@kernel
def rank_values(buffers: RankingBuffers, count: int, tolerance: float) -> None:
    """Give the first `count` fitness values in `buffers.values` their thresholds, and rank both."""
    for i in range(count):
        threshold = compute_threshold(buffers.values[2 * i], tolerance)
        buffers.values[2 * i + 1] = threshold
        buffers.thresholds[i] = threshold if threshold > 0 else np.float32(np.inf)
    for i in range(THRESHOLDS_PER_PASS):
        buffers.thresholds[to_unsigned(count + i)] = np.inf
    padded_count = 2 * count + -2 * count % VALUES_PER_ITERATION
    for i in range(padded_count):
        buffers.ranks[i] = MIN_RANK
    for start in range(0, count, THRESHOLDS_PER_PASS):
        for i in range(padded_count):
            for j in range(THRESHOLDS_PER_PASS):
                buffers.ranks[i] += buffers.values[i] >= buffers.thresholds[to_unsigned(start + j)]


@kernel
def mask_ranks(fitness: Entries, match_set: MatchSet, move: int, masked_fitness: Entries) -> None:
    """Copy `fitness` to `masked_fitness`, with MIN_RANK for genes that do not predict `move`."""
    for rule in range(len(match_set.contexts)):
        for gene in range(len(match_set.predictions)):
            rank = fitness[rule, gene]
            predicts_move = match_set.predictions[gene] == np.uint8(move)
            masked_fitness[rule, gene] = rank if predicts_move else MIN_RANK
