"""Sheets with a row for each player and round, where another row has the opponent's move."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.errors import InputError
from rpsarena.core.spreadsheets import Row
from rpsarena.human.recorded.cells import NUMBER, MoveParser, make_key
from rpsarena.human.recorded.column_kinds import ColumnKind, classify_column
from rpsarena.human.recorded.columns import PAIR_HEADERS, ColumnIndices, Indices, make_header_key
from rpsarena.human.recorded.record_type import Records

PAIRING_HEADERS = (*PAIR_HEADERS, "group", "room", "table")


def require_single_move_column(
    location: str, header: Row, columns: ColumnIndices, parser: MoveParser, rows: list[Row]
) -> None:
    """Raise InputError if an unused column may be the opponent's move under another header."""
    for index in columns.list_unused(len(header)):
        keys = [make_key(row[index]) for row in rows]
        moves = set(filter(parser.is_move, set(keys)))
        # A flag such as is_bot has only two of three numeric codes.
        has_moves = len(moves) == 3 or not all(map(NUMBER.fullmatch, moves))
        is_flag = make_header_key(header[index]).startswith("is_")
        is_valid = 10 * sum(map(parser.is_valid, keys)) >= 9 * len(keys)
        if has_moves and is_valid and not is_flag:
            raise InputError(
                f"{location}: no column 'opponent_move', but column '{header[index]}' has moves. "
                f"If they are the opponent's, use --opponent-column {index + 1}. If each player "
                "has a row of their own, use --opponent-column none."
            )


def find_pairing_columns(header: Row, columns: ColumnIndices, rows: list[Row]) -> Indices:
    """Return the columns that may separate the pairs that play in one round."""
    return tuple(
        index
        for index in sorted([*columns.player, *columns.list_unused(len(header))])
        if make_header_key(header[index]).removesuffix("_id") in PAIRING_HEADERS
        or classify_column(header[index], [make_key(row[index]) for row in rows])
        is ColumnKind.SESSION
    )


def join_player_rows(records: Records, location: str, has_opponent_names: bool) -> None:
    """Copy the opponent's move into each record. Without a second row, it stays missing."""
    keys = [records["game"], records["round"]]
    if has_opponent_names:
        players = records["player"], records["opponent"]
        keys += np.minimum(*players), np.maximum(*players)
    first, second = _find_equal_neighbours(keys)
    if np.isin(first, second).any():
        first, second = _find_equal_neighbours([*keys, records["pairing"]])
    if (is_third := np.isin(first, second)).any():
        record = records[second[is_third][0]]
        raise InputError(
            f"{location}, line {record['line']}: no column 'opponent_move', and round "
            f"{record['round']} has more than two rows. Select the opponent's move with "
            "--opponent-column, or the columns that identify a pair with --game-column."
        )
    if 4 * len(first) < len(records):
        raise InputError(
            f"{location}: no column 'opponent_move', and most rounds have no second row with the "
            "opponent's move. Select its column with --opponent-column."
        )
    for own, other in (first, second), (second, first):
        records["moves"][own, 1] = records["moves"][other, 0]
        # A bot's strategy may be only in the bot's row.
        conditions = records["condition"]
        conditions[own] = np.where(conditions[own], conditions[own], conditions[other])
    if (records["is_bot"][first] == records["is_bot"][second]).all():
        records["is_bot"] = False  # the column describes the game, and not the row's player


def _find_equal_neighbours(keys: Sequence[NDArray[Any]]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the indices of the records that have equal `keys` and are adjacent once sorted."""
    order = np.lexsort(keys[::-1])
    is_equal = np.all([np.diff(key[order]) == 0 for key in keys], axis=0)
    return order[:-1][is_equal], order[1:][is_equal]
