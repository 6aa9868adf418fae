"""The RPSContest entry "dllu1_randomer", after Daniel Lu's dllu1.

Thirty history-matching predictions are scored in six tables. Each table's best prediction is a
meta prediction. In half of the rounds the bot counters the one with the highest noisy meta score.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from rpsarena.core.arrays import Floats, Ints, create_floats, create_ints
from rpsarena.core.game import get_losing_move, get_outcome, get_winning_move
from rpsarena.core.kernel import kernel
from rpsarena.core.model import Model, Proportion
from rpsarena.core.rng import Rng, draw_integer, draw_move, draw_uniform
from rpsarena.strategies.support.choice import find_argmax
from rpsarena.strategies.support.suffix_trie import (
    HistoryTries,
    create_history_tries,
    find_match_end,
    update_history_tries,
)

PREDICTION_COUNT = 30
BASE_PREDICTION_COUNT = 10
TABLE_COUNT = 6
MAX_MATCH_LENGTH = 8
INITIAL_META_SCORES = np.array([5.0, 2.0, 5.0, 2.0, 4.0, 2.0])
# Both are indexed by [table // 2, (target - prediction) % 3].
SCORE_DECAYS = np.array([[0.9, 0.9, 0.9], [0.87, 0.87, 0.87], [1.0, 1.0, 0.0]])
SCORE_REWARDS = np.array([[3.0, 0.0, -3.0], [3.3, -1.2, -2.3], [3.0, 0.0, 0.0]])


class Params(Model):
    random_share: Proportion = Field(0.5, description="minimum probability of a random move")


class State(NamedTuple):
    random_share: float
    predictions: Ints
    scores: Floats  # [table, prediction]; even tables predict their move, odd tables mine
    meta_predictions: Ints
    meta_scores: Floats
    pair_counts: Ints  # [their move, my move]
    their_move_counts: Ints
    tries: HistoryTries
    lagged_match_end: Ints


def create_state(params: Params, rounds: int) -> State:
    return State(
        random_share=params.random_share,
        predictions=create_ints(PREDICTION_COUNT),
        scores=create_floats(TABLE_COUNT, PREDICTION_COUNT),
        meta_predictions=create_ints(TABLE_COUNT),
        meta_scores=create_floats(TABLE_COUNT),
        pair_counts=create_ints(3, 3),
        their_move_counts=create_ints(3),
        tries=create_history_tries(MAX_MATCH_LENGTH, rounds),
        lagged_match_end=create_ints(1),
    )


@kernel
def choose_move(n: int, mine: Ints, theirs: Ints, state: State, rng: Rng) -> int:
    update_history_tries(state.tries, n, mine, theirs)
    if n == 0:
        reset_state(state, rng)
    else:
        update_scores(state, mine[n - 1], theirs[n - 1], rng)
        update_predictions(n, mine, theirs, state, rng)
    best_table = find_argmax(state.meta_scores)
    is_below_threshold = state.meta_scores[best_table] < 3 + draw_uniform(rng)
    if (
        is_below_threshold
        or 3 + draw_integer(rng, 38) > n
        or draw_uniform(rng) < state.random_share
    ):
        return draw_move(rng)
    return get_winning_move(state.meta_predictions[best_table])


@kernel
def reset_state(state: State, rng: Rng) -> None:
    state.predictions[:] = draw_move(rng)
    state.meta_predictions[:] = draw_move(rng)
    for table in range(TABLE_COUNT):
        state.scores[table, :] = 5.0
        state.meta_scores[table] = INITIAL_META_SCORES[table]
    for move in range(3):
        state.pair_counts[move, :] = 0
    state.their_move_counts[:] = 1


@kernel
def update_scores(state: State, my_move: int, their_move: int, rng: Rng) -> None:
    for table in range(TABLE_COUNT):
        target = my_move if table % 2 else their_move
        decays = SCORE_DECAYS[table // 2]
        rewards = SCORE_REWARDS[table // 2]
        for i in range(PREDICTION_COUNT):
            offset = get_outcome(target, state.predictions[i])
            state.scores[table, i] = decays[offset] * state.scores[table, i] + rewards[offset]
        meta_prediction = state.meta_predictions[table]
        reward = int(their_move == meta_prediction) - int(
            their_move == get_losing_move(meta_prediction)
        )
        noise = 0.7 * (draw_uniform(rng) - 0.5)
        state.meta_scores[table] = 0.96 * (state.meta_scores[table] + reward) + noise
    state.pair_counts[their_move, my_move] += 1
    state.their_move_counts[their_move] += 1


@kernel
def update_predictions(n: int, mine: Ints, theirs: Ints, state: State, rng: Rng) -> None:
    predictions = state.predictions
    tries = state.tries
    for index, trie in enumerate((tries.joint, tries.theirs, tries.mine)):
        match_end = find_match_end(trie, n, MAX_MATCH_LENGTH)
        predictions[2 * index], predictions[2 * index + 1] = (
            theirs[match_end],
            get_winning_move(mine[match_end]),
        )
    if n == 1:
        predictions[6] = predictions[7] = draw_move(rng)
    else:
        match_end = state.lagged_match_end[0] + 1
        predictions[6], predictions[7] = theirs[match_end], get_winning_move(mine[match_end])
    state.lagged_match_end[0] = find_match_end(tries.joint, n, MAX_MATCH_LENGTH - 1)
    predictions[8] = predictions[9] = predict_from_counts(state, mine[n - 1])
    for index in range(BASE_PREDICTION_COUNT, PREDICTION_COUNT):
        predictions[index] = get_losing_move(predictions[index - BASE_PREDICTION_COUNT])
    for table in range(TABLE_COUNT):
        best_prediction = predictions[find_argmax(state.scores[table])]
        state.meta_predictions[table] = (
            get_winning_move(best_prediction) if table % 2 else best_prediction
        )


@kernel
def predict_from_counts(state: State, my_move: int) -> int:
    # As in the original, `my_move` indexes the opponent's axis, and the division rounds down.
    counts = state.their_move_counts
    best_move = 0
    max_weight = -1
    for move in range(3):
        weight = state.pair_counts[my_move, move] * counts[move] // counts[my_move]
        if weight > max_weight:
            best_move = move
            max_weight = weight
    return best_move
