"""Genome storage. Most individuals are copies of others, so they share a genome by its index."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from rpsarena.core.arrays import (
    Bytes,
    Ints,
    Records,
    Words,
    allocate_aligned,
    create_ints,
    create_records,
    create_words,
    to_unsigned,
)
from rpsarena.core.kernel import kernel
from rpsarena.core.vectors import LANES
from rpsarena.strategies.gairps.flags import GROUP_SIZE, find_flagged


class Individual(Protocol):
    genome_index: int
    fitness: float


class Genome(Protocol):
    genes: Bytes  # [context]
    padded_bytes: Bytes  # the same memory, for the functions of `core/vectors.py`


class GenomePool(NamedTuple):
    """The population's live genomes, oldest first, followed by the candidates' genomes."""

    genomes: Records[Genome]
    live_count: Ints
    cohort_indices: Words  # [live genome]
    is_referenced: Bytes  # [old index], for compaction
    new_indices: Words  # [old index], for compaction
    old_indices: Words  # [new index], for compaction


def create_individuals(count: int) -> Records[Individual]:
    return create_records(count, genome_index="u4", fitness="f8")  # type: ignore[no-any-return]


def count_genome_bytes(context_count: int) -> int:
    return max(context_count, LANES)


def create_pool(capacity: int, context_count: int) -> GenomePool:
    capacity += -capacity % GROUP_SIZE
    formats = [("u1", (context_count,)), ("u1", (count_genome_bytes(context_count),))]
    dtype = np.dtype(
        {"names": ["genes", "padded_bytes"], "formats": formats, "offsets": [0, 0]}, True
    )
    genomes: Any = allocate_aligned(dtype, capacity).view(np.recarray)
    return GenomePool(
        genomes,
        create_ints(1),
        create_words(capacity),
        allocate_aligned("u1", capacity),
        create_words(capacity),
        create_words(capacity),
    )


@kernel
def get_candidate_genome_index(pool: GenomePool, candidate_index: int) -> int:
    return to_unsigned(pool.live_count[0] + candidate_index)  # type: ignore[no-any-return]


@kernel
def compact_pool(pool: GenomePool, population: Records[Individual], new_cohort_index: int) -> None:
    """Drop the genomes that `population` does not reference, and move the others to the front."""
    pool.is_referenced[:] = 0
    for individual in population:
        pool.is_referenced[individual.genome_index] = 1
    live_count = find_flagged(pool.is_referenced, pool.old_indices)
    for new_index in range(live_count):
        old_index = pool.old_indices[new_index]
        was_live = old_index < pool.live_count[0]
        cohort_index = pool.cohort_indices[old_index] if was_live else np.uint32(new_cohort_index)
        pool.genomes[new_index] = pool.genomes[old_index]
        pool.cohort_indices[new_index] = cohort_index
        pool.new_indices[old_index] = new_index
    pool.live_count[0] = live_count
    for individual in population:
        individual.genome_index = pool.new_indices[individual.genome_index]
