"""The RPSContest entry "Tweak the best".

Twenty-seven candidates vote twice, weighted by their accuracy on the opponent's moves and on the
bot's own. The rotations of the two results are six meta moves; the highest-scoring one is played.
"""

from typing import NamedTuple

from pydantic import Field

from rpsarena.core.arrays import Floats, Ints, create_floats, create_ints
from rpsarena.core.game import ROCK, get_losing_move, get_payoff, get_winning_move, rotate_move
from rpsarena.core.kernel import kernel
from rpsarena.core.model import Model, Proportion
from rpsarena.core.rng import Rng, draw_move
from rpsarena.strategies.support.choice import sample_argmax
from rpsarena.strategies.support.suffix_trie import (
    HistoryTries,
    create_history_tries,
    find_match_end,
    update_history_tries,
)

CANDIDATE_COUNT = 27
META_MOVE_COUNT = 6


class Params(Model):
    decay: Proportion = Field(0.981, description="decay factor per round of a candidate's score")
    meta_decay: Proportion = Field(
        0.979, description="decay factor per round of a meta move's score"
    )
    longest_match: int = Field(6, ge=1, le=12, description="maximum length of a history match")


class State(NamedTuple):
    decay: float
    meta_decay: float
    max_match_length: int
    candidates: Ints
    scores: Floats  # [0 for predicting their move or 1 for mine, candidate]
    votes: Floats
    expected_payoffs: Floats
    meta_moves: Ints
    meta_scores: Floats
    tries: HistoryTries


def create_state(params: Params, rounds: int) -> State:
    return State(
        decay=params.decay,
        meta_decay=params.meta_decay,
        max_match_length=params.longest_match,
        candidates=create_ints(CANDIDATE_COUNT),
        scores=create_floats(2, CANDIDATE_COUNT),
        votes=create_floats(3),
        expected_payoffs=create_floats(3),
        meta_moves=create_ints(META_MOVE_COUNT),
        meta_scores=create_floats(META_MOVE_COUNT),
        tries=create_history_tries(params.longest_match, rounds),
    )


@kernel
def choose_move(n: int, mine: Ints, theirs: Ints, state: State, rng: Rng) -> int:
    update_history_tries(state.tries, n, mine, theirs)
    if n == 0:
        state.scores[0, :] = state.scores[1, :] = state.meta_scores[:] = 0.0
        return draw_move(rng)
    if n >= 2:
        update_scores(state, mine[n - 1], theirs[n - 1])
    update_candidates(n, mine, theirs, state)
    for side in range(2):
        write_rotations(state.meta_moves, side, find_best_response(state, state.scores[side], rng))
    return int(state.meta_moves[sample_argmax(state.meta_scores, rng)])


@kernel
def update_scores(state: State, my_move: int, their_move: int) -> None:
    for index in range(CANDIDATE_COUNT):
        candidate = state.candidates[index]
        state.scores[0, index] = state.decay * state.scores[0, index] + (candidate == their_move)
        state.scores[1, index] = state.decay * state.scores[1, index] + (candidate == my_move)
    for index in range(META_MOVE_COUNT):
        reward = get_payoff(state.meta_moves[index], their_move)
        state.meta_scores[index] = state.meta_decay * state.meta_scores[index] + reward


@kernel
def update_candidates(n: int, mine: Ints, theirs: Ints, state: State) -> None:
    write_rotations(state.candidates, 0, ROCK)
    write_rotations(state.candidates, 1, mine[n - 1])
    write_rotations(state.candidates, 2, theirs[n - 1])
    for index, trie in enumerate(state.tries):
        match_end = find_match_end(trie, n, state.max_match_length)
        write_rotations(state.candidates, 3 + 2 * index, mine[match_end])
        write_rotations(state.candidates, 4 + 2 * index, theirs[match_end])


@kernel
def write_rotations(moves: Ints, triple_index: int, move: int) -> None:
    for rotation in range(3):
        moves[3 * triple_index + rotation] = rotate_move(move, rotation)


@kernel
def find_best_response(state: State, scores: Floats, rng: Rng) -> int:
    """Return the best response to the candidates' votes, weighted by `scores`."""
    state.votes[:] = 0.0
    for index in range(CANDIDATE_COUNT):
        state.votes[state.candidates[index]] += scores[index]
    for move in range(3):
        state.expected_payoffs[move] = (
            state.votes[get_losing_move(move)] - state.votes[get_winning_move(move)]
        )
    return sample_argmax(state.expected_payoffs, rng)
