"""Iocaine Powder, written from the idea of Dan Egnor's winner of the 1999 RoShamBo contest.

Each predictor, at each horizon, predicts both players' moves. The three rotations of those two
predictions are its six candidate moves. For each horizon, a selector picks the candidate with the
highest score within that horizon. The move of the highest-scoring selector is played.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.arrays import Ints, create_ints
from rpsarena.core.game import get_payoff, rotate_move
from rpsarena.core.kernel import kernel
from rpsarena.core.model import Model
from rpsarena.core.rng import Rng, draw_move
from rpsarena.strategies.support.choice import find_argmax
from rpsarena.strategies.support.suffix_trie import (
    HistoryTries,
    create_history_tries,
    find_match_end,
    update_history_tries,
)

HORIZONS = np.array([1000, 100, 10, 5, 2, 1])  # in rounds
MAX_MATCH_LENGTHS = np.array([20, 14, 10, 5, 2, 1])  # the history matchers' horizons
RING_BUFFER_SIZE = 1024  # a power of two above the longest horizon
PREDICTOR_COUNT = 4  # three history matchers and one frequency predictor
PREDICTION_COUNT = 2 * PREDICTOR_COUNT * len(HORIZONS) + 1  # index 0 is a random prediction
CANDIDATE_COUNT = 3 * PREDICTION_COUNT


class State(NamedTuple):
    tries: HistoryTries
    move_counts: Ints  # [horizon, 0 for theirs or 1 for mine, move]
    predictions: Ints
    cumulative_scores: NDArray[np.int32]  # [round % RING_BUFFER_SIZE, candidate]
    selector_moves: Ints  # [horizon]
    selector_scores: Ints


def create_state(params: Model, rounds: int) -> State:
    return State(
        tries=create_history_tries(max(MAX_MATCH_LENGTHS), rounds),
        move_counts=create_ints(len(HORIZONS), 2, 3),
        predictions=create_ints(PREDICTION_COUNT),
        cumulative_scores=np.zeros((RING_BUFFER_SIZE, CANDIDATE_COUNT), np.int32),
        selector_moves=create_ints(len(HORIZONS)),
        selector_scores=create_ints(len(HORIZONS)),
    )


@kernel
def choose_move(n: int, mine: Ints, theirs: Ints, state: State, rng: Rng) -> int:
    update_history_tries(state.tries, n, mine, theirs)
    if n == 0:
        state.move_counts[:] = 0
        state.cumulative_scores[0, :] = state.selector_scores[:] = 0
        state.predictions[:] = state.selector_moves[:] = draw_move(rng)
    else:
        update_scores(n, theirs[n - 1], state)
        state.predictions[0] = draw_move(rng)
        for horizon_index in range(len(HORIZONS)):
            update_predictions(n, mine, theirs, horizon_index, state)
        for horizon_index in range(len(HORIZONS)):
            state.selector_moves[horizon_index] = select_move(n, HORIZONS[horizon_index], state)
    return int(state.selector_moves[find_argmax(state.selector_scores)])


@kernel
def update_scores(n: int, their_move: int, state: State) -> None:
    previous_scores = state.cumulative_scores[(n - 1) % RING_BUFFER_SIZE]
    scores = state.cumulative_scores[n % RING_BUFFER_SIZE]
    for rotation in range(3):
        for index in range(PREDICTION_COUNT):
            candidate = rotation * PREDICTION_COUNT + index
            move = rotate_move(state.predictions[index], rotation)
            scores[candidate] = previous_scores[candidate] + get_payoff(move, their_move)
    for horizon_index, move in enumerate(state.selector_moves):
        state.selector_scores[horizon_index] += get_payoff(move, their_move)


@kernel
def update_predictions(n: int, mine: Ints, theirs: Ints, horizon_index: int, state: State) -> None:
    predictions = state.predictions[1 + 2 * PREDICTOR_COUNT * horizon_index :]
    for index, trie in enumerate(state.tries):
        match_end = find_match_end(trie, n, MAX_MATCH_LENGTHS[horizon_index])
        predictions[2 * index], predictions[2 * index + 1] = theirs[match_end], mine[match_end]
    for side, moves in enumerate((theirs, mine)):
        counts = state.move_counts[horizon_index, side]
        counts[moves[n - 1]] += 1
        if n > HORIZONS[horizon_index]:
            counts[moves[n - 1 - HORIZONS[horizon_index]]] -= 1
        predictions[2 * (PREDICTOR_COUNT - 1) + side] = find_argmax(counts)


@kernel
def select_move(n: int, horizon: int, state: State) -> int:
    """Return the move of the candidate with the highest score in the last `horizon` rounds."""
    end_scores = state.cumulative_scores[n % RING_BUFFER_SIZE]
    start_scores = state.cumulative_scores[max(0, n - horizon) % RING_BUFFER_SIZE]
    # The index is packed into the score's low byte, so one vectorised maximum finds both.
    max_packed = np.int32(0)
    for candidate in range(CANDIDATE_COUNT):
        score = end_scores[candidate] - start_scores[candidate]
        max_packed = max(max_packed, np.int32(score * 256 + 255 - candidate))
    rotation, index = divmod(255 - int(max_packed) % 256, PREDICTION_COUNT)
    return rotate_move(state.predictions[index], rotation)
