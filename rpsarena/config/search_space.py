"""The values that `tune` may give each parameter."""

import math
import re
from dataclasses import dataclass
from typing import Any

from rpsarena.config.document import ConfigLocation
from rpsarena.core.numbers import parse_number

RANGE_SYNTAX = "LOW..HIGH or LOW..HIGH:log, as in 1..8 or 0.5..0.99"
RANGE_PATTERN = re.compile(r"(?P<low>[^:]*?)\s*\.\.\s*(?P<high>[^:]*?)\s*(?::\s*(?P<scale>.*))?")
RANGE_LIKE_PATTERN = re.compile(r"[-+]?\.?\d.*\.\..*|\.\.\s*[-+]?\d.*")  # not a path, like ../a
MAX_BOUND = 2**53  # larger integers are not exact as floats
SIGNIFICANT_DIGITS = 4


@dataclass(frozen=True)
class NumericRange:
    """Both bounds are included."""

    low: float
    high: float
    is_integer: bool
    is_logarithmic: bool = False

    def round_value(self, value: float) -> float:
        """Drop the digits that are insignificant relative to the range."""
        if self.is_integer:
            return round(value)
        scale = min(self.high - self.low, value if self.is_logarithmic else math.inf)
        digit_count = SIGNIFICANT_DIGITS - math.ceil(math.log10(scale))
        return min(max(round(value, digit_count), self.low), self.high)

    def normalize_value(self, value: float) -> float:
        """Map `low` to 0 and `high` to 1."""
        if self.is_logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def denormalize_value(self, fraction: float) -> float:
        """Invert `normalize_value`, and round the result."""
        if self.is_logarithmic:
            return self.round_value(self.low * (self.high / self.low) ** fraction)
        return self.round_value(self.low + fraction * (self.high - self.low))


@dataclass(frozen=True)
class Choices:
    values: list[Any]


type Domain = NumericRange | Choices
type SearchSpace = dict[str, Domain]


def is_range(text: str) -> bool:
    """Return whether `text` is meant as a range, though it may be malformed."""
    return bool(RANGE_LIKE_PATTERN.fullmatch(text.strip()))


def parse_range(text: str, location: ConfigLocation) -> NumericRange:
    match = RANGE_PATTERN.fullmatch(text.strip().lower())
    numbers = map(parse_number, match.group("low", "high") if match else ())
    bounds = [number for number in numbers if number is not None]
    if not match or len(bounds) != 2 or match["scale"] not in (None, "log") or "..." in text:
        raise location.create_error(f"expected {RANGE_SYNTAX}, got '{text}'.")
    is_integer = all(isinstance(bound, int) for bound in bounds)
    low, high = (int(bound) if is_integer else float(bound) for bound in bounds)
    if not low < high:
        raise location.create_error(f"LOW must be less than HIGH, got '{text}'.")
    if max(-low, high) > MAX_BOUND:
        raise location.create_error(f"the bounds must be within ±{MAX_BOUND:.0e}, got '{text}'.")
    if match["scale"] and low <= 0:
        raise location.create_error(f"a logarithmic range needs LOW above 0, got '{text}'.")
    return NumericRange(low, high, is_integer, is_logarithmic=bool(match["scale"]))
