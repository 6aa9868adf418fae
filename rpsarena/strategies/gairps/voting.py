"""Rule selection: section 4.4 of the paper.

A genome's votes are one word with a byte per move: the number of its fittest matching rules that
predict that move.
"""

import numpy as np

from rpsarena.core.arrays import Bytes, Words
from rpsarena.core.kernel import kernel
from rpsarena.core.rng import Key, derive_key, to_integer
from rpsarena.strategies.gairps.rules import Cohort, MatchSet, compute_threshold

HALF_KEY_BITS = np.uint64(32)


@kernel
def count_votes(genes: Bytes, cohort: Cohort, match_set: MatchSet, tolerance: float) -> int:
    max_fitness = np.float32(0)
    for context in match_set.contexts:
        max_fitness = max(max_fitness, cohort.rule_fitness[context, genes[context]])
    threshold = compute_threshold(max_fitness, tolerance)
    votes = 0
    for context in match_set.contexts:
        gene = genes[context]
        is_tied = cohort.rule_fitness[context, gene] >= threshold
        votes += int(is_tied * match_set.votes[gene])
    return votes


@kernel
def sample_moves(votes: Words, key: Key, moves: Words) -> None:
    """Sample each `moves[i]` in proportion to the counts in `votes[i]`."""
    # A separate loop for the random bits lets the second loop use narrow integers.
    for i in range(len(moves)):
        moves[i] = derive_key(key, i) >> HALF_KEY_BITS
    for i in range(len(moves)):
        prefix_sums = np.uint32(votes[i] * np.uint32(0x010101))  # each byte adds the lower bytes
        rock_count = np.uint8(prefix_sums)
        rock_or_paper_count = np.uint8(prefix_sums >> 8)
        total = np.uint8(prefix_sums >> 16)
        sample = np.uint32(to_integer(np.uint64(moves[i]) << HALF_KEY_BITS, int(total)))
        moves[i] = np.uint32(sample >= rock_count) + np.uint32(sample >= rock_or_paper_count)
