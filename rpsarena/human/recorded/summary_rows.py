"""Detect summary rows, such as totals and means, among the rows of a sheet of games."""

import re
from collections import defaultdict
from itertools import chain, pairwise
from operator import itemgetter

from rpsarena.core.spreadsheets import Row
from rpsarena.human.recorded.cells import INTEGER, NUMBER, MoveParser, make_key
from rpsarena.human.recorded.columns import ColumnIndices

STATISTICS = (
    *("total", "sum", "summary", "mean", "average", "avg", "median", "count", "overall"),
    *("std", "stdev", "gesamt", "summe", "mittelwert", "moyenne", "promedio"),
)
# These are common as names or values, so they are labels only beside another label.
AMBIGUOUS_LABELS = ("min", "max", "all", "sd")
STATISTIC = rf"(grand|sub)?({'|'.join(STATISTICS)})s?"
LABEL = re.compile(rf"\W*{STATISTIC}(\W.*)?|.*\W{STATISTIC}\W*|{'|'.join(AMBIGUOUS_LABELS)}")


class SummaryRowDetector:
    """A label such as "Sum" may also be a name, so all rows that share it are classified as one."""

    def __init__(self, columns: ColumnIndices, parser: MoveParser) -> None:
        self._columns = columns
        self._parser = parser
        self._data_values: set[tuple[int, str]] = set()  # (column index, key) that is not a label

    def find_summary_rows(self, rows: list[Row]) -> dict[int, str]:
        """Return the label of each summary row in the batch `rows`, by row index."""
        groups = self._group_by_label(rows)
        if not groups:
            return {}
        in_game = self._find_rows_in_games(rows, set[int]().union(*groups.values()))
        opponents = {make_key(row[column]) for column in self._columns.opponent for row in rows}
        labels: dict[int, str] = {}
        for column, key in sorted(groups, key=lambda group: group[1] in AMBIGUOUS_LABELS):
            indices = groups[column, key]
            group = [rows[index] for index in indices]
            is_contiguous = 2 * sum(b == a + 1 for a, b in pairwise(indices)) >= len(indices)
            # Subtotals may also lie within a game, or have a row for each round.
            is_part_of_game = "total" not in key and (
                not in_game.isdisjoint(indices) or (len(group) > 1 and self._starts_game(group))
            )
            if self._has_valid_rounds(group) and (
                is_contiguous
                or is_part_of_game
                or self._has_played_move(group, column)
                or key in opponents
                or (key in AMBIGUOUS_LABELS and not labels)
            ):
                self._data_values.add((column, key))
            else:
                labels |= {index: rows[index][column] for index in indices}
        return labels

    def _group_by_label(self, rows: list[Row]) -> dict[tuple[int, str], list[int]]:
        groups = defaultdict(list)
        for column in range(len(rows[0]) if rows else 0):
            cells = set(map(itemgetter(column), rows))
            text = "\n".join(cells).lower()
            if not any(word in text for word in STATISTICS + AMBIGUOUS_LABELS):  # a fast filter
                continue
            keys = {cell: key for cell in cells if LABEL.fullmatch(key := make_key(cell))}
            if not keys:
                continue
            for index, row in enumerate(rows):
                if row[column] in keys and (column, keys[row[column]]) not in self._data_values:
                    groups[column, keys[row[column]]].append(index)
        return groups

    def _find_rows_in_games(self, rows: list[Row], labelled: set[int]) -> set[int]:
        """Return the `labelled` indices that lie within a game, or extend one by a round."""
        key_columns = self._columns.player + self._columns.game
        games = [tuple(row[column] for column in key_columns) for row in rows]
        last_indices = {game: index for index, game in enumerate(games) if index not in labelled}
        rounds = {
            (game, self._get_round(rows[index]))
            for index, game in enumerate(games)
            if index not in labelled
        }
        in_game = set()
        end = 0
        for index, game in enumerate(games):
            if index not in labelled:
                end = max(end, last_indices[game])
            elif index < end or (
                (number := self._get_round(rows[index])) is not None
                and (game, number) not in rounds
                and ((game, number - 1) in rounds or (game, number + 1) in rounds)
            ):
                in_game.add(index)
        return in_game

    def _get_move_cells(self, row: Row) -> list[str]:
        return [row[column] for column in self._columns.move + self._columns.opponent_move]

    def _get_round(self, row: Row) -> int | None:
        for column in self._columns.round:
            if match := INTEGER.fullmatch(make_key(row[column])):
                return int(match[1])
        return None

    def _starts_game(self, group: list[Row]) -> bool:
        rounds = set(map(self._get_round, group))
        return len(rounds) == len(group) and not rounds.isdisjoint((0, 1))

    def _has_valid_rounds(self, group: list[Row]) -> bool:
        """Return whether `group` has moves, and most of its rows parse."""
        numbered = [
            row for row in group if not self._columns.round or self._get_round(row) is not None
        ]
        move_cells = map(self._get_move_cells, numbered)
        valid = [cells for cells in move_cells if all(map(self._parser.is_valid, cells))]
        if 2 * len(valid) > len(group):
            return any(map(self._parser.is_move, chain(*valid)))
        return self._has_text_move(numbered)  # so that a misspelled move raises an error

    def _has_text_move(self, group: list[Row]) -> bool:
        """Unlike a numeric code, a letter or word cannot be a sum or a mean."""
        keys = map(make_key, chain.from_iterable(map(self._get_move_cells, group)))
        return any(self._parser.is_move(key) and not NUMBER.fullmatch(key) for key in keys)

    def _has_played_move(self, group: list[Row], column: int) -> bool:
        """Return whether `group` has a text move. A player's rounds must also start at 0 or 1."""
        is_numbered_player = column in self._columns.player and self._columns.round
        return self._has_text_move(group) and (not is_numbered_player or self._starts_game(group))
