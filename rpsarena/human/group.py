"""The measures of a group of recorded players: per player, and averaged over the group."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rpsarena.analysis.intervals import compute_margin, round_to_list
from rpsarena.analysis.patterns import Pattern, find_patterns
from rpsarena.core.game import LOSS, MOVE_NAMES, WIN
from rpsarena.core.html_tables import RowList, render_html_table
from rpsarena.human.measures import (
    MEASURES,
    PREDICTABILITY_MEASURES,
    TIME_MEASURES,
    Measurements,
    measure_games,
    measure_response_times,
)
from rpsarena.human.recorded.games import Person
from rpsarena.human.subgroups import list_conditions, split_people


class GroupMeasure(NamedTuple):
    """A row of group.csv. The interval is for the population mean."""

    measure: str
    mean: float | None
    mean_low: float | None
    mean_high: float | None
    chance: float | None  # the expected value under random play
    players: int  # the number with at least one observation


class ConditionMeasure(NamedTuple):
    """A row of conditions.csv: a GroupMeasure of the rounds in one condition."""

    condition: str  # "" for the rounds without one
    measure: str
    mean: float | None
    mean_low: float | None
    mean_high: float | None
    chance: float | None
    players: int


class BlockMeasure(NamedTuple):
    """A row of blocks.csv: a GroupMeasure of the rounds in one condition and block."""

    condition: str
    block: int  # from 1, as are the rounds
    first_round: int
    last_round: int
    measure: str
    mean: float | None
    mean_low: float | None
    mean_high: float | None
    chance: float | None
    players: int


class PatternCount(NamedTuple):
    pattern: str
    players: int


@dataclass(frozen=True)
class PeopleResult:
    people: list[Person]
    skipped: int  # the number of rounds with a missing move
    folder: Path | None
    block_size: int | None = None

    def _repr_html_(self) -> str:
        return render_html_table(self.conditions or self.group)

    @cached_property
    def has_response_times(self) -> bool:
        games = (game for person in self.people for game in person.annotations)
        return not all(np.isnan(game["seconds"]).all() for game in games)

    @property
    def measure_names(self) -> tuple[str, ...]:
        return MEASURES + TIME_MEASURES if self.has_response_times else MEASURES

    @cached_property
    def measurements(self) -> Measurements:
        """Each field is indexed by [player, measure]."""
        return self._measure_people(self.people)

    @cached_property
    def condition_measurements(self) -> dict[str, Measurements]:
        """The measurements of each condition's players. It is empty without conditions."""
        if not self._has_conditions:
            return {}
        subgroups = split_people(self.people, None)
        return {name: self._measure_people(people) for (name, _), people in subgroups.items()}

    @cached_property
    def _conditions_by_player(self) -> list[list[str]]:
        return [list_conditions(person) for person in self.people]

    @cached_property
    def _has_conditions(self) -> bool:
        return any(self._conditions_by_player)

    def _measure_people(self, people: list[Person]) -> Measurements:
        fields = np.stack([measure_games(person.games) for person in people], axis=1)
        if self.has_response_times:
            by_player = [
                measure_response_times(
                    person.games, [game["seconds"] for game in person.annotations]
                )
                for person in people
            ]
            fields = np.concatenate([fields, np.stack(by_player, axis=1)], axis=2)
        return Measurements(*fields)

    @cached_property
    def _patterns_by_player(self) -> list[list[Pattern]]:
        return [find_patterns(person.games) for person in self.people]

    @cached_property
    def players(self) -> list[dict[str, Any]]:
        """The rows of players.csv."""
        columns: dict[str, Any] = {}
        for index, name in enumerate(self.measure_names):
            value, low, high, _, baseline = (field[:, index] for field in self.measurements)
            columns |= {name: value, f"{name}_low": low, f"{name}_high": high}
            if name in PREDICTABILITY_MEASURES:
                columns[f"{name}_chance"] = baseline
        cells = {name: round_to_list(column, 6) for name, column in columns.items()}
        if self._has_conditions:
            cells = {"condition": [*map("; ".join, self._conditions_by_player)]} | cells
        return RowList(
            _count_totals(person)
            | {name: column[index] for name, column in cells.items()}
            | {"patterns": _format_patterns(self._patterns_by_player[index])}
            for index, person in enumerate(self.people)
        )

    @cached_property
    def group(self) -> list[GroupMeasure]:
        return RowList(self._average_measures(self.measurements))

    @cached_property
    def conditions(self) -> list[ConditionMeasure]:
        return RowList(
            ConditionMeasure(condition, *row)
            for condition, measurements in self.condition_measurements.items()
            for row in self._average_measures(measurements)
        )

    @cached_property
    def blocks(self) -> list[BlockMeasure]:
        if not (size := self.block_size):
            return RowList()
        games = (game for person in self.people for game in person.annotations)
        last_round = max(int(game["round_index"][-1]) for game in games) + 1
        return RowList(
            BlockMeasure(
                condition, index + 1, index * size + 1, min((index + 1) * size, last_round), *row
            )
            for (condition, index), people in split_people(self.people, size).items()
            for row in self._average_measures(self._measure_people(people))
        )

    def _average_measures(self, measurements: Measurements) -> list[GroupMeasure]:
        return [_average_measure(measurements, *item) for item in enumerate(self.measure_names)]

    @cached_property
    def patterns(self) -> list[PatternCount]:
        """The patterns by descending number of players."""
        counts = Counter(map(_describe_pattern, chain.from_iterable(self._patterns_by_player)))
        return RowList(PatternCount(*row) for row in counts.most_common())


def _average_measure(measurements: Measurements, index: int, name: str) -> GroupMeasure:
    is_observed = measurements.sample_size[:, index] > 0
    values, lows, highs, sample_sizes, baselines = (
        field[is_observed, index] for field in measurements
    )
    if len(values) == 0:
        return GroupMeasure(name, None, None, None, None, 0)
    bounds = np.array([lows[0], highs[0]])
    if len(values) > 1:
        is_share = name not in TIME_MEASURES
        variance = values.var(ddof=1)
        if is_share:
            # The variance between players is at least the sampling variance within each player.
            shares = (values * sample_sizes + 0.5) / (sample_sizes + 1)
            variance = max(variance, (shares * (1 - shares) / sample_sizes).mean())
        margin = compute_margin(variance / len(values), len(values) - 1).item()
        bounds = np.clip(values.mean() + np.array([-margin, margin]), 0, 1 if is_share else None)
    mean, mean_low, mean_high, baseline = round_to_list(
        [values.mean(), *bounds, baselines.mean()], 6
    )
    return GroupMeasure(name, mean, mean_low, mean_high, baseline, len(values))


def _describe_pattern(pattern: Pattern) -> str:
    return f"{pattern.response} {pattern.situation}".strip()


def _format_patterns(player_patterns: list[Pattern]) -> str:
    return "; ".join(
        f"{_describe_pattern(pattern)} ({pattern.times} of {pattern.out_of})"
        for pattern in player_patterns
    )


def _count_totals(person: Person) -> dict[str, Any]:
    moves, opponent_moves = np.concatenate(person.games, axis=1).astype(np.int64)
    outcome_counts = np.bincount((moves - opponent_moves) % 3, minlength=3).tolist()
    return {
        "player": person.name,
        "games": len(person.games),
        "rounds": len(moves),
        "skipped": person.skipped_round_count,
        "score": outcome_counts[WIN] - outcome_counts[LOSS],
        **dict(zip(MOVE_NAMES, np.bincount(moves, minlength=3).tolist(), strict=True)),
    }
