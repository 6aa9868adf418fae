"""Python 2's division, rounding and summation."""

from __future__ import annotations

import builtins
import math
import sys
from typing import Any


def divide_operands(dividend: Any, divisor: Any) -> Any:
    if type(dividend) is not float and isinstance(divisor, int) and isinstance(dividend, int):
        return dividend // divisor
    return dividend / divisor


class Divisor:
    """`x[f()] /= Divisor(y)` performs Python 2's classic division and calls `f` only once."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __rtruediv__(self, dividend: Any) -> Any:
        return divide_operands(dividend, self.value)


def round(number: Any, ndigits: int = 0) -> float:
    """Round `number` to a float, with ties away from zero."""
    value = float(number)
    if ndigits == 0 and value % 1 != 0.5:
        return builtins.round(value, 0)
    if ndigits >= 0:
        is_tie = value * 2.0 ** (ndigits + 1) % 2 == 1
    else:
        is_tie = value % 10**-ndigits * 2 == 10**-ndigits
    if is_tie:
        value += math.copysign(0.25 * 10.0**-ndigits, value)
    return builtins.round(value, ndigits)


def _compute_uncompensated_sum(values: Any, start: Any = 0) -> Any:
    # A `start` of False disables the built-in's compensated summation.
    if type(start) in (int, float):
        values = [start, *values]
        start = False
    return builtins.sum(values, start)


# Since Python 3.12, float sums are more accurate, which changes how scripts break ties.
sum = _compute_uncompensated_sum if sys.version_info >= (3, 12) else builtins.sum
