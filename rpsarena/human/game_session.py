"""One person's game against a bot, and the payment scheme of the Multi-AI paper."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rpsarena.core.arrays import Ints

SHOW_UP_FEE = 5
EXPECTED_PAYOUT_PER_ROUND = 0.15  # under random play, for any `win_points`


class PaymentScheme(NamedTuple):
    win_points: float
    per_point: float | None = None
    show_up: float = SHOW_UP_FEE

    def get_points(self, outcome: int) -> float:
        return (1, self.win_points, 0)[outcome]

    @property
    def payout_per_point(self) -> float:
        default = 3 * EXPECTED_PAYOUT_PER_ROUND / (1 + self.win_points)
        return default if self.per_point is None else self.per_point

    def compute_bonus(self, points: float) -> float:
        return round(points * self.payout_per_point, 2)

    def compute_payout(self, points: float) -> float:
        return round(self.compute_bonus(points) + self.show_up, 2)


class Round(NamedTuple):
    """`move`, `outcome` and `points` are the person's."""

    number: int
    move: int
    bot_move: int
    outcome: int
    points: float  # cumulative
    seconds: float


@dataclass
class GameSession:
    bot: str
    rounds: list[Round]
    payment: PaymentScheme
    leading_orders: list[int]  # [round]; empty unless the bot is a Multi-AI

    @property
    def moves(self) -> Ints:
        """Indexed by [side, round], where side 0 is the person."""
        pairs = [(result.move, result.bot_move) for result in self.rounds]
        return np.array(pairs, np.int64).reshape(-1, 2).T

    @property
    def outcome_counts(self) -> list[int]:
        """The numbers of draws, wins and losses."""
        return [sum(result.outcome == outcome for result in self.rounds) for outcome in range(3)]

    @property
    def points(self) -> float:
        return self.rounds[-1].points if self.rounds else 0

    @property
    def dominant_order(self) -> int | None:
        """The Markov order that led in the most rounds."""
        return Counter(self.leading_orders).most_common(1)[0][0] if self.leading_orders else None
