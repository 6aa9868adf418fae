"""Parse the rows of a sheet into an array with one record for each person and round."""

import logging
from collections.abc import Callable, Iterator
from itertools import chain, compress, islice
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.errors import InputError, format_list
from rpsarena.core.spreadsheets import NumberedRow, Row, Sheet
from rpsarena.human.recorded.cells import (
    INTEGER,
    MISSING_MOVE,
    make_key,
    parse_condition,
    parse_name,
    parse_round,
)
from rpsarena.human.recorded.columns import ColumnMapping, Indices, make_header_key
from rpsarena.human.recorded.header import HeaderDetector
from rpsarena.human.recorded.opponents import are_player_names, find_opponent_columns
from rpsarena.human.recorded.player_rows import (
    find_pairing_columns,
    join_player_rows,
    require_single_move_column,
)
from rpsarena.human.recorded.record_type import RECORD, Records
from rpsarena.human.recorded.response_times import ResponseTimeParser
from rpsarena.human.recorded.row_filter import make_value_key
from rpsarena.human.recorded.summary_rows import SummaryRowDetector

log = logging.getLogger(__name__)

BATCH_SIZE = 10_000
SAMPLE_SIZE = 50_000


class NameIndex:
    """Numbers distinct names, and keeps the first spelling of each."""

    def __init__(self) -> None:
        self.names = [""]  # index 0 is the value of an absent column
        self._indices = {"": 0}

    def add_name(self, name: str) -> int:
        index = self._indices.setdefault(make_key(name), len(self.names))
        if index == len(self.names):
            self.names.append(name)
        return index


class RecordReader:
    """Reads one sheet in batches, and each batch by column."""

    def __init__(self, sheet: Sheet, mapping: ColumnMapping, conditions: NameIndex) -> None:
        self.location = sheet.location
        self.mapping = mapping
        self.players = NameIndex()
        self.games = NameIndex()
        self.conditions = conditions
        self.sample: dict[int, Row] = {}  # the first data rows that match `where`, by line number
        self.where_values: dict[str, set[str]] = {}  # the cells that `where` tested, by header
        self.header, self._header_line, rows = HeaderDetector(mapping).split_sheet(sheet)
        self._sheet_name = sheet.name
        self._repeated_header_lines: list[int] = []
        header_location = self.location
        if self._header_line:
            header_location += f", line {self._header_line}"
        self.columns = mapping.resolve_columns(self.header, header_location)
        self.annotations = mapping.resolve_annotations(self.header, header_location)
        self.has_player_rows = not self.columns.opponent_move
        self.both_sides = mapping.both_sides and not self.has_player_rows
        time_header = "".join(self.header[index] for index in self.annotations.response_time)
        self._time_parser = ResponseTimeParser(time_header)
        self._pairings = NameIndex()
        self._pairing_columns: Indices = ()
        self._validate_preamble(sheet.preamble)
        self._batches = self._read_batches(rows)
        if self.both_sides or self.has_player_rows:
            batch = next(self._batches, {})
            self._batches = chain([batch], self._batches)
            # Exclude summary rows, whose cells are not names.
            self._find_opponents([row for row in batch.values() if self._is_round(row)])

    def _find_opponents(self, rows: list[Row]) -> None:
        opponent = find_opponent_columns(self.header, self.columns, rows)
        if self.has_player_rows:
            if not self.mapping.is_disabled("opponent_move"):
                parser = self.mapping.move_parser
                require_single_move_column(self.location, self.header, self.columns, parser, rows)
            self._pairing_columns = find_pairing_columns(self.header, self.columns, rows)
            if not are_player_names(self.columns, opponent, rows):
                return
        self.columns = self.columns._replace(opponent=opponent)

    def read_records(self) -> Records:
        detector = SummaryRowDetector(self.columns, self.mapping.move_parser)
        arrays = [np.zeros(0, RECORD)]
        summary_rows = []
        for batch in self._batches:
            self._remove_repeated_headers(batch)
            lines = list(batch)
            for index, label in sorted(detector.find_summary_rows([*batch.values()]).items()):
                summary_rows.append(f"'{label.strip()[:40]}' on line {lines[index]}")
                del batch[lines[index]]
            sides = (0, 1) if self.both_sides else (0,)
            arrays += (self._parse_batch(batch, side) for side in sides)
            if len(self.sample) < SAMPLE_SIZE:
                self.sample.update(compress(batch.items(), arrays[-1]["is_match"].tolist()))
        if summary_rows:
            log.warning(
                "%s: ignored as summary rows: %s.", self.location, format_list(summary_rows)
            )
        if cells := self._time_parser.invalid_cells:
            examples = format_list([f"'{cell[:40]}'" for cell in dict.fromkeys(cells)])
            log.warning("%s: these response times are not numbers: %s.", self.location, examples)
        records = np.concatenate(arrays)
        if self.has_player_rows:
            join_player_rows(records, self.location, bool(self.columns.opponent))
        return records

    def _is_round(self, row: Row) -> bool:
        """Return whether `row` has both moves, and a round number if the sheet has that column."""
        columns = self.columns
        return all(
            self.mapping.move_parser.is_move(row[index])
            for index in columns.move + columns.opponent_move
        ) and all(INTEGER.fullmatch(make_key(row[index])) for index in columns.round)

    def _validate_preamble(self, preamble: list[NumberedRow]) -> None:
        """Raise InputError for a data row above the header, which would be taken for a title."""
        for line, row in preamble:
            is_above_header = line < (self._header_line or 0)
            if is_above_header and len(row) == len(self.header) and self._is_round(row):
                raise InputError(
                    f"{self.location}, line {line}: a row of moves is above the header on line "
                    f"{self._header_line}. Move the header to the top."
                )

    def _read_batches(self, rows: Iterator[NumberedRow]) -> Iterator[dict[int, Row]]:
        """Yield the non-blank rows by line number, with as many cells as the header."""
        column_count = len(self.header)
        while batch := dict(islice(rows, BATCH_SIZE)):
            for line in [
                n for n, row in batch.items() if len(row) != column_count or not row[0].strip()
            ]:
                row = batch[line]
                if "".join(row[column_count:]).strip():
                    reference = "the header" if self._header_line else "the first rows"
                    raise InputError(
                        f"{self.location}, line {line}: it has more cells than {reference}."
                    )
                batch[line] = row[:column_count] + [""] * (column_count - len(row))
                if not make_key("".join(row)):
                    del batch[line]
            yield batch

    def _remove_repeated_headers(self, batch: dict[int, Row]) -> None:
        """Remove the copies of the header that concatenated files contain."""
        if not self._header_line:
            return
        keys = [make_header_key(cell) for cell in self.header]
        (move_index,) = self.columns.move
        # A numeric header may equal a data row in the used columns.
        is_numeric = self.mapping.move_parser.is_valid(keys[move_index])
        compared_indices = range(len(keys)) if is_numeric else [*chain(*self.columns)]
        cells = set(map(itemgetter(move_index), batch.values()))
        cells = {cell for cell in cells if make_header_key(cell) == keys[move_index]}
        if not cells:
            return
        for line in [line for line, row in batch.items() if row[move_index] in cells]:
            if all(
                make_header_key(batch[line][index]) == keys[index] for index in compared_indices
            ):
                self._repeated_header_lines.append(line)
                del batch[line]

    def _parse_batch(self, batch: dict[int, Row], side: int) -> Records:
        columns = self.columns
        records = np.zeros(len(batch), RECORD)
        records["side"] = side
        records["line"] = np.fromiter(batch, np.uint32)
        if columns.round:
            records["round"] = self._parse_cells(batch, columns.round, parse_round)
        else:
            records["round"] = records["line"]
            records["segment"] = np.searchsorted(self._repeated_header_lines, records["line"])
        records["moves"] = MISSING_MOVE
        move_columns = columns.move + columns.opponent_move
        for row_side, index in enumerate(move_columns):
            moves = self._parse_cells(batch, (index,), self.mapping.move_parser.parse_move)
            records["moves"][:, row_side ^ side] = moves
        if columns.opponent:
            fields = ("opponent", "player") if side else ("player", "opponent")
            records[fields[0]] = self._parse_players(batch, "player", columns.player)
            records[fields[1]] = self._parse_players(batch, "opponent", columns.opponent)
        else:
            move_header = self.header[move_columns[side]].strip()
            suffix = f" {move_header}" if self.both_sides else ""
            records["player"] = self._parse_players(batch, "player", columns.player, suffix)
        if columns.game:
            # If the opponent column is the game, the other side's game is the player column.
            swapped = dict(zip(columns.opponent, columns.player, strict=False)) if side else {}
            records["game"] = self._parse_cells(
                batch,
                tuple(swapped.get(index, index) for index in columns.game),
                lambda *cells: self.games.add_name(parse_name("game", *cells)),
            )
        if self._pairing_columns:
            records["pairing"] = self._parse_cells(
                batch,
                self._pairing_columns,
                lambda *cells: self._pairings.add_name(parse_condition(*cells)),
            )
        self._parse_annotations(batch, side, records)
        return records

    def _parse_annotations(self, batch: dict[int, Row], side: int, records: Records) -> None:
        annotations = self.annotations
        if annotations.condition:
            records["condition"] = self._parse_cells(
                batch,
                annotations.condition,
                lambda *cells: self.conditions.add_name(parse_condition(*cells)),
            )
        records["seconds"] = np.nan
        if annotations.response_time and side == 0:  # the time is that of the row's player
            parser = self._time_parser
            parser.infer_unit(map(itemgetter(*annotations.response_time), batch.values()))
            records["seconds"] = self._parse_cells(
                batch, annotations.response_time, parser.parse_seconds, np.float64
            )
        for index in annotations.is_test:
            records["is_test"] = self._match_cells(batch, index, {"1"})
        # In a row with both moves, is_bot may describe the opponent.
        for index in annotations.is_bot if self.has_player_rows else ():
            records["is_bot"] = self._match_cells(batch, index, {"1"})
        records["is_match"] = True
        for index, keys in annotations.where.items():
            records["is_match"] &= self._match_cells(batch, index, keys)
            values = self.where_values.setdefault(self.header[index], set())
            values.update(map(itemgetter(index), batch.values()))

    def _match_cells(self, batch: dict[int, Row], index: int, keys: set[str]) -> NDArray[np.bool_]:
        return self._parse_cells(batch, (index,), lambda cell: make_value_key(cell) in keys, bool)

    def _parse_players(
        self, batch: dict[int, Row], role: str, indices: Indices, suffix: str = ""
    ) -> NDArray[np.int64] | int:
        if not indices:
            return self.players.add_name(self._sheet_name + suffix)
        return self._parse_cells(
            batch, indices, lambda *cells: self.players.add_name(parse_name(role, *cells) + suffix)
        )

    def _parse_cells(
        self,
        batch: dict[int, Row],
        indices: Indices,
        parse: Callable[..., float],
        dtype: type = np.int64,
    ) -> NDArray[Any]:
        """Return `parse` of each row's cells at `indices`. It is called once per distinct value."""
        values = list(map(itemgetter(*indices), batch.values()))
        results: dict[Any, float] = dict.fromkeys(values, 0)
        for value in results:
            try:
                results[value] = parse(*value) if len(indices) > 1 else parse(value)
            except ValueError as error:
                line = list(batch)[values.index(value)]
                raise InputError(f"{self.location}, line {line}: {error}.") from None
        return np.fromiter(map(results.__getitem__, values), dtype, len(values))
