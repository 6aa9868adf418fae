"""Exclude test games, bots, and the rows that do not match `where`."""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.errors import format_list
from rpsarena.human.recorded.histories import HISTORY_FIELDS
from rpsarena.human.recorded.record_type import Records
from rpsarena.human.recorded.records import RecordReader

FLAG_NOUNS = {"is_test": "test game", "is_bot": "bot"}


class Exclusions:
    """Counts what is excluded from all sheets, for one message per cause."""

    def __init__(self) -> None:
        self._flagged_counts = Counter[str]()
        self._where_values = defaultdict[str, set[str]](set)
        self._has_match = False

    def mark_excluded(self, records: Records, reader: RecordReader) -> NDArray[np.bool_]:
        is_excluded: NDArray[np.bool_] = ~records["is_match"]
        self._has_match |= not is_excluded.all()
        for header, values in reader.where_values.items():
            self._where_values[header] |= values
        for flag, fields in ("is_bot", ["player"]), ("is_test", ["player", "game"]):
            flagged = records[records[flag] & ~is_excluded]
            self._flagged_counts[flag] += len(set(flagged[fields].tolist()))
            is_excluded |= records[flag]
        return is_excluded

    def describe_flagged_games(self) -> list[str]:
        return [
            f"Excluded {count:,} {FLAG_NOUNS[flag]}{'s' * (count > 1)} with {flag}=1; "
            f"--where {flag}=1 selects {'them' if count > 1 else 'it'}."
            for flag, count in self._flagged_counts.items()
            if count
        ]

    def describe_unmatched_where(self) -> str:
        if self._has_match or not self._where_values:
            return ""
        return "no row matches --where. " + " ".join(
            f"Column '{header}' has {format_list([repr(cell[:40]) for cell in sorted(cells)])}."
            for header, cells in self._where_values.items()
        )


def split_at_excluded_rounds(games: list[Records], excluded: Records) -> list[Records]:
    """Split each game where `excluded` rounds lie within it: its history is not continuous."""
    if not len(excluded):
        return games
    excluded_rounds = defaultdict(list)
    for *key, number in excluded[[*HISTORY_FIELDS, "round"]].tolist():
        excluded_rounds[tuple(key)].append(number)
    parts = []
    for game in games:
        key = [int(game[field][0]) for field in HISTORY_FIELDS]
        numbers = np.setdiff1d(excluded_rounds.get(tuple(key), []), game["round"])
        starts = np.unique(game["round"].searchsorted(numbers))
        parts += [part for part in np.split(game, starts) if len(part)]
    return parts
