"""Group a sheet's records into games, each in round order."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rpsarena.core import limits
from rpsarena.core.errors import InputError
from rpsarena.human.recorded.ambiguity import describe_duplicate_round
from rpsarena.human.recorded.record_type import Records
from rpsarena.human.recorded.records import RecordReader

HISTORY_FIELDS = ("player", "game", "segment")
PAIRING_FIELDS = (*HISTORY_FIELDS, "opponent")
MIN_RESTART_COVERAGE = 0.75
MIN_MIRRORED_SHARE = 0.75
MIN_MIRRORED_ROWS = 8  # fewer may be mirror images by coincidence


def split_games(records: Records, reader: RecordReader) -> list[Records]:
    """Return the games in order of their first lines.

    A change of opponent ends a game only if the round number restarts or, without round numbers,
    each pairing is one run of rows.
    """
    columns = reader.columns
    if not len(records):
        return []
    if columns.opponent:
        records = _remove_mirrored_records(records, reader)
    elif reader.both_sides and columns.round:
        _require_single_listing(records, reader)
    records = _sort_records(records, *HISTORY_FIELDS, "round")
    fields: tuple[str, ...] = HISTORY_FIELDS
    if columns.opponent and not columns.round and _has_contiguous_pairings(records):
        fields = PAIRING_FIELDS
    if _mark_group_starts(records, *fields).sum() > limits.MAX_GAMES:
        raise InputError(f"{reader.location}: it exceeds the limit of {limits.MAX_GAMES:,} games.")
    games = [
        game
        for history in _split_records(records, *fields)
        for game in _split_history(history, reader)
    ]
    return sorted(games, key=lambda game: game["line"].min())


def _sort_records(records: Records, *fields: str) -> Records:
    return records.take(np.lexsort([records[field] for field in reversed(fields)]))


def _mark_group_starts(records: Records, *fields: str) -> NDArray[np.bool_]:
    """Return whether each record differs from the previous one in any of `fields`."""
    is_start: NDArray[np.bool_] = np.arange(len(records)) == 0
    for field in fields:
        is_start[1:] |= records[field][1:] != records[field][:-1]
    return is_start


def _split_records(records: Records, *fields: str) -> list[Records]:
    return np.split(records, np.flatnonzero(_mark_group_starts(records, *fields))[1:])


def _split_history(history: Records, reader: RecordReader) -> Iterator[Records]:
    """Yield `history` as one game, or as a game per opponent if the rounds restart for each."""
    games = [history]
    if reader.columns.opponent and not np.diff(history["round"]).all():
        pairings = _split_records(_sort_records(history, "opponent", "round"), "opponent")
        # The rounds restart if each pairing has most round numbers up to its last one.
        last_rounds = [pairing["round"][-1] for pairing in pairings]
        expected_count = np.searchsorted(np.unique(history["round"]), last_rounds, "right").sum()
        if len(history) >= MIN_RESTART_COVERAGE * expected_count:
            games = pairings
    for game in games:
        name = reader.players.names[game["player"][0]]
        if len(game) > limits.MAX_ROUNDS:
            limit = f"the limit of {limits.MAX_ROUNDS:,} rounds"
            raise InputError(f"{reader.location}: a game of {name} exceeds {limit}.")
        if not (steps := np.diff(game["round"])).all():
            index = steps.argmin()
            lines = sorted(game["line"][index : index + 2].tolist())
            raise InputError(describe_duplicate_round(reader, name, game["round"][index], lines))
        yield game


def _has_contiguous_pairings(records: Records) -> bool:
    """Return whether people play several rounds with each opponent and never return to one."""
    run_starts = records[_mark_group_starts(records, *PAIRING_FIELDS)]
    is_unique = _mark_group_starts(_sort_records(run_starts, *PAIRING_FIELDS), *PAIRING_FIELDS)
    return bool(is_unique.all()) and len(records) >= 2 * len(run_starts)


def _remove_mirrored_records(records: Records, reader: RecordReader) -> Records:
    """Remove the second record of each round that is listed once from each side."""
    numbered = _sort_records(records, *PAIRING_FIELDS, "side", "round")
    if not reader.columns.round:  # number each side's rows within the pairing
        indices = np.arange(len(numbered))
        is_start = _mark_group_starts(numbered, *PAIRING_FIELDS, "side")
        numbered["round"] = indices - np.maximum.accumulate(indices * is_start)
    numbered = _sort_records(numbered, *PAIRING_FIELDS, "round", "side")
    is_mirrored = ~_mark_group_starts(numbered, *PAIRING_FIELDS, "round")
    is_mirrored &= _mark_group_starts(numbered, "side")
    is_mirrored[1:] &= (numbered["moves"][1:] == numbered["moves"][:-1]).all(axis=1)
    if reader.columns.round:
        return numbered[~is_mirrored]
    mirrored_count = is_mirrored.sum()
    if 2 * mirrored_count == len(records):
        return records.compress(records["side"] == 0)
    if mirrored_count >= max(MIN_MIRRORED_ROWS, MIN_MIRRORED_SHARE * len(records) / 2):
        raise InputError(
            f"{reader.location}: most rounds, but not all, are listed once from each side. Add a "
            "round column, or omit --both-sides."
        )
    return records


def _require_single_listing(records: Records, reader: RecordReader) -> None:
    """Raise InputError if each row has a mirror image, which would count every person twice."""

    def sort_side(side: int) -> NDArray[Any]:
        selected = records[records["side"] == side]
        table = np.column_stack([selected["round"], selected["moves"]])
        return table[np.lexsort(table.T)]

    decided_row_count = np.count_nonzero(np.diff(records["moves"])) // 2
    if decided_row_count >= MIN_MIRRORED_ROWS and np.array_equal(sort_side(0), sort_side(1)):
        raise InputError(
            f"{reader.location}: every round is listed once from each side, so --both-sides would "
            "count each person twice. Omit --both-sides."
        )
