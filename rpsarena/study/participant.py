"""A participant's state in memory: their record, their progress and their open match."""

import threading
import time
from dataclasses import dataclass, field
from enum import StrEnum

from rpsarena.core import limits
from rpsarena.human.game_session import Round
from rpsarena.human.live_match import LiveMatch
from rpsarena.study.sessions import SessionRecord


class Stage(StrEnum):
    CONSENT = "consent"
    INSTRUCTIONS = "instructions"
    QUESTION = "question"
    GAME = "game"
    FINISHED = "finished"
    WITHDRAWN = "withdrawn"


@dataclass(eq=False)
class Participant:
    """Hold `lock` to use it."""

    key: str
    record: SessionRecord
    last_round: Round | None = None
    outcome_counts: list[int] = field(default_factory=lambda: [0, 0, 0])
    match: LiveMatch | None = None  # while they are active
    lock: threading.Lock = field(default_factory=threading.Lock)
    is_joining: bool = False  # registered in memory, but without a stored record yet
    last_request_time: float = 0
    _bucket_level: float = 0

    @property
    def round_count(self) -> int:
        return self.last_round.number if self.last_round else 0

    @property
    def points(self) -> float:
        return self.last_round.points if self.last_round else 0

    def add_round(self, result: Round) -> None:
        self.last_round = result
        self.outcome_counts[result.outcome] += 1

    def admit_request(self) -> bool:
        """Apply the rate limit: a leaky bucket whose capacity is one second's requests."""
        now = time.monotonic()
        drained = (now - self.last_request_time) * limits.MAX_REQUESTS_PER_SECOND
        self._bucket_level = max(0, self._bucket_level - drained)
        self.last_request_time = now
        is_admitted = self._bucket_level < limits.MAX_REQUESTS_PER_SECOND
        self._bucket_level += is_admitted
        return is_admitted

    def close_match(self) -> None:
        if self.match:
            self.match.close()
            self.match = None
