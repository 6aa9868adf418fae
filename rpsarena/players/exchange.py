"""Exchanging moves with a bot's process, in compiled code. `child/protocol.py` has the format."""

from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from rpsarena.core.arrays import Bytes, Ints, Records, create_ints, create_records
from rpsarena.core.game import MOVE_LETTERS, MOVE_SPELLINGS
from rpsarena.core.kernel import kernel
from rpsarena.players.child.protocol import COMPILE_PREFIX, FIRST_ROUND
from rpsarena.players.match_state import FAULT, WAITING, MatchState, Position
from rpsarena.system.clock import NativeClock, create_native_clock, read_nanoseconds
from rpsarena.system.worker import NativePipes, create_native_pipes, read_pipe, write_pipe

LOADING = -1  # as a round index: wait until the bot has loaded
MAX_POLL_NS = 300 * 10**6  # above any poll's timeout; a longer wait means a suspended process
REPLAY_LOOKAHEAD_ROUNDS = 31  # their total time must be within the per-move limit
NEWLINE, SPACE, DIGIT_ZERO = 10, 32, 48
COMPILE_BYTE = COMPILE_PREFIX[0]
LOWER_CASE_BIT = 32
LETTER_BYTES = np.frombuffer(MOVE_LETTERS.encode(), np.uint8)
PACKED_SPELLINGS = np.array([int.from_bytes(spelling.encode()) for spelling in MOVE_SPELLINGS])
SPELLING_MOVES = np.array([MOVE_LETTERS.index(letter) for letter in MOVE_SPELLINGS.values()])


class Failure(IntEnum):
    NONE = 0
    INVALID_REPLY = 1
    PIPE_CLOSED = 2
    LOAD_TIMEOUT = 3
    MOVE_TIMEOUT = 4
    MATCH_TIMEOUT = 5
    RESOURCE_LIMIT = 6


TIMEOUTS = Failure.LOAD_TIMEOUT, Failure.MOVE_TIMEOUT, Failure.MATCH_TIMEOUT


class ConnectionStatus(Protocol):
    is_command: int
    uses_digits: int  # a command that prints 0, 1 or 2 gets the opponent's move as a digit
    slot_count: int  # the number of `Connection.slots` still in use
    requested_round: int
    has_reply: int
    lookahead_rounds: int  # in a replay, requests for this many later rounds are sent early
    sent_round_count: int
    wait_ns: int  # wall time, in total
    previous_wait_ns: int  # before the current request
    check_time_ns: int  # when the time limits must be checked again
    should_check_on_reply: int
    is_check_due: int
    has_compile_request: int  # in the line that was parsed last
    line_start: int  # the next three are offsets into the read buffer
    parsed_end: int
    buffered_end: int
    failure: int


class Connection(NamedTuple):
    status: Records[ConnectionStatus]
    slots: Ints  # the bot's slots, in ascending order
    sides: Ints  # the bot's side in each of `slots`
    cursors: Ints  # by side: the index in `slots` from which to search for the next move
    moves: Ints  # from the `MatchState`
    position: Records[Position]  # from the `MatchState`
    reply_moves: Bytes  # parallel to `slots`
    read_buffer: Bytes
    write_buffer: Bytes
    pipes: NativePipes
    clock: NativeClock


def create_connection(match_state: MatchState) -> Connection:
    slot_count = len(match_state.moves)
    return Connection(
        status=create_records(1, **dict.fromkeys(ConnectionStatus.__annotations__, "i8")),
        slots=create_ints(slot_count),
        sides=create_ints(slot_count),
        cursors=create_ints(2),
        moves=match_state.moves,
        position=match_state.position,
        reply_moves=np.zeros(slot_count, np.uint8),
        read_buffer=np.zeros(4096, np.uint8),
        write_buffer=np.zeros(slot_count + 1 + REPLAY_LOOKAHEAD_ROUNDS, np.uint8),
        pipes=create_native_pipes(),
        clock=create_native_clock(),
    )


@kernel
def request_move(round_index: int, connection: Connection, side: int) -> int:
    """Return the move of its next slot on `side`. A round's first call does the whole exchange.

    WAITING means that the player must check the time limits before play continues.
    """
    status = connection.status[0]
    if status.requested_round != round_index:
        status.requested_round = round_index
        status.has_reply = 0
        connection.cursors[0] = connection.cursors[1] = 0
        status.previous_wait_ns = status.wait_ns
        if round_index >= status.sent_round_count:
            send_request(round_index, connection)
    while not (status.has_reply or status.failure or status.is_check_due):
        parse_next_line(connection)
    if status.failure or status.is_check_due:
        return FAULT if status.failure else WAITING
    index = connection.cursors[side]
    while round_index != LOADING and connection.sides[index] != side:
        index += 1
    connection.cursors[side] = index + 1
    return int(np.int64(connection.reply_moves[index]))


@kernel
def send_request(round_index: int, connection: Connection) -> None:
    status = connection.status[0]
    buffer = connection.write_buffer
    moves = connection.moves
    while connection.slots[status.slot_count - 1] >= connection.position[0].slot_count:
        status.slot_count -= 1  # the batch has dropped that slot
    status.sent_round_count = min(round_index + 1 + status.lookahead_rounds, moves.shape[2])
    size = 0
    for last_round in range(round_index - 1, status.sent_round_count - 1):
        for index, slot in enumerate(connection.slots[: status.slot_count]):
            side = connection.sides[index]
            request = 3 * moves[slot, side, last_round] + moves[slot, 1 - side, last_round]
            buffer[size] = request if last_round >= 0 else FIRST_ROUND
            size += 1
    if status.is_command:
        move = buffer[0] % 3
        buffer[0] = DIGIT_ZERO + move if status.uses_digits else LETTER_BYTES[move]
        buffer[1] = NEWLINE
        size = 2
    write_pipe(connection.pipes, buffer[:size])


@kernel
def parse_next_line(connection: Connection) -> None:
    """Parse the next line if it is complete, or else wait for more data."""
    status = connection.status[0]
    buffer = connection.read_buffer
    status.line_start = status.parsed_end
    for end in range(status.line_start, status.buffered_end):
        if buffer[end] == NEWLINE:
            status.parsed_end = end + 1
            if buffer[status.line_start] == COMPILE_BYTE and not status.is_command:
                status.has_compile_request = status.is_check_due = 1
                return
            status.has_reply = 1
            status.is_check_due = status.should_check_on_reply
            if not parse_moves(buffer[status.line_start : end], connection):
                status.failure = Failure.INVALID_REPLY.value
            return
    receive_data(connection)


@kernel
def parse_moves(line: Bytes, connection: Connection) -> bool:
    """Return whether `line` has one move for each slot. White space is ignored."""
    if connection.status[0].is_command:
        return parse_command_move(line, connection)
    move_count = 0
    slot_count = connection.status[0].slot_count
    for byte in line:
        if byte > SPACE:
            move = (byte == LETTER_BYTES[1]) + 2 * (byte == LETTER_BYTES[2])
            if move_count == slot_count or byte != LETTER_BYTES[move]:
                return False
            connection.reply_moves[move_count] = move
            move_count += 1
    return move_count == slot_count


@kernel
def parse_command_move(line: Bytes, connection: Connection) -> bool:
    """Accept a digit, or any of MOVE_SPELLINGS in any letter case."""
    packed_word = length = 0
    for byte in line:
        if byte > SPACE:
            packed_word = packed_word << 8 | int(np.int64(byte)) | LOWER_CASE_BIT
            length += 1
    connection.status[0].uses_digits = length == 1 and DIGIT_ZERO <= packed_word <= DIGIT_ZERO + 2
    if connection.status[0].uses_digits:
        connection.reply_moves[0] = packed_word - DIGIT_ZERO
        return True
    for index, spelling in enumerate(PACKED_SPELLINGS):
        if packed_word == spelling and length <= 8:
            connection.reply_moves[0] = SPELLING_MOVES[index]
            return True
    return False


@kernel
def receive_data(connection: Connection) -> None:
    """Move the incomplete line to the start of the buffer, and read until the next time check."""
    status = connection.status[0]
    buffer = connection.read_buffer
    size = status.buffered_end - status.line_start
    for index in range(size):
        buffer[index] = buffer[status.line_start + index]
    status.line_start = status.parsed_end = 0
    status.buffered_end = size
    if size == len(buffer):
        status.failure = Failure.INVALID_REPLY.value
        return
    start = read_nanoseconds(connection.clock)
    timeout_ms = max(0, (status.check_time_ns - start) // 10**6 + 1)
    byte_count = read_pipe(connection.pipes, buffer[size:], timeout_ms)
    end = read_nanoseconds(connection.clock)
    status.wait_ns += min(end - start, MAX_POLL_NS)
    status.is_check_due = end >= status.check_time_ns
    status.buffered_end += max(0, byte_count)
    if byte_count == 0:
        status.failure = Failure.PIPE_CLOSED.value
