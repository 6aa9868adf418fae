"""Parse numbers, and keep the source text of those that may be meant as strings, such as 012."""

import re
from collections.abc import Callable
from typing import Any

INTEGER = re.compile(r"[-+]?\d[\d_]{0,100}", re.ASCII)
DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


class NumberLiteral:
    """A number in a non-canonical notation, such as 012 or 1.10. `str` returns that notation."""

    text: str

    def __repr__(self) -> str:
        return self.text


class _IntLiteral(NumberLiteral, int):
    pass


class _FloatLiteral(NumberLiteral, float):
    pass


def parse_number(text: str) -> int | float | None:
    """Parse `text` in base 10, or return None. `str` of the result equals `text`."""
    literal: _IntLiteral | _FloatLiteral
    if INTEGER.fullmatch(text):
        literal = _IntLiteral(text.replace("_", ""))
    elif DECIMAL.fullmatch(text):
        literal = _FloatLiteral(text)
    else:
        return None
    literal.text = text
    return literal.real if repr(literal.real) == text else literal


def stringify_number(value: Any) -> Any:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return str(value) if is_number else value


def unwrap_literal(value: Any) -> Any:
    """Convert a NumberLiteral to a built-in int or float."""
    return value.real if isinstance(value, _IntLiteral | _FloatLiteral) else value


def map_scalars(function: Callable[[Any], Any], value: Any) -> Any:
    """Apply `function` to each leaf of `value`, which may consist of nested lists and dicts."""
    if type(value) is list:
        return [map_scalars(function, item) for item in value]
    if type(value) is dict:
        return {key: map_scalars(function, item) for key, item in value.items()}
    return function(value)
