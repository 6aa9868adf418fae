"""grades.csv: the teacher's own export, with the grades filled in.

The rules are from Canvas's lib/gradebook_importer.rb, and from Moodle's
mod/assign/feedback/offline/importgradeslib.php and grade/import/csv/classes/load_data.php.
"""

import csv
import html
import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from rpsarena.classroom.grading.rubric import Rubric
from rpsarena.classroom.names import normalize_text
from rpsarena.classroom.roster import (
    CANVAS_ASSIGNMENT_HEADER,
    MOODLE_PARTICIPANT,
    OVERRIDE_HEADERS,
    RosterRow,
)
from rpsarena.core import limits
from rpsarena.core.errors import InputError, format_list, suggest_correction
from rpsarena.core.outputs import write_output
from rpsarena.core.spreadsheets import open_sheets
from rpsarena.storage.csv_files import escape_formula

log = logging.getLogger(__name__)

# Normalized headers, in Moodle's most used languages.
GRADE_HEADERS = (
    *("grade", "bewertung", "note", "calificacion", "cijfer", "valutazione", "nota", "ocena"),
    *("betyg", "arvosana", "karakter", "оценка", "成绩", "評点"),
)
COMMENT_HEADERS = ("feedbackcomments", "feedbackalskommentar")
# The delimiters let a later run replace its own comment, and keep the teacher's text around it.
GENERATED_COMMENT = re.compile(r"\[Contest: [^]]*\]")
# In the order that its importer requires.
CANVAS_ID_HEADERS = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
CANVAS_MAXIMA_LABEL = "Points Possible"
CANVAS_EXCUSED = "EX"
MOODLE_GRADE_HEADER = re.compile(r"(?:[^:]+: )?(.+) \((Real|Percentage|Letter|Feedback)\)")
PLAIN_CELL = re.compile(r"-?[\d.,]*")  # a number, or Moodle's "-" for an empty value


class GradeRow(NamedTuple):
    columns: dict[str, str]  # from the roster
    points: float | None  # None leaves the roster's cell as it is
    comment: str
    has_submitted: bool


@dataclass
class Gradebook:
    header: list[str]
    grade_column: str
    separator: str = ","
    comment_column: str | None = None
    maxima_row: dict[str, str] = field(default_factory=dict)  # Canvas's

    def write_grades(self, path: Path, grade_rows: Iterable[GradeRow]) -> None:
        rows = [*filter(None, [self.maxima_row]), *map(self._fill_row, grade_rows)]
        table = [self.header, *([row.get(key, "") for key in self.header] for row in rows)]
        with (
            write_output(path) as temporary_path,
            temporary_path.open("w", encoding="utf-8", newline="") as file,
        ):
            csv.writer(file, delimiter=self.separator, lineterminator="\n").writerows(
                map(self._escape_cell, self.header, row, strict=True) for row in table
            )

    def _escape_cell(self, column: str, cell: str) -> str:
        """Moodle would import an apostrophe as a change to the teacher's comment."""
        is_verbatim = column == self.comment_column or PLAIN_CELL.fullmatch(cell)
        return cell if is_verbatim else escape_formula(cell)

    def _fill_row(self, row: GradeRow) -> dict[str, str]:
        cells = dict(row.columns)
        is_excused = cells.get(self.grade_column, "").upper() == CANVAS_EXCUSED
        if row.points is not None and (row.has_submitted or not is_excused):
            cells[self.grade_column] = f"{row.points:.2f}".rstrip("0").rstrip(".")
        if self.comment_column:
            text = html.escape(row.comment, quote=False)  # Moodle shows HTML
            comment = f"[Contest: {text.replace('[', '(').replace(']', ')')}]"
            cell = cells.get(self.comment_column, "")
            cells[self.comment_column] = GENERATED_COMMENT.sub(lambda _: comment, cell) or comment
        return cells


def plan_gradebook(path: Path, roster: list[RosterRow], rubric: Rubric) -> Gradebook:
    """Choose the columns before any match is played, so that a mismatch is reported at once."""
    header = list(dict.fromkeys(key for row in roster for key in row.columns))
    separator, maxima = _read_layout(path, header)
    exported = [key for key in header if normalize_text(key) not in OVERRIDE_HEADERS]
    if _is_canvas_export(exported):
        gradebook = _plan_canvas(path, exported, maxima, rubric)
        return replace(gradebook, separator=";" if separator == ";" else ",")  # it reads no other
    if any(map(MOODLE_GRADE_HEADER.fullmatch, exported)):
        return replace(_plan_moodle_gradebook(path, exported, rubric), separator=separator)
    if (grade_column := _find_column(exported, GRADE_HEADERS)) and all(
        MOODLE_PARTICIPANT.fullmatch(row.columns.get(exported[0], "")) for row in roster
    ):
        # Its importer expects commas, whatever a spreadsheet has saved.
        return _plan_moodle_worksheet(path, roster, exported, grade_column, rubric)
    title = rubric.settings.assignment or "grade"
    column = _find_column(header, [normalize_text(title)])
    return Gradebook(header if column else [*header, title], column or title, separator)


def _is_canvas_export(header: list[str]) -> bool:
    return (
        {"ID", "Section"}.issubset(header)
        and ("Student" in header or "LastName" in header)
        and ("SIS Login ID" in header or any(map(CANVAS_ASSIGNMENT_HEADER.fullmatch, header)))
    )


def _read_layout(path: Path, header: list[str]) -> tuple[str, dict[str, str]]:
    """Return the roster's separator, and Canvas's row of maximum points by header."""

    def count_headers(row: list[str]) -> int:
        return len({cell.strip() for cell in row}.intersection(header))

    with open_sheets(path, limits.MAX_ROSTER_BYTES, count_headers) as (sheet, *_):
        keys = [cell.strip() for cell in sheet.header]
        label = normalize_text(CANVAS_MAXIMA_LABEL)
        rows = (cells for _, cells in sheet.rows if label in map(normalize_text, cells))
        separator = sheet.separator if len(keys) > 1 else ","
        return separator, dict(zip(keys, next(rows, []), strict=False))


def _find_column(header: list[str], normalized_names: Iterable[str]) -> str | None:
    columns = {normalize_text(key): key for key in reversed(header)}
    return next((columns[name] for name in normalized_names if name in columns), None)


def _select_assignment(path: Path, titles: dict[str, str], rubric: Rubric) -> str:
    """`titles` is by header. Return the assignment's header, which is new if `titles` lacks it."""
    assignment = rubric.settings.assignment
    matches = [
        header
        for header, title in titles.items()
        if not assignment or normalize_text(assignment) in map(normalize_text, (header, title))
    ]
    if assignment and len(matches) == 1:  # an export's only column may be another assignment
        return matches[0]
    if matches or not assignment:
        choices = f" Expected one of: {format_list(matches, 10)}." if matches else ""
        raise InputError(f"{rubric.path}: assignment: it must name one column of {path}.{choices}")
    if hint := suggest_correction(assignment, titles.values(), cutoff=0.7):
        raise InputError(
            f"{rubric.path}: assignment: {path} has no column '{assignment}'.{hint} "
            "If it is a new assignment, create it and export the gradebook again."
        )
    log.warning(
        "%s has no column '%s', so grades.csv adds it as a new assignment.", path, assignment
    )
    return assignment


def _plan_canvas(
    path: Path, header: list[str], maxima: dict[str, str], rubric: Rubric
) -> Gradebook:
    """Canvas takes any column after Section for an assignment, so only the graded one follows."""
    id_columns = [key for key in CANVAS_ID_HEADERS if key in header]
    titles = {
        key: key.rpartition("(")[0].strip()
        for key in header
        if CANVAS_ASSIGNMENT_HEADER.fullmatch(key)
    }
    column = _select_assignment(path, titles, rubric)
    max_points = rubric.settings.max_points
    maximum = maxima.get(column, "") if column in titles else f"{max_points:g}"
    if _parse_number(maximum) not in (None, max_points):
        log.warning(
            "The rubric has %g points, but %s has %s for %s.", max_points, path, maximum, column
        )
    maxima_row = {id_columns[0]: CANVAS_MAXIMA_LABEL, column: maximum} if maximum else {}
    return Gradebook([*id_columns, column], column, maxima_row=maxima_row)


def _plan_moodle_gradebook(path: Path, header: list[str], rubric: Rubric) -> Gradebook:
    matches = {key: match for key in header if (match := MOODLE_GRADE_HEADER.fullmatch(key))}
    titles = {
        key: match[1]
        for key, match in matches.items()
        if match[2] == "Real" and not match[1].endswith(" total")
    }
    column = _select_assignment(path, titles, rubric)
    identifying_columns = header[: header.index(next(iter(matches)))]
    return Gradebook([*identifying_columns, column], column)


def _plan_moodle_worksheet(
    path: Path, roster: list[RosterRow], header: list[str], grade_column: str, rubric: Rubric
) -> Gradebook:
    """A worksheet is for one assignment, so keep all columns. The maximum follows the grade."""
    for column in header[header.index(grade_column) + 1 :][:1]:
        maximum = _parse_number(roster[0].columns.get(column, ""))
        if maximum is not None and maximum < rubric.settings.max_points:
            raise InputError(
                f"{rubric.path}: its {rubric.settings.max_points:g} points exceed '{column}' of "
                f"{maximum:g} in {path}. Moodle would silently skip the grades above that."
            )
    comment_column = _find_column(header, COMMENT_HEADERS)
    return Gradebook(header, grade_column, comment_column=comment_column)


def _parse_number(cell: str) -> float | None:
    with suppress(ValueError):
        return float(cell.replace(",", "."))
    return None
