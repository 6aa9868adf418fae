"""The arrays that the round loop and the players share.

Each slot holds one match. All slots in use advance through the rounds together.
"""

from typing import NamedTuple, Protocol

import numpy as np

from rpsarena.core.arrays import Bytes, Ints, Records, create_ints, create_records
from rpsarena.core.records import RECORD_COLUMNS, RECORD_TYPE, Counts
from rpsarena.core.rng import Rng

# Status codes that a move function may return instead of a move. After WAITING it is called again.
FAULT = -1
WAITING = -2


class Position(Protocol):
    """Where the round loop resumes."""

    slot_count: int  # in use
    round_index: int
    side: int  # whose move is awaited
    slot: int


class MatchState(NamedTuple):
    moves: Ints  # [slot, side, round]
    outcomes: Bytes  # [slot, round], for side 0
    rngs: Rng  # [slot, side, 1]; the seeds at the start of a match
    move_functions: Ints  # [slot, side]: the two addresses of a `NativeFunction`
    records: Counts  # [slot, column]
    nanoseconds: Ints  # [slot, side], in the rounds that were timed
    position: Records[Position]
    stop_flag: Ints  # another thread sets it to 1 to end all play

    @property
    def rounds(self) -> int:
        return int(self.moves.shape[2])


def create_match_state(
    rounds: int, slot_count: int = 1, stop_flag: Ints | None = None
) -> MatchState:
    return MatchState(
        moves=create_ints(slot_count, 2, rounds),
        outcomes=np.zeros((slot_count, rounds), np.uint8),
        rngs=np.zeros((slot_count, 2, 1), np.uint64),
        move_functions=create_ints(slot_count, 2, 2),
        records=np.zeros((slot_count, RECORD_COLUMNS), RECORD_TYPE),
        nanoseconds=create_ints(slot_count, 2),
        position=create_records(1, **dict.fromkeys(Position.__annotations__, "i8")),
        stop_flag=create_ints(1) if stop_flag is None else stop_flag,
    )
