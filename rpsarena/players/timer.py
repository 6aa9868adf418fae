"""Enforcing a bot's time limits. They are checked at intervals, since reading /proc is slow."""

import os

from rpsarena.loading.formats.registry import TimeLimits
from rpsarena.players.exchange import Failure
from rpsarena.system.process import TimeUsage

CORE_COUNT = os.cpu_count() or 1
MIN_CHECK_INTERVAL_SECONDS = 0.005
MAX_CHECK_INTERVAL_SECONDS = 0.1


class MatchTimer:
    def __init__(self, limits: TimeLimits, start: TimeUsage) -> None:
        self.seconds = 0.0
        self._limits = limits
        self._start = start
        self._checked_round: int | None = None
        self._move_start = start
        self._move_seconds = 0.0
        self._overage_seconds = 0.0
        self._charged_seconds = 0.0

    def check_limits(self, usage: TimeUsage, round_index: int, move_wait_seconds: float) -> Failure:
        """`move_wait_seconds` is the wall time for which this round's move has been awaited."""
        free_seconds = self._limits.free_per_move
        if round_index != self._checked_round:
            self._overage_seconds += max(0, self._move_seconds - free_seconds)
            self._checked_round = round_index
            self._move_start = usage._replace(wall_seconds=usage.wall_seconds - move_wait_seconds)
        self.seconds = self._charged_seconds = usage.get_seconds_since(self._start)
        self._move_seconds = min(usage.get_seconds_since(self._move_start), self.seconds)
        if free_seconds:
            overage = self._overage_seconds + max(0, self._move_seconds - free_seconds)
            self._charged_seconds = max(overage, self.seconds - free_seconds * (round_index + 1))
        if self._charged_seconds > self._limits.per_match:
            return Failure.MATCH_TIMEOUT
        return Failure.MOVE_TIMEOUT if self._move_seconds > self._limits.per_move else Failure.NONE

    @property
    def check_interval(self) -> float:
        """Short enough that a bot cannot far exceed its limit, even on every core."""
        interval = (self._limits.per_match - self._charged_seconds) / CORE_COUNT
        return min(MAX_CHECK_INTERVAL_SECONDS, max(MIN_CHECK_INTERVAL_SECONDS, interval))
