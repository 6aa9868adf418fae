"""Genetic operators and the distance metric: sections 4.1.2 and 4.1.4, equations 1 and 2.

A genome has one gene per context. A gene is one byte, `TARGET_STRIDE * target + action`.
"""

from typing import Protocol

import numpy as np

from rpsarena.core.arrays import Bytes, Records, create_records, to_unsigned
from rpsarena.core.kernel import kernel, no_alias
from rpsarena.core.rng import GOLDEN_GAMMA, Key, derive_key, to_integer
from rpsarena.core.vectors import BLOCK_SIZE, sum_differences
from rpsarena.strategies.gairps.pool import Genome

TARGET_STRIDE = 4


class Metric(Protocol):
    gene_distances: Bytes  # [XOR of two genes]


def count_alleles(window: int) -> int:
    """Return the number of values of a gene, padded so that a table of ranks fills whole blocks."""
    return max(BLOCK_SIZE, TARGET_STRIDE * (window + window % 2))


@kernel
def randomise_genes(genes: Bytes, window: int, key: Key) -> None:
    window &= 7  # a small bound makes `to_integer` one vector multiplication
    for context in range(len(genes)):
        bits = derive_key(key, 0)  # output `context` of the stream, without multiplying by it
        key += GOLDEN_GAMMA
        target, action = to_integer(bits, window), to_integer(bits << np.uint64(32), 3)
        genes[context] = TARGET_STRIDE * target + action


def create_crossover_mask(context_count: int) -> Bytes:
    """Return a mask whose slice from `context_count - cut` selects the genes before `cut`."""
    return np.repeat(np.array([255, 0], np.uint8), context_count)


@kernel
@no_alias
def apply_crossover(
    parents: tuple[Bytes, Bytes], cuts: tuple[int, int], mask: Bytes, children: tuple[Bytes, Bytes]
) -> None:
    """Copy `parents` into `children`, swapping the genes between the two `cuts`."""
    first_parent, second_parent = parents
    first_child, second_child = children
    gene_count = len(first_parent)
    for context in range(gene_count):
        mask_index = gene_count + context
        segment_mask = (
            mask[to_unsigned(mask_index - cuts[0])] ^ mask[to_unsigned(mask_index - cuts[1])]
        )
        first_gene, second_gene = first_parent[context], second_parent[context]
        swap_bits = np.uint8((first_gene ^ second_gene) & segment_mask)
        first_child[context] = first_gene ^ swap_bits
        second_child[context] = second_gene ^ swap_bits


@kernel
def mutate_gene(gene: int, window: int, key: Key) -> int:
    """Return `gene` with a different action or target, without branching on random values."""
    target, action = gene // TARGET_STRIDE, gene % TARGET_STRIDE
    mutates_target = (window > 1) & (to_integer(derive_key(key, 0), 2) == 1)
    target += mutates_target * (1 + to_integer(derive_key(key, 1), window - 1))
    action += (not mutates_target) * (1 + to_integer(derive_key(key, 1), 2))
    return TARGET_STRIDE * (target - window * (target >= window)) + action - 3 * (action >= 3)


def create_metric(window: int) -> Records[Metric]:
    """Two genes are 1 apart if they differ in their action or their target, and 3 if in both."""
    differences = np.arange(1 << (count_alleles(window) - 1).bit_length())
    field_count = np.count_nonzero(np.divmod(differences, TARGET_STRIDE), axis=0)
    metric = create_records(1, gene_distances=("u1", differences.shape))
    metric.gene_distances = np.choose(field_count, (0, 1, 3))
    return metric  # type: ignore[no-any-return]


@kernel
def compute_distance(metric: Metric, first: Genome, second: Genome) -> int:
    return sum_differences(metric.gene_distances, first.padded_bytes, second.padded_bytes)
