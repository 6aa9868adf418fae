"""Symbol streams: encodings of each round as one symbol. A context is a suffix of a stream."""

from enum import IntEnum

from rpsarena.core.arrays import Ints
from rpsarena.core.game import get_outcome
from rpsarena.core.kernel import kernel
from rpsarena.strategies.westley.phasors import MOVE_PHASORS


class Stream(IntEnum):
    THEIRS = 0
    MINE = 1
    JOINT = 2
    THEIR_DELTA = 3  # their move minus their previous move, modulo 3
    MY_DELTA = 4
    DELTA_AND_OUTCOME = 5
    OUTCOME = 6
    THEIRS_LAGGED = 7
    MINE_LAGGED = 8
    PARITY = 9

    @property
    def alphabet_size(self) -> int:
        return 9 if self in (Stream.JOINT, Stream.DELTA_AND_OUTCOME) else 3


class MoveOrigin(IntEnum):
    """The move that a relative move is measured from."""

    ROCK = 0
    THEIR_LAST_MOVE = 1
    MY_LAST_MOVE = 2


@kernel
def encode_last_round(n: int, mine: Ints, theirs: Ints, symbols: Ints) -> None:
    """Fill `symbols` with each stream's symbol for round `n - 1`."""
    my_move, their_move = mine[n - 1], theirs[n - 1]
    lagged_index = max(0, n - 2)
    their_delta = get_outcome(their_move, theirs[lagged_index])
    outcome = get_outcome(my_move, their_move)
    symbols[Stream.THEIRS.value], symbols[Stream.MINE.value] = their_move, my_move
    symbols[Stream.JOINT.value] = 3 * my_move + their_move
    symbols[Stream.THEIR_DELTA.value] = their_delta
    symbols[Stream.MY_DELTA.value] = get_outcome(my_move, mine[lagged_index])
    symbols[Stream.OUTCOME.value] = outcome
    symbols[Stream.DELTA_AND_OUTCOME.value] = 3 * their_delta + outcome
    symbols[Stream.THEIRS_LAGGED.value] = theirs[lagged_index]
    symbols[Stream.MINE_LAGGED.value] = mine[lagged_index]
    symbols[Stream.PARITY.value] = n & 1


@kernel
def get_origin_phasor(n: int, mine: Ints, theirs: Ints, origin: int) -> complex:
    """Return the phasor of the move that `origin` refers to in round `n`."""
    if n == 0 or origin == MoveOrigin.ROCK.value:
        return complex(MOVE_PHASORS[0])
    origin_move = theirs[n - 1] if origin == MoveOrigin.THEIR_LAST_MOVE.value else mine[n - 1]
    return complex(MOVE_PHASORS[origin_move])
