"""Parse a column of response times, in seconds or milliseconds, to seconds."""

import math
import re
import statistics
from collections.abc import Iterable

from rpsarena.human.recorded.cells import MISSING_VALUES, make_key

TIME = re.compile(r"(?P<number>-?\d*[.,]?\d+(e[-+]?\d\d?)?) ?(?P<unit>m?s)?")
# A decimal comma in seconds, and a thousands separator in milliseconds, give the same time.
COMMA_TIME = re.compile(r"\d{1,2},\d{3}( ?m?s)?")
MILLISECONDS_HEADER = re.compile(r"(?<![a-z])(ms|msecs?|milliseconds)(?![a-z])")
SECONDS_HEADER = re.compile(r"(?<![a-z])(s|secs?|seconds)(?![a-z])")
UNITS_PER_SECOND = {"s": 1, "ms": 1000}
# People's typical response takes more than this many milliseconds, and fewer seconds.
MAX_MEDIAN_SECONDS = 50


class ResponseTimeParser:
    def __init__(self, header: str) -> None:
        self.invalid_cells: list[str] = []
        self._unit = None
        if MILLISECONDS_HEADER.search(header.lower()):
            self._unit = "ms"
        elif SECONDS_HEADER.search(header.lower()):
            self._unit = "s"

    def infer_unit(self, cells: Iterable[str]) -> None:
        """Take the unit from the magnitude of `cells`, unless it is already known."""
        if not self._unit:
            keys = (key for key in map(make_key, cells) if not COMMA_TIME.fullmatch(key))
            matches = filter(None, map(TIME.fullmatch, keys))
            numbers = [_parse_number(match) for match in matches if not match["unit"]]
            if numbers := [number for number in numbers if number > 0]:
                self._unit = "ms" if statistics.median(numbers) > MAX_MEDIAN_SECONDS else "s"

    def parse_seconds(self, cell: str) -> float:
        """Return NaN for a missing time. Zero and negative times are codes for one."""
        key = make_key(cell)
        if not (match := TIME.fullmatch(key)):
            if key not in MISSING_VALUES:
                self.invalid_cells.append(cell)
            return math.nan
        unit = "s" if COMMA_TIME.fullmatch(key) else match["unit"] or self._unit or "s"
        number = _parse_number(match)
        return number / UNITS_PER_SECOND[unit] if 0 < number < math.inf else math.nan


def _parse_number(match: re.Match[str]) -> float:
    return float(match["number"].replace(",", "."))
