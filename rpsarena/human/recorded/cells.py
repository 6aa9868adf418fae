"""Parse the cells of a file of games: names, round numbers and moves."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from rpsarena.core.errors import InputError, format_list
from rpsarena.core.game import MOVE_LETTERS, MOVE_SPELLINGS

MISSING_MOVE = 3
MISSING_VALUES = ("", "-", "na", "n/a", "#n/a", "nan", "none", "null")
INTEGER = re.compile(r"(-?\d{1,18})([.,]0{1,2})?")
SCIENTIFIC = re.compile(r"\d(\.\d+)?[eE]\+0?\d")
NUMBER = re.compile(r"[-+]?[\d.,]*\d")
# Joiners and variation selectors affect how emoji and non-Latin scripts are displayed.
JOINER = re.compile(r"[\u200c\u200d\ufe00-\ufe0f]")
ZERO_WIDTH = re.compile(
    r"[\0\u00ad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff]"
    rf"|(?<![^\0-\u024f]){JOINER.pattern}+"
)


def normalize_text(cell: str) -> str:
    """Collapse white space, remove zero-width characters, apply NFC, and write 1.0 as 1."""
    if cell.isascii() and cell.isalnum():
        return cell
    text = unicodedata.normalize("NFC", " ".join(ZERO_WIDTH.sub("", cell).split()))
    text = text.removeprefix("'").lstrip()  # a spreadsheet's marker for a text cell
    if match := INTEGER.fullmatch(text):
        return match[1]
    if SCIENTIFIC.fullmatch(text) and float(text).is_integer():
        return str(int(float(text)))
    return text


@lru_cache(2**16)
def make_key(cell: str) -> str:
    """Return a key that is equal for all spellings of one value, in any letter case."""
    text = unicodedata.normalize("NFKC", normalize_text(JOINER.sub("", cell)))
    return unicodedata.normalize("NFKC", text.casefold())


def parse_name(role: str, *cells: str) -> str:
    """Join the cells that identify a player or a game."""
    parts = [normalize_text(cell) for cell in cells]
    if not all(parts):
        raise ValueError(f"the {role} is missing")
    # Keep ("a b", "c") distinct from ("a", "b c").
    return (" / " if any(" " in part for part in parts) else " ").join(parts)


def parse_condition(*cells: str) -> str:
    """Join the cells of a condition, or return "" if all are missing. "none" is a valid name."""
    parts = [
        "" if make_key(cell) in MISSING_VALUES and make_key(cell) != "none" else cell
        for cell in cells
    ]
    return " / ".join(map(normalize_text, parts)) if any(parts) else ""


def parse_round(cell: str) -> int:
    if INTEGER.fullmatch(text := normalize_text(cell)):
        return int(text)
    raise ValueError(f"the round '{cell[:40]}' is not an integer")


class MoveParser:
    """Parses move names, and either `codes` for rock, paper and scissors or R, P and S."""

    def __init__(self, codes: str | Sequence[object] | None = None) -> None:
        parts = codes.split(",") if isinstance(codes, str) else codes or ()
        self._codes = [make_key(str(code)) for code in parts]
        if codes is not None and (len(self._codes) != 3 or len({*self._codes} - {""}) != 3):
            raise InputError(
                "codes: expected three distinct values, for rock, paper and scissors, such as "
                f"0,1,2, got '{codes}'."
            )
        self._moves = dict.fromkeys(MISSING_VALUES, MISSING_MOVE)
        for spelling, letter in MOVE_SPELLINGS.items():
            if len(spelling) > 1 or not self._codes:
                self._moves[spelling] = MOVE_LETTERS.index(letter)
        self._moves |= {code: move for move, code in enumerate(self._codes)}

    def is_valid(self, cell: str) -> bool:
        """Return whether `cell` is a move or a missing value."""
        return make_key(cell) in self._moves

    def is_move(self, cell: str) -> bool:
        return self._moves.get(make_key(cell), MISSING_MOVE) != MISSING_MOVE

    def parse_move(self, cell: str) -> int:
        if (move := self._moves.get(make_key(cell))) is not None:
            return move
        if self._codes:
            advice = f"--codes lists only {format_list(self._codes)}; leave a missed round empty"
        else:
            advice = (
                "Expected R, P, S, a move's name, or an empty cell for a missed round. Give other "
                "codes for rock, paper and scissors with --codes, as in --codes 0,1,2"
            )
        raise ValueError(f"unknown move '{cell[:40]}'. {advice}")
