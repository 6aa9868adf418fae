"""The RPSContest entry "X-Gene v4".

Each of ten individuals has a fixed sequence of moves as its genes. A gene that loses is blanked.
Old and low-scoring individuals are replaced by children of the two best, and the best one plays.
"""

from typing import NamedTuple

import numpy as np

from rpsarena.core.arrays import Floats, Ints, create_floats, create_ints
from rpsarena.core.game import LOSS, PAPER, ROCK, SCISSORS, get_outcome, get_winning_move
from rpsarena.core.kernel import kernel
from rpsarena.core.model import Model
from rpsarena.core.rng import Rng, draw_integer, draw_move
from rpsarena.strategies.support.choice import find_argmax

POPULATION_SIZE = 10
GENE_COUNT = 28
MAX_AGE = 19
MIN_SCORE = -10
WARMUP_ROUNDS = 4
BLANK = -1
REWARDS = np.array([0.5, 1.0, -2.0])  # for a draw, a win and a loss


class State(NamedTuple):
    genes: Ints  # [individual, age]
    scores: Floats
    ages: Ints
    my_move_counts: Ints


def create_state(params: Model, rounds: int) -> State:
    return State(
        create_ints(POPULATION_SIZE, GENE_COUNT),
        create_floats(POPULATION_SIZE),
        create_ints(POPULATION_SIZE),
        create_ints(3),
    )


@kernel
def choose_move(n: int, mine: Ints, theirs: Ints, state: State, rng: Rng) -> int:
    if n == 0:
        reset_state(state, rng)
    else:
        state.my_move_counts[mine[n - 1]] += 1
    if n < WARMUP_ROUNDS:
        return draw_move(rng)
    # The original removes from the list while iterating, and so skips the next individual.
    for index in range(POPULATION_SIZE):
        if state.ages[index] >= MAX_AGE or state.scores[index] < MIN_SCORE:
            remove_individual(state, index)
            append_child(state, rng)
    update_scores(state, theirs[n - 1])
    best_index = find_argmax(state.scores)
    gene = int(state.genes[best_index, state.ages[best_index]])
    return get_winning_move(gene) if gene == find_most_frequent_move(state.my_move_counts) else gene


@kernel
def reset_state(state: State, rng: Rng) -> None:
    state.scores[:] = 0.0
    state.ages[:] = 0
    state.my_move_counts[:] = 0
    for index in range(POPULATION_SIZE):
        for age in range(GENE_COUNT):
            state.genes[index, age] = draw_move(rng)


@kernel
def remove_individual(state: State, removed_index: int) -> None:
    for index in range(removed_index, POPULATION_SIZE - 1):
        state.scores[index] = state.scores[index + 1]
        state.ages[index] = state.ages[index + 1]
        for age in range(GENE_COUNT):
            state.genes[index, age] = state.genes[index + 1, age]


@kernel
def append_child(state: State, rng: Rng) -> None:
    child_index = POPULATION_SIZE - 1
    first_parent = find_last_argmax(state.scores[:child_index], -1)
    second_parent = find_last_argmax(state.scores[:child_index], first_parent)
    for age in range(GENE_COUNT):
        gene, other_gene = state.genes[first_parent, age], state.genes[second_parent, age]
        if gene == BLANK or (other_gene != BLANK and draw_integer(rng, 2)):
            gene = other_gene
        state.genes[child_index, age] = draw_move(rng) if gene == BLANK else gene
    state.scores[child_index] = 0
    state.ages[child_index] = 0


@kernel
def find_last_argmax(scores: Floats, excluded_index: int) -> int:
    best_index = -1
    for index in range(len(scores)):
        if index != excluded_index and (best_index < 0 or scores[index] >= scores[best_index]):
            best_index = index
    return best_index


@kernel
def update_scores(state: State, their_move: int) -> None:
    for index in range(POPULATION_SIZE):
        age = state.ages[index]
        outcome = get_outcome(state.genes[index, age], their_move)
        state.scores[index] += REWARDS[outcome]
        if outcome == LOSS:
            state.genes[index, age] = BLANK
        state.ages[index] += 1


@kernel
def find_most_frequent_move(counts: Ints) -> int:
    best_move = SCISSORS if counts[SCISSORS] > counts[PAPER] else PAPER
    return ROCK if counts[ROCK] > counts[best_move] else best_move
