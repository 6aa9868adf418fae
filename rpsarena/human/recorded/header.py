"""Find the header row of a sheet of games, if it has one, and its first data row."""

import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from rpsarena.core.errors import InputError, format_list
from rpsarena.core.game import MOVE_NAMES
from rpsarena.core.spreadsheets import NumberedRow, Row, Sheet
from rpsarena.human.recorded.cells import MISSING_VALUES, NUMBER, make_key
from rpsarena.human.recorded.column_kinds import ColumnKind, classify_column
from rpsarena.human.recorded.columns import MOVE_ROLES, POSITION, ColumnMapping, make_header_key

LOOKAHEAD_ROWS = 100
GAME_TITLE = re.compile(r"rock\W+paper\W+scissors")


class SheetBody(NamedTuple):
    header: Row  # the positions "1", "2", ... if the sheet has no header row
    header_line: int | None
    rows: Iterator[NumberedRow]


class HeaderDetector:
    def __init__(self, mapping: ColumnMapping) -> None:
        self._mapping = mapping
        self._parser = mapping.move_parser

    def score_row(self, row: Row) -> tuple[bool, int, int]:
        """Score `row` for `open_sheets`, which takes the separator from the best row."""
        if self._mapping.has_move_positions and self.has_move_columns(row):
            return True, 0, 0
        return False, self._mapping.count_roles(row), min(3, len(row))

    def has_move_columns(self, row: Row) -> bool:
        """Return whether `row` has the moves' headers, or moves at their positions."""
        if self._mapping.has_move_positions:
            return self._matches_selectors(row) or self._has_moves(row)
        return self._has_columns(row, MOVE_ROLES)

    def has_player_row_columns(self, row: Row) -> bool:
        """Return whether `row` is the header of a sheet with a row for each player and round."""
        return self._has_columns(row, ("player", "round", "move"))

    def _has_columns(self, row: Row, roles: tuple[str, ...]) -> bool:
        present_roles = self._mapping.find_roles(row)
        selectors = self._mapping.selectors
        return all(
            role in present_roles or POSITION.fullmatch(selectors.get(role, [role])[0].strip())
            for role in roles
        )

    def split_sheet(self, sheet: Sheet) -> SheetBody:
        head = [*sheet.preamble, (sheet.header_line, sheet.header)]
        head += islice(sheet.rows, LOOKAHEAD_ROWS)
        head = [(line, row) for line, row in head if line == sheet.header_line or any(row)]
        rows = [row for _, row in head]
        if self._mapping.has_move_positions:
            start, has_header = self._find_start(rows)
            if has_header and self._is_ambiguous(rows[start]):
                raise InputError(
                    f"{sheet.location}, line {head[start][0]}: this row may be a header or a "
                    "round. Give the move columns the headers move and opponent_move."
                )
        else:
            start = [line for line, _ in head].index(sheet.header_line)
            self._require_header(sheet, rows[start], rows[start + 1 :])
            has_header = True
        body = chain(head[start + 1 if has_header else start :], sheet.rows)
        if has_header:
            return SheetBody(rows[start], head[start][0], body)
        column_count = max(map(len, rows[start:]))
        return SheetBody([str(index + 1) for index in range(column_count)], None, body)

    def _require_header(self, sheet: Sheet, row: Row, next_rows: list[Row]) -> None:
        """Raise InputError if `row` is data, although a move column is selected by its header."""
        if all(map(self._parser.is_valid, self._get_move_cells(row))):
            is_header = self._is_header(row, next_rows)  # for example, --move-column R
        else:
            has_columns = self.has_move_columns(row) or self.has_player_row_columns(row)
            is_header = has_columns or not self._is_data(row, next_rows)
        if not is_header:
            raise InputError(
                f"{sheet.location}: no header row found; line {sheet.header_line} has "
                f"{format_list([cell[:40] for cell in row])}. Give the columns' positions, "
                "from 1, as in --move-column 1 --opponent-column 2, and --codes if the moves are "
                "numbers."
            )

    def _find_start(self, rows: list[Row]) -> tuple[int, bool]:
        """Return the index of the first row below the titles, and whether it is a header."""
        for start, row in enumerate(rows):
            next_rows = rows[start + 1 :]
            if self.has_move_columns(row) and self._is_header(row, next_rows):
                return start, True
            if self._has_moves(row) and not _is_game_title(row, next_rows):
                break
        else:  # wrong positions or codes, which the caller reports on the first data row
            indices = range(len(rows))
            start = next((i for i in indices if self._is_data(rows[i], rows[i + 1 :])), 0)
        # The first rounds may have missing or misspelled moves.
        while start and self._is_data(rows[start - 1], rows[start:]):
            start -= 1
        cell_count = len("\0".join(rows[start]).rstrip("\0").split("\0"))
        candidates = [
            (role_count, index)
            for index, row in enumerate(rows[:start])
            if all(self._get_move_cells(row))
            and not _is_game_title(row, rows[start:])
            and (
                (role_count := self._mapping.count_roles(row))
                or (index == start - 1 and len(row) >= cell_count)
            )
        ]
        return (max(candidates)[1], True) if candidates else (start, False)

    def _get_move_cells(self, row: Row) -> list[str]:
        """Return the cell at each move selector's position, or else the header that it matches."""
        keys = [make_header_key(cell) for cell in row]
        by_selector = {key: key for key in keys}
        by_selector |= {str(index + 1): make_key(cell) for index, cell in enumerate(row)}
        return [
            by_selector.get(selector, "" if POSITION.fullmatch(selector) else selector)
            for selector in self._mapping.move_selectors
        ]

    def _matches_selectors(self, row: Row) -> bool:
        return {*self._mapping.move_selectors} <= {*map(make_header_key, row)}

    def _has_moves(self, row: Row) -> bool:
        cells = self._get_move_cells(row)
        return all(map(self._parser.is_valid, cells)) and any(map(self._parser.is_move, cells))

    def _is_header(self, row: Row, next_rows: list[Row]) -> bool:
        """Classify a row that could be data, such as 1,2. A header needs two kinds of evidence."""
        if row == ["", *map(str, range(len(row) - 1))] and next_rows and next_rows[0][0] == "0":
            return True  # pandas' default header and index
        if not any(map(self._parser.is_move, chain(*next_rows))):
            return False  # without the right codes, every data row would look like a header
        move_cells = self._get_move_cells(row)
        unique = {
            cell: values for cell, values in _list_columns(row, next_rows) if cell not in values
        }
        has_type_mismatch = any(
            values and all(_is_number(value) != _is_number(cell) for value in values)
            for cell, values in unique.items()
            if cell not in MISSING_VALUES and cell not in move_cells
        )
        has_label = has_type_mismatch or any(
            cell in unique and not self._parser.is_valid(cell) for cell in move_cells
        )
        has_role = self._mapping.count_roles([cell for cell in unique if cell not in move_cells])
        return self._matches_selectors(row) + has_label + bool(has_role) >= 2

    def _is_ambiguous(self, header: Row) -> bool:
        """Return whether `header` has moves and only unknown words, as in 1,2,timeout."""
        words = [cell for cell in header if cell and not _is_number(make_key(cell))]
        is_known = self._mapping.count_roles(words) or any(map(_is_known_header, words))
        return bool(words) and not is_known and self._has_moves(header)

    def _is_data(self, row: Row, next_rows: list[Row]) -> bool:
        """Return whether `row` has a move, or cells in the format of `next_rows`."""
        move, opponent_move = self._get_move_cells(row)
        if _is_game_title(row, next_rows):
            return False
        if self._parser.is_move(move) or self._parser.is_move(opponent_move):
            return len(row) >= min(map(len, next_rows), default=0)
        matches = [
            cell in MISSING_VALUES or _mask_digits(cell) in map(_mask_digits, values)
            for cell, values in _list_columns(row, next_rows)
            if cell
        ]
        if move and opponent_move:
            is_known = any(_is_known_header(cell) for cell in row if make_key(cell) == move)
            is_similar = 2 * sum(matches) >= len(matches) and not is_known
            return is_similar or move == opponent_move
        return 2 * sum(matches) > len(matches) and len(row) > 1


def _list_columns(row: Row, next_rows: list[Row]) -> list[tuple[str, set[str]]]:
    """Return the key of each cell of `row`, with the keys of the values below it."""
    next_rows = [
        other for other in next_rows if other != row
    ]  # concatenated files repeat the header
    return [
        (make_key(cell), set(map(make_key, values)).difference(MISSING_VALUES))
        for cell, *values in islice(zip_longest(row, *next_rows, fillvalue=""), len(row))
    ]


def _is_game_title(row: Row, next_rows: list[Row]) -> bool:
    """Return whether `row` is the title "Rock, Paper, Scissors" rather than three moves."""
    if not GAME_TITLE.match(" ".join(row).lower()):
        return False
    return len(row) < 3 or not any(
        make_key(other[2]) in MOVE_NAMES for other in next_rows if other[2:]
    )


def _is_known_header(cell: str) -> bool:
    return classify_column(cell, []) is not ColumnKind.UNKNOWN


def _is_number(key: str) -> bool:
    return bool(NUMBER.fullmatch(key))


def _mask_digits(key: str) -> str:
    return re.sub(r"\d", "0", key)
