"""The hot path: the rule selection of `voting.py`, for LANES genomes of one cohort at once."""

from typing import Protocol

from rpsarena.core.arrays import Bytes, Records, create_records
from rpsarena.core.game import PAPER
from rpsarena.core.kernel import kernel
from rpsarena.core.vectors import (
    BLOCK_SIZE,
    LANES,
    Entries,
    count_greater,
    transpose_rows,
    update_maxima,
)
from rpsarena.strategies.gairps.pool import Genome, count_genome_bytes
from rpsarena.strategies.gairps.ranking import MIN_RANK, RuleRanks, get_rank_type
from rpsarena.strategies.gairps.rules import MatchSet

# Three counts of a genome's votes: all, those for the opponent's move, and those for lower moves.
TOTAL, CORRECT, LOWER = VOTE_ROWS = range(3)


class GenomeBatch(Protocol):
    genes: Bytes  # [context, lane]
    is_block_used: Bytes  # [context // BLOCK_SIZE]; the other blocks of `genes` are not loaded


class BatchVotes(Protocol):
    """A record apart from the genes, so that the compiler keeps its fields in registers."""

    thresholds: Entries  # [lane]
    votes: Bytes  # [VOTE_ROWS, lane]


def create_batch(window: int) -> Records[GenomeBatch]:
    size = count_genome_bytes(4**window)
    return create_records(  # type: ignore[no-any-return]
        1, genes=("u1", (size, LANES)), is_block_used=("u1", (max(LANES, size // BLOCK_SIZE),))
    )


def create_batch_votes(window: int) -> Records[BatchVotes]:
    return create_records(  # type: ignore[no-any-return]
        1, thresholds=(get_rank_type(window), (LANES,)), votes=("u1", (len(VOTE_ROWS), LANES))
    )


@kernel
def mark_used_blocks(batch: GenomeBatch, match_sets: Records[MatchSet]) -> None:
    batch.is_block_used[:] = 0
    for match_set in match_sets:
        for context in match_set.contexts:
            batch.is_block_used[context // BLOCK_SIZE] = 1


@kernel
def load_batch(batch: GenomeBatch, genomes: Records[Genome]) -> None:
    for block in range(len(batch.genes) // BLOCK_SIZE):
        if batch.is_block_used[block]:
            transpose_rows(genomes, block * BLOCK_SIZE, batch.genes)


@kernel
def count_batch_votes(
    batch: GenomeBatch,
    match_set: MatchSet,
    ranks: RuleRanks,
    their_move: int,
    batch_votes: BatchVotes,
) -> None:
    """Fill `batch_votes`. LOWER stays 0 if `their_move` is scissors: it is TOTAL - CORRECT."""
    thresholds, votes = batch_votes.thresholds, batch_votes.votes
    for lane in range(LANES):
        thresholds[lane] = MIN_RANK
        votes[TOTAL, lane] = votes[CORRECT, lane] = votes[LOWER, lane] = 0
    contexts = match_set.contexts[: match_set.trained_count]
    for rule, context in enumerate(contexts):
        update_maxima(ranks.thresholds, rule, batch.genes[context], thresholds)
    # An untrained rule has fitness 0, so it votes only in a genome without a positive threshold.
    needs_all_rules = False
    for lane in range(LANES):
        needs_all_rules |= thresholds[lane] == MIN_RANK
    if needs_all_rules:
        contexts = match_set.contexts[:]
    for rule, context in enumerate(contexts):
        count_greater(ranks.fitness, rule, batch.genes[context], thresholds, votes[TOTAL])
        count_greater(ranks.correct_fitness, rule, batch.genes[context], thresholds, votes[CORRECT])
    if their_move == PAPER:
        for rule, context in enumerate(contexts):
            count_greater(ranks.rock_fitness, rule, batch.genes[context], thresholds, votes[LOWER])
