"""Reads the roster of a class."""

import logging
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rpsarena.classroom.names import normalize_id, normalize_text, split_words
from rpsarena.classroom.summary_rows import is_summary_label, is_summary_row
from rpsarena.core import limits
from rpsarena.core.errors import InputError, format_list, normalize_name
from rpsarena.core.spreadsheets import NumberedRow, Sheet, open_sheets

log = logging.getLogger(__name__)

# Normalized headers.
FULL_NAME_HEADERS = (
    *("name", "fullname", "student", "studentname", "displayname", "vollstandigername"),
    *("nomcomplet", "nombrecompleto", "nomecompleto", "volledigenaam"),
)
FIRST_NAME_HEADERS = (
    *("firstname", "givenname", "first", "vorname", "prenom", "nombre", "nome", "voornaam"),
)
LAST_NAME_HEADERS = (
    *("lastname", "surname", "familyname", "last", "nachname", "nom", "nomdefamille"),
    *("apellido", "apellidos", "cognome", "sobrenome", "achternaam"),
)
LOGIN_HEADERS = ("identifier", "username")  # sufficient for a header without a name column
GROUP_HEADERS = ("group", "groups", "groupname", "team", "teamname")
ID_HEADER = re.compile(
    r"(^|user|student|sis|login|canvas|net)id|identifier|username|login|email|github"
)
EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
MOODLE_PARTICIPANT = re.compile(r"[^\W\d]\D{2,}(\d+)")  # "Participant 501", in any language
STAFF_ROLES = ("teacher", "instructor", "ta", "hta", "teachingassistant", "staff", "owner")
OVERRIDE_HEADERS = ("submission", "entry")
EMPTY_IDS = ("", "readonly")  # Canvas writes "(read only)" in its Points Possible row

CANVAS_ASSIGNMENT_HEADER = re.compile(r".*\(\d+\)", re.DOTALL)
CANVAS_POSTING_POLICY = re.compile(r"(Manual Posting|Muted).*", re.IGNORECASE)
CANVAS_TEST_LOGIN = re.compile(r"[0-9a-f]*")  # a hash


class ColumnNames(NamedTuple):
    """The teacher's `--name-column` and `--id-column`, normalized."""

    name: str = ""
    id: str = ""


@dataclass
class RosterRow:
    name: str
    has_name: bool  # if False, `name` is its login, id, email or line number
    columns: dict[str, str]
    ids: dict[str, str]  # non-empty cells, by normalized header

    @property
    def groups(self) -> list[str]:
        cells = (cell for key, cell in self.columns.items() if normalize_text(key) in GROUP_HEADERS)
        return list(filter(None, cells))

    def get_cell(self, normalized_header: str) -> str:
        cells = (
            cell for key, cell in self.columns.items() if normalize_text(key) == normalized_header
        )
        return next(cells, "")


def read_roster(path: Path, name_column: str = "", id_column: str = "") -> list[RosterRow]:
    """Return a row for each student, from every sheet that has a roster's header."""
    rows: list[RosterRow] = []
    column_names = ColumnNames(normalize_text(name_column), normalize_text(id_column))
    with open_sheets(path, limits.MAX_ROSTER_BYTES, partial(_score_header, column_names)) as sheets:
        header = sheets[0].header if sheets else []
        for flag, column in ("--name-column", name_column), ("--id-column", id_column):
            if column and normalize_text(column) not in map(normalize_text, header):
                raise InputError(
                    f"{path}: {flag}: no column '{column}' among {format_list(header, 20)}."
                )
        for sheet in sheets:
            if (
                sheet_rows := _read_sheet(sheet, path.suffix.lower() != ".xlsx", column_names)
            ) is not None:
                rows += _merge_rows(rows, sheet_rows)
            elif sheet is not sheets[0]:
                log.warning("%s: skipped, because it has no column of names.", sheet.location)
            else:
                raise InputError(
                    f"{path}: no header row found. Expected a column 'Name', 'Student', or 'First "
                    "name' and 'Last name'; use --name-column or --id-column."
                )
    if not rows:
        raise InputError(f"{path}: the roster has no student rows.")
    return rows


def collect_owner_keys(rows: list[RosterRow]) -> set[str]:
    """Return the normalized ids and group names of `rows`."""
    ids = (key for row in rows for cell in row.ids.values() for key in normalize_id(cell))
    return {*ids, *(normalize_text(group) for row in rows for group in row.groups)}


def _score_header(column_names: ColumnNames, row: list[str]) -> tuple[int, int, int]:
    """Score known headers before length, because a data row may have the cell "Student"."""
    named_count = len({*filter(None, column_names)}.intersection(map(normalize_text, row)))
    if name_columns := _find_name_columns(row):
        return named_count, len(name_columns) + sum(map(_is_id_header, row)), len(row)
    # In an unknown language, it is the first of the longest rows that have no email address.
    has_email = any(map(EMAIL.fullmatch, row))
    return named_count, 0, 0 if has_email else len(list(filter(None, row)))


def _find_name_columns(header: list[str], name_key: str = "") -> list[list[int]]:
    """Return the alternative lists of column indices that give a name, the preferred one first."""
    keys = list(map(normalize_text, header))
    if name_key and name_key in keys:
        return [[keys.index(name_key)]]
    first, last, full, login = (
        [index for index, key in enumerate(keys) if key in names][:1]
        for names in (FIRST_NAME_HEADERS, LAST_NAME_HEADERS, FULL_NAME_HEADERS, LOGIN_HEADERS)
    )
    return list(filter(None, [first and last and first + last, full, login]))


def _is_uniform(table: list[NumberedRow], index: int, pattern: re.Pattern[str]) -> bool:
    """Return whether the column `index` has cells, and all of them match `pattern`."""
    cells = [cell.strip() for _, row in table for cell in row[index : index + 1] if cell.strip()]
    return bool(cells) and all(map(pattern.fullmatch, cells))


def _is_id_header(header: str) -> bool:
    is_assignment = CANVAS_ASSIGNMENT_HEADER.fullmatch(header)
    return not is_assignment and bool(ID_HEADER.search(normalize_text(header)))


def _read_sheet(sheet: Sheet, is_csv: bool, column_names: ColumnNames) -> list[RosterRow] | None:
    """Return None if no column identifies a student."""
    header = [cell.strip() for cell in sheet.header]
    keys = list(map(normalize_text, header))
    table = list(sheet.rows)
    sample = [(line, row) for line, row in table if not any(map(is_summary_label, row))] or table
    # Emails and Moodle's participant numbers are recognized under a header in any language.
    email_columns = [index for index in range(len(header)) if _is_uniform(sample, index, EMAIL)]
    name_columns = _find_name_columns(header, column_names.name)
    first_column = next((i for i, key in enumerate(keys) if key not in OVERRIDE_HEADERS), 0)
    is_worksheet = (
        len(header) > first_column + 2
        and [first_column] not in name_columns[:1]
        and _is_uniform(sample, first_column, MOODLE_PARTICIPANT)
    )
    id_columns = [
        index
        for index, key in enumerate(keys)
        if (
            _is_id_header(header[index])
            or index in email_columns
            or (key and key == column_names.id)
        )
        and (key != column_names.name or not key)
    ]
    if is_worksheet and not name_columns and first_column + 1 not in id_columns:
        name_columns = [[first_column + 1]]
    if not (
        name_columns
        or email_columns
        or is_worksheet
        or (column_names.id and column_names.id in keys)
    ):
        return None
    # A row without a name is named by its login, or else its id, or else its email.
    id_columns.sort(key=lambda i: ("email" in keys[i], not re.search("login|username", keys[i])))
    name_columns = [group for group in name_columns if group[0] not in id_columns]
    is_canvas = "sisloginid" in keys
    rows = []
    summary_lines: list[int] = []
    for line_number, raw_cells in table:
        cells = [cell.strip() for cell in raw_cells]
        if is_csv and len(header) == 1:  # such a list has "Lee, Ann" without quotes
            cells = [", ".join(filter(None, cells))]
        cells += [""] * (len(header) - len(cells))
        if not normalize_text("".join(cells)) or _is_repeated_header(cells, keys):
            continue
        names = (" ".join(cells[index] for index in group).split() for group in name_columns)
        name = " ".join(next(filter(None, names), []))
        ids = {keys[i]: cells[i] for i in id_columns if normalize_text(cells[i]) not in EMPTY_IDS}
        is_points_row = normalize_text(name) == "pointspossible" and not ids
        is_policy_row = not (name or ids) and any(map(CANVAS_POSTING_POLICY.fullmatch, cells))
        if is_points_row and (id_columns or "student" in keys):
            is_canvas = True
            continue
        if is_policy_row or (is_canvas and _is_test_student(name, ids)):
            continue
        if is_summary_row(name, [*ids.values()], cells, line_number - 1 in summary_lines):
            summary_lines.append(line_number)
            continue
        columns = {key: cell for key, cell in zip(header, cells, strict=False) if key}
        display_name = name or next(iter(ids.values()), f"row {line_number}")
        if is_worksheet and (participant := MOODLE_PARTICIPANT.fullmatch(cells[first_column])):
            ids[keys[first_column]] = participant[0]
            ids["participant"] = f"participant{participant[1]}"
        row = RosterRow(normalize_name(display_name), bool(name), columns, ids)
        if normalize_text(row.get_cell("role")) not in STAFF_ROLES:
            rows.append(row)
    if summary_lines:
        lines = format_list([f"line {line}" for line in summary_lines])
        log.warning("%s: ignored as summary rows: %s.", sheet.location, lines)
    return rows


def _is_repeated_header(cells: list[str], keys: list[str]) -> bool:
    """Compare two columns only, because concatenated exports may differ in the later ones."""
    pairs = [(cell, key) for cell, key in zip(cells, keys, strict=False) if key]
    return all(normalize_text(cell) == key for cell, key in pairs[:2])


def _is_test_student(name: str, ids: dict[str, str]) -> bool:
    """Detect Canvas's test student, which has no SIS id, and a hash as its login."""
    return (
        normalize_text(name) in ("studenttest", "teststudent")
        and ids.keys() <= {"id", "sisloginid"}
        and bool(CANVAS_TEST_LOGIN.fullmatch(ids.get("sisloginid", "")))
    )


def _merge_rows(rows: list[RosterRow], sheet_rows: list[RosterRow]) -> list[RosterRow]:
    """Return the rows of a further sheet that are new students.

    If most of its students are already in `rows`, it is another view of the class, such as an
    attendance list, and only adds columns to theirs. Otherwise it is another section.
    """
    rows_by_name = defaultdict[tuple[str, ...], list[RosterRow]](list)
    for row in rows:
        rows_by_name[_sort_words(row.name)].append(row)
    matches = [
        [
            row
            for row in rows_by_name[_sort_words(new_row.name)]
            if all(row.ids.get(key, cell) == cell for key, cell in new_row.ids.items())
        ]
        for new_row in sheet_rows
    ]
    if 2 * sum(map(bool, matches)) <= len(sheet_rows):
        return sheet_rows
    for new_row, matching_rows in zip(sheet_rows, matches, strict=True):
        if len(matching_rows) == 1:
            (row,) = matching_rows
            row.columns |= {k: cell for k, cell in new_row.columns.items() if k not in row.columns}
            row.ids |= new_row.ids
    return [row for row, match in zip(sheet_rows, matches, strict=True) if not match]


def _sort_words(name: str) -> tuple[str, ...]:
    return tuple(sorted(split_words(name)))
