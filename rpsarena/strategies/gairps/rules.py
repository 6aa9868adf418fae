"""Rule matching, prediction and fitness: sections 4.2, 4.3 and 4.6 of the paper.

A rule's fitness depends only on its context, its gene and the round in which its individual was
created. So the individuals created in one round form a cohort that shares one fitness table.
"""

from typing import Protocol

import numpy as np

from rpsarena.core.arrays import Bytes, Ints, Records, Words, create_records
from rpsarena.core.game import get_outcome, rotate_move
from rpsarena.core.kernel import kernel
from rpsarena.strategies.gairps.genes import TARGET_STRIDE, count_alleles

WILDCARD = 3
MAX_WINDOW = 6
NO_MOVE = 3  # the prediction of the unused values of a gene, whose fitness then stays 0


class Cohort(Protocol):
    rule_fitness: np.typing.NDArray[np.float32]  # [context, gene]


class MatchSet(Protocol):
    """The rules whose contexts match the history in one round."""

    predictions: Bytes  # [gene]: the move that it predicts
    votes: Words  # [gene]: the same move as one vote, in the format of `voting.py`
    contexts: Words  # [matching rule]: one base-4 digit per round of the window
    trained_count: int  # set by `partition_rules`


def create_cohorts(count: int, window: int) -> Records[Cohort]:
    return create_records(count, rule_fitness=("f4", (4**window, count_alleles(window))))  # type: ignore[no-any-return]


def create_match_sets(count: int, window: int) -> Records[MatchSet]:
    match_sets = create_records(
        count,
        contexts=("u4", (2**window,)),
        votes=("u4", (count_alleles(window),)),
        predictions=("u1", (count_alleles(window),)),
        trained_count="u4",
    )
    match_sets.predictions = NO_MOVE
    return match_sets  # type: ignore[no-any-return]


@kernel
def fill_match_set(n: int, mine: Ints, theirs: Ints, window: int, match_set: MatchSet) -> None:
    """Compute the matching contexts and each gene's prediction for round `n`."""
    exact_context = 0
    for target in range(window):
        my_move, their_move = mine[n - 1 - target], theirs[n - 1 - target]
        exact_context = 4 * exact_context + get_outcome(their_move, my_move)
        for action in range(3):
            prediction = rotate_move(their_move, action)
            match_set.predictions[TARGET_STRIDE * target + action] = prediction
            match_set.votes[TARGET_STRIDE * target + action] = 1 << 8 * prediction
    for rule in range(len(match_set.contexts)):
        context = exact_context
        for digit in range(MAX_WINDOW):  # each bit of `rule` makes one digit a wildcard
            context |= (rule >> digit & 1) * WILDCARD << 2 * digit
        match_set.contexts[rule] = context


@kernel
def partition_rules(cohort: Cohort, match_set: MatchSet) -> None:
    """Move the trained rules, which have a gene of positive fitness, to the front of `contexts`."""
    contexts = match_set.contexts
    trained_count = np.uint32(0)
    for rule, context in enumerate(contexts):
        is_trained = False
        for gene in range(len(match_set.predictions)):
            is_trained |= cohort.rule_fitness[context, gene] > 0
        contexts[rule], contexts[trained_count] = contexts[trained_count], context
        trained_count = np.uint32(trained_count + is_trained)
    match_set.trained_count = int(trained_count)


@kernel
def compute_threshold(rule_fitness: np.float32, tolerance: float) -> np.float32:
    """Return the minimum fitness that ties with `rule_fitness`."""
    return rule_fitness - np.float32(tolerance)


@kernel
def compute_fitness(old_fitness: float, is_correct: bool, learning_rate: float) -> float:
    """Return the fitness after one more prediction, by equation 3."""
    return old_fitness * (1 - learning_rate) + (learning_rate if is_correct else 0.0)


@kernel
def update_rule_fitness(
    cohort: Cohort, match_set: MatchSet, their_move: int, learning_rate: float
) -> None:
    table = cohort.rule_fitness
    for context in match_set.contexts:
        for gene in range(len(match_set.predictions)):
            is_correct = match_set.predictions[gene] == their_move
            old_fitness = float(table[context, gene])
            table[context, gene] = compute_fitness(old_fitness, is_correct, learning_rate)
