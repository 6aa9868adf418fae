"""The loop that plays every round. It calls players by address, so it compiles only once."""

from typing import NamedTuple

import numpy as np

from rpsarena.core.arrays import Bytes, Ints, create_ints
from rpsarena.core.game import LOSS, WIN, get_outcome
from rpsarena.core.kernel import call_native, kernel
from rpsarena.core.records import DRAWS, RECORD_COLUMNS, RECORD_TYPE, WINS_A, WINS_B, Counts
from rpsarena.core.rng import Rng, derive_key
from rpsarena.players.match_state import FAULT, WAITING, MatchState
from rpsarena.system.clock import NativeClock, read_nanoseconds

# The loop returns one of these, FAULT or WAITING.
COMPLETED = 0
STOPPED = -3
TIMING_INTERVAL = 64  # rounds; reading the clock costs more than a simple bot's move


@kernel
def get_first_timed_round(rounds: int) -> int:
    """A short match is timed in its middle round, as round 0 includes the players' set-up."""
    return min(TIMING_INTERVAL - 1, rounds // 2)


@kernel
def play_rounds(end_round: int, state: MatchState, clock: NativeClock) -> int:
    """Play from the state's position up to `end_round`, and add those rounds to the records."""
    return play_and_record_rounds(end_round, state.position[0].slot_count, state, clock)


@kernel
def play_and_record_rounds(
    end_round: int, slot_count: int, state: MatchState, clock: NativeClock
) -> int:
    first_round = state.position[0].round_index
    status = play_slots(end_round, slot_count, state, clock)
    for slot in range(slot_count):
        outcomes = state.outcomes[slot, first_round : state.position[0].round_index]
        wins = losses = 0
        for round_outcome in outcomes:
            wins += round_outcome == WIN
            losses += round_outcome == LOSS
        state.records[slot, WINS_A] += wins
        state.records[slot, WINS_B] += losses
        state.records[slot, DRAWS] += len(outcomes) - wins - losses
    return status


@kernel
def play_slots(end_round: int, slot_count: int, state: MatchState, clock: NativeClock) -> int:
    """A fault ends play only after both sides have moved, since both may fail in one round."""
    position = state.position[0]
    moves = state.moves
    functions = state.move_functions
    done_count = position.side * slot_count + position.slot  # moves of the resumed round
    first_timed_round = get_first_timed_round(moves.shape[2])
    # `max` tells the compiler that no index is negative, which makes the loop faster.
    for round_index in range(max(0, position.round_index), end_round):
        position.round_index = round_index
        is_timed = round_index & (TIMING_INTERVAL - 1) == first_timed_round
        if is_timed and state.stop_flag[0]:
            return STOPPED
        for side in range(2):
            for slot in range(slot_count):
                if side * slot_count + slot >= done_count:
                    start = read_nanoseconds(clock) if is_timed else 0
                    move = call_native(
                        functions[slot, side, 0], round_index, functions[slot, side, 1]
                    )
                    if move == WAITING:
                        position.side = side
                        position.slot = slot
                        return WAITING
                    moves[slot, side, round_index] = move
                    if is_timed:
                        state.nanoseconds[slot, side] += read_nanoseconds(clock) - start
        done_count = 0
        for slot in range(slot_count):
            move_a, move_b = moves[slot, 0, round_index], moves[slot, 1, round_index]
            if min(move_a, move_b) == FAULT:
                return FAULT
            state.outcomes[slot, round_index] = get_outcome(move_a, move_b)
    position.round_index = end_round
    position.side = position.slot = 0
    return COMPLETED


class MatchResultBuffer(NamedTuple):
    """The seeds and the results of `play_repeats`."""

    pairing_keys: Rng  # [side]
    first_repeat: Ints
    records: Counts  # [match, column]
    moves: Bytes  # [match, side, round]; no rounds unless moves are saved


def create_result_buffer(match_count: int, saved_rounds: int) -> MatchResultBuffer:
    return MatchResultBuffer(
        pairing_keys=np.zeros(2, np.uint64),
        first_repeat=create_ints(1),
        records=np.zeros((match_count, RECORD_COLUMNS), RECORD_TYPE),
        moves=np.zeros((match_count, 2, saved_rounds), np.uint8),
    )


@kernel
def play_repeats(
    match_count: int, state: MatchState, buffer: MatchResultBuffer, clock: NativeClock
) -> int:
    """Play compiled bots, one match after another in slot 0. Return how many were finished."""
    position = state.position[0]
    for match in range(match_count):
        for side in range(2):
            state.rngs[0, side, 0] = derive_key(
                buffer.pairing_keys[side], buffer.first_repeat[0] + match
            )
        position.round_index = position.side = position.slot = 0
        state.records[0, :] = 0
        if play_and_record_rounds(state.moves.shape[2], 1, state, clock) == STOPPED:
            return match
        for column, count in enumerate(state.records[0]):
            buffer.records[match, column] = count
        for side in range(2):
            for round_index in range(buffer.moves.shape[2]):
                buffer.moves[match, side, round_index] = state.moves[0, side, round_index]
    return match_count
