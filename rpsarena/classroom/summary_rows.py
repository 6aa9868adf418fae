"""Detects a roster's summary rows, such as "Total" or "Class average"."""

import re

from rpsarena.classroom.names import normalize_text

# Normalized words. A label of the first set is not a name, wherever it occurs in the cell.
SUMMARY_WORDS = {
    *("total", "totals", "subtotal", "summary", "overall", "average", "averages", "avg", "median"),
    *("minimum", "maximum", "stdev", "stddev", "deviation", "students", "gesamt", "summe"),
    *("anzahl", "mittelwert", "durchschnitt", "moyenne", "promedio", "totale", "totaal"),
}
AMBIGUOUS_WORDS = {"sum", "mean", "count", "std", "dev"}
FIRST_NAME_WORDS = {"min", "max"}
QUALIFIERS = {"class", "section", "course", "group", "student", "score", "grade", "points", "of"}
NUMBER = re.compile(r"[-+]?[\d.,]*\d ?%?")


def _split_label(cell: str) -> set[str]:
    words = map(normalize_text, re.split(r"[\s:()]+", cell))
    return {word for word in words if word and not word.isdigit()} - QUALIFIERS


def is_summary_label(cell: str) -> bool:
    """Return whether `cell` may be a summary row's label. It may also be a name such as Max."""
    words = _split_label(cell)
    return bool(words & SUMMARY_WORDS or (words and words <= AMBIGUOUS_WORDS | FIRST_NAME_WORDS))


def is_summary_row(name: str, ids: list[str], cells: list[str], follows_summary: bool) -> bool:
    """`follows_summary` is whether the previous row is a summary row."""
    values = [cell for cell in cells if normalize_text(cell)]
    has_name = bool(name) and not NUMBER.fullmatch(name)
    label = name if has_name else values[0]
    words = _split_label(label)
    if words & SUMMARY_WORDS:  # an id column may contain the label, or a count
        return all(cell == label or NUMBER.fullmatch(cell) for cell in ids)
    if ids:
        return False
    if not name and all(map(NUMBER.fullmatch, values)):
        return True
    if words and words <= FIRST_NAME_WORDS:
        return follows_summary and any(map(NUMBER.fullmatch, values))
    return bool(words) and words <= AMBIGUOUS_WORDS
