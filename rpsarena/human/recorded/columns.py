"""Resolve the user's column selectors (headers or positions) to column indices."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rpsarena.core.errors import InputError, format_list
from rpsarena.core.model import normalize_key
from rpsarena.core.spreadsheets import Row
from rpsarena.human.defaults import ANNOTATION_FLAGS, COLUMN_FLAGS
from rpsarena.human.recorded.cells import MoveParser, make_key
from rpsarena.human.recorded.row_filter import Where, parse_where

type ColumnSelectors = Mapping[str, str | int | Sequence[str | int] | None]
type Indices = tuple[int, ...]

NO_COLUMN = "none"
POSITION = re.compile(r"\d{1,9}")
MOVE_ROLES = ("move", "opponent_move")
MULTI_COLUMN_ROLES = ("player", "game", "condition")
FLAGS = COLUMN_FLAGS | ANNOTATION_FLAGS | {"where": "--where"}
PAIR_HEADERS = ("pair", "dyad")
# For each role, groups of headers in descending priority.
DEFAULT_HEADERS: dict[str, list[tuple[str, ...]]] = {
    "player": [
        ("player",),
        ("player_id", "player_name", "subject", "subject_id", "participant", "participant_id"),
        PAIR_HEADERS,
    ],
    "round": [
        ("round",),
        (
            *("round_number", "round_no", "round_index"),
            *("trial", "trial_number", "trial_no", "turn", "period"),
        ),
    ],
    "move": [("move",), ("player_move",)],
    "opponent_move": [("opponent_move",)],
    "game": [("game",), ("game_id", "game_number")],
}
# For each annotation, its headers in descending priority.
ANNOTATION_HEADERS = {
    "condition": ("condition", "treatment"),
    "response_time": (
        "seconds",
        *(
            name + unit
            for name in ("response_time", "reaction_time", "rt", "player_rt")
            for unit in ("", "_s", "_ms", "_(s)", "_(ms)")
        ),
    ),
}


class ColumnIndices(NamedTuple):
    """The columns of each role in one sheet. A role that the sheet lacks has none."""

    player: Indices
    round: Indices
    move: Indices
    opponent_move: Indices
    game: Indices
    opponent: Indices = ()  # the opponent's name, if both sides are people

    def list_unused(self, column_count: int) -> list[int]:
        return sorted(set(range(column_count)).difference(*self))


class AnnotationIndices(NamedTuple):
    """The columns that describe a round. They may also have a role in ColumnIndices."""

    condition: Indices
    response_time: Indices
    is_test: Indices
    is_bot: Indices
    where: dict[int, set[str]]  # the keys of the accepted values, by column index


def make_header_key(cell: str) -> str:
    return normalize_key(make_key(cell))


class ColumnMapping:
    """The `columns`, `codes`, `both_sides` and `where` arguments, validated."""

    def __init__(
        self,
        columns: ColumnSelectors | None = None,
        codes: str | Sequence[object] | None = None,
        both_sides: bool = False,
        where: Where | None = None,
        *,
        read_annotations: bool = False,
    ) -> None:
        self.where = parse_where(where)
        self.read_annotations = read_annotations
        roles = [*COLUMN_FLAGS, *(ANNOTATION_FLAGS if read_annotations else ())]
        self.move_parser = MoveParser(codes)
        self.both_sides = bool(both_sides)
        self.selectors: dict[str, list[str]] = {}
        for role, value in (columns or {}).items():
            if role not in roles:
                raise InputError(
                    f"columns: expected {format_list(roles, len(roles))}, got '{role}'."
                )
            items = value if isinstance(value, list | tuple) else [value]
            if len(items) > 1 and role not in MULTI_COLUMN_ROLES:
                raise InputError(f"columns: '{role}' takes one column, got {len(items)}.")
            if selectors := [str(item) for item in items if item not in (None, "")]:
                self.selectors[role] = selectors
        self.move_selectors = [
            make_header_key(self.selectors.get(role, [role])[0]) for role in MOVE_ROLES
        ]
        self.has_move_positions = all(map(POSITION.fullmatch, self.move_selectors))
        self._role_headers = {role: {*self._list_headers(role)} for role in COLUMN_FLAGS}

    def _list_headers(self, role: str) -> Iterator[str]:
        """Yield the non-numeric header keys that may identify `role`."""
        for group in DEFAULT_HEADERS[role]:
            if role not in self.selectors or POSITION.fullmatch(self.selectors[role][0]):
                yield from group
        for selector in self.selectors.get(role, ()):
            for key in map(make_header_key, [selector, *selector.split(",")]):
                if key not in ("", NO_COLUMN) and not POSITION.fullmatch(key):
                    yield key

    def find_roles(self, row: Row) -> set[str]:
        """Return the roles whose header is in `row`."""
        keys = set(map(make_header_key, row))
        return {role for role, headers in self._role_headers.items() if keys & headers}

    def count_roles(self, row: Row) -> int:
        return len(self.find_roles(row))

    def is_disabled(self, role: str) -> bool:
        return [*map(make_header_key, self.selectors.get(role, ()))] == [NO_COLUMN]

    def resolve_columns(self, header: Row, location: str) -> ColumnIndices:
        """Resolve the selectors, then look for the other roles among the remaining columns."""
        keys = [make_header_key(cell) for cell in header]
        resolved = {
            role: self._resolve_selectors(role, header, location)
            for role in self.selectors
            if role in COLUMN_FLAGS
        }
        selected = set[int]().union(*resolved.values())
        remaining_keys = ["" if index in selected else key for index, key in enumerate(keys)]
        for role, groups in DEFAULT_HEADERS.items():
            if role not in resolved:
                matches = (_match_headers(group, remaining_keys) for group in groups)
                resolved[role] = next(filter(None, matches), ())
                if resolved[role] or role == "move":
                    _require_one_match(resolved[role], role, header, role, location)
        # Only a sheet with a row for each player and round may lack the opponent's move.
        if not (resolved["player"] and resolved["round"]):
            role = "opponent_move"
            if self.is_disabled(role) and not resolved[role]:
                raise InputError(
                    f"{location}: --opponent-column none requires a player and a round column. "
                    "Select them with --player-column and --round-column."
                )
            _require_one_match(resolved[role], role, header, role, location)
        columns = ColumnIndices(**resolved)
        # The game may share a column with the player, as in session,subject and session.
        indices = [*{*columns.player, *columns.game}, *columns.round]
        indices += columns.move + columns.opponent_move
        if duplicates := [index for index in indices if indices.count(index) > 1]:
            flags = [COLUMN_FLAGS[role] for role in resolved if duplicates[0] in resolved[role]]
            raise InputError(
                f"{location}: {' and '.join(flags)} both select column '{header[duplicates[0]]}'."
            )
        return columns

    def resolve_annotations(self, header: Row, location: str) -> AnnotationIndices:
        keys = [make_header_key(cell) for cell in header]
        resolved: dict[str, Indices] = {}
        for role, names in ANNOTATION_HEADERS.items():
            if role in self.selectors:
                resolved[role] = self._resolve_selectors(role, header, location)
            else:
                matches = tuple(keys.index(name) for name in names if name in keys)
                resolved[role] = matches[:1] if self.read_annotations else ()
        where: dict[int, set[str]] = {}
        for selector, values in self.where.items():
            index = _find_column(selector, header, "where", location)
            where[index] = where.get(index, set()) | values
        # `where` overrides the default exclusion by these flags.
        for name in "is_test", "is_bot":
            resolved[name] = tuple(i for i in _match_headers([name], keys)[:1] if i not in where)
        return AnnotationIndices(**resolved, where=where)

    def _resolve_selectors(self, role: str, header: Row, location: str) -> Indices:
        keys = [make_header_key(cell) for cell in header]
        selectors = self.selectors[role]
        if self.is_disabled(role) and role != "move" and NO_COLUMN not in keys:
            return ()
        if role in MULTI_COLUMN_ROLES:
            selectors = [part for text in selectors for part in _split_selector(text, keys)]
        return tuple(_find_column(text, header, role, location) for text in selectors)


def _split_selector(selector: str, keys: list[str]) -> Iterator[str]:
    """Split `selector` at each comma that is not part of one of the header `keys`."""
    parts = selector.split(",")
    while parts:
        ends = range(len(parts), 1, -1)
        end = next((end for end in ends if make_header_key(",".join(parts[:end])) in keys), 1)
        yield ",".join(parts[:end])
        del parts[:end]


def _match_headers(expected: Sequence[str], keys: list[str]) -> Indices:
    return tuple(index for index, key in enumerate(keys) if key and key in expected)


def _find_column(selector: str, header: Row, role: str, location: str) -> int:
    """Return the index of the header that equals `selector`, or else of that position."""
    key = make_header_key(selector)
    matches = _match_headers([key], [*map(make_header_key, header)])
    if not matches and POSITION.fullmatch(key) and 1 <= int(key) <= len(header):
        return int(key) - 1
    _require_one_match(matches, selector, header, role, location)
    return matches[0]


def _require_one_match(
    matches: Indices, selector: str, header: Row, role: str, location: str
) -> None:
    advice = f"Use {FLAGS[role]} with a header, or a position from 1 to {len(header)}."
    if not matches:
        headers = format_list([cell[:40] for cell in header], 12)
        raise InputError(f"{location}: no column '{selector}' among {headers}. {advice}")
    if len(matches) > 1:
        headers = " and ".join(f"'{header[index]}'" for index in matches[:2])
        raise InputError(f"{location}: two columns, {headers}, may be the {role}. {advice}")
