"""The interface between the match runner and a player of any type."""

import math
from enum import Enum, auto
from typing import Any, NamedTuple

from rpsarena.jit.binding import NativeFunction


class PlayerStatus(Enum):
    COMPLETED = auto()
    FAILED = auto()
    LOAD_FAILED = auto()
    TIMED_OUT = auto()
    INVALIDATED = auto()  # its shared process failed or was stopped; no forfeit is recorded


class PlayerResult(NamedTuple):
    status: PlayerStatus = PlayerStatus.COMPLETED
    cause: str = ""  # of a fault
    seconds: float = 0.0  # the time that a subprocess is charged
    is_retryable: bool = False  # the fault may not be the bot's own, as after a kill

    @property
    def is_valid(self) -> bool:
        return self.status is PlayerStatus.COMPLETED


class Assignment(NamedTuple):
    """A player's part in one match."""

    slot: int
    side: int
    seed: int


class Player:
    """One bot in some slots of a `MatchState`. Only a subprocess can play on both sides."""

    is_subprocess = False
    shared_slot_count = 0  # if its process is shared, that process's lifetime total of slots
    strategy_state: Any = None  # of a built-in strategy
    note = ""  # which function its loader chose, where there were several
    output = ""  # the tail of its output in its last match

    @property
    def max_slot_count(self) -> int:
        return 1

    @property
    def match_time_limit(self) -> float:
        return math.inf

    @property
    def has_failed(self) -> bool:
        return False

    def read_busy_seconds(self) -> float:
        """Return its process's CPU time, or if that is unavailable, the time spent waiting."""
        return 0.0

    def get_move_function(self, slot: int, side: int = 0) -> NativeFunction:
        """Return a kernel that takes a round's index and returns the move for `slot`."""
        raise NotImplementedError

    def start_matches(self, assignments: list[Assignment], may_share: bool) -> None:
        """`assignments` is sorted by slot. Without `may_share`, there is only one."""

    def enable_lookahead(self) -> None:
        """Allow early requests. The match state must already hold all of this match's moves."""

    def handle_wait(self) -> bool:
        """Handle a WAITING from its move function. Return whether to retry immediately."""
        return False

    def stop_matches(self) -> PlayerResult:
        return PlayerResult()

    def read_new_output(self) -> str:
        return ""
