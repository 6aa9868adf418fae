"""Summary statistics of a replay: the counterparts of Tables 4 and 5 of the Multi-AI paper."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rpsarena.analysis.intervals import apply_variance_floor, compute_margin, round_to_list
from rpsarena.core.arrays import Floats, Ints
from rpsarena.core.game import MOVE_NAMES
from rpsarena.core.html_tables import render_html_table
from rpsarena.human.recorded.games import Person
from rpsarena.human.replay import ReplayRow


class MoveShare(NamedTuple):
    move: str
    share: float
    mean_times: float  # occurrences per game
    times_sd: float | None


class BotScore(NamedTuple):
    """A bot's score per game. The interval is for the mean over the population of players."""

    bot: str
    mean_score: float
    mean_score_low: float | None
    mean_score_high: float | None
    score_sd: float | None
    people_beaten: float


@dataclass(frozen=True)
class ReplayResult:
    people: list[Person]
    rows: list[ReplayRow]
    seed: int
    skipped: int  # the number of rounds with a missing move
    left_out: list[str]
    folder: Path | None

    def _repr_html_(self) -> str:
        return render_html_table(self.scores)

    @property
    def faults(self) -> list[ReplayRow]:
        return [row for row in self.rows if row.fault]

    @cached_property
    def move_shares(self) -> list[MoveShare]:
        games = (game for person in self.people for game in person.games)
        counts_by_move = np.array([np.bincount(game[0], minlength=3) for game in games]).T
        total = counts_by_move.sum()
        return [
            MoveShare(
                name, *round_to_list([counts.sum() / total, counts.mean(), _compute_std(counts)])
            )
            for name, counts in zip(MOVE_NAMES, counts_by_move, strict=True)
        ]

    @cached_property
    def scores(self) -> list[BotScore]:
        rows_by_bot = groupby(self.rows, lambda row: row.bot)
        return [_summarize_scores(bot, list(rows)) for bot, rows in rows_by_bot]


def _summarize_scores(bot: str, rows: list[ReplayRow]) -> BotScore:
    scores = np.array([row.score / row.games for row in rows])
    round_count = max(row.rounds // row.games for row in rows)
    mean = scores.mean()
    std = _compute_std(scores)
    variance = apply_variance_floor(std**2, len(rows), round_count)
    margin = compute_margin(variance / len(rows), len(rows) - 1).item()
    return BotScore(
        bot, *round_to_list([mean, mean - margin, mean + margin, std, (scores > 0).mean()])
    )


def _compute_std(values: Ints | Floats) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else np.nan
