"""Python 2's ordering of mixed types: None, then numbers, then other values by type name."""

from __future__ import annotations

import builtins
import operator
from contextlib import suppress
from functools import cmp_to_key
from typing import Any, Callable


def cmp(left: Any, right: Any) -> int:
    try:
        return 0 if left == right else -1 if left < right else 1
    except TypeError:
        pass
    for sequence_type in list, tuple:
        if isinstance(left, sequence_type) and isinstance(right, sequence_type):
            return next(filter(None, map(cmp, left, right)), 0) or cmp(len(left), len(right))
    if isinstance(left, dict) and isinstance(right, dict):
        return cmp(len(left), len(right)) or cmp(sorted(left.items()), sorted(right.items()))
    # Python 2 broke ties by address. Returning 0 instead is deterministic.
    return cmp(_get_type_rank(left), _get_type_rank(right))


def _get_type_rank(value: Any) -> tuple[int, str]:
    if value is None:
        return 0, ""
    return (1, "") if hasattr(value, "__float__") else (2, type(value).__name__.lower())


Comparable = cmp_to_key(cmp)


def _wrap_comparison(compare: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def compare_values(left: Any, right: Any) -> Any:
        try:
            return compare(left, right)
        except TypeError:
            return compare(cmp(left, right), 0)

    return compare_values


lt, le, gt, ge = map(_wrap_comparison, (operator.lt, operator.le, operator.gt, operator.ge))


def is_identical(left: Any, right: Any) -> bool:
    """Emulate `is`. Python 2 interned one-character strings, and scripts compare moves with it."""
    return left is right or (type(left) is str and left == right and len(left) < 2)


def _compose_key(key: Any, wrapper: Any = Comparable) -> Any:
    return wrapper if key is None else lambda value: wrapper(key(value))


def _wrap_extremum(builtin: Any) -> Any:
    """Wrap the built-in `max` or `min` so that it accepts mixed types."""

    def find_extremum(*values: Any, key: Any = None) -> Any:
        if len(values) == 1:
            values = values[0] if type(values[0]) is list else tuple(values[0])  # type: ignore[assignment]
        if key is not None:
            keys = [*map(key, values)]  # evaluated once: `key` may draw a random number
            try:
                return values[keys.index(builtin(keys))]
            except TypeError:
                return values[keys.index(builtin(keys, key=Comparable))]
        try:
            return builtin(values)
        except TypeError:
            return builtin(values, key=Comparable)

    return find_extremum


max, min = _wrap_extremum(builtins.max), _wrap_extremum(builtins.min)


def sorted(iterable: Any, cmp: Any = None, key: Any = None, reverse: Any = False) -> list[Any]:
    if cmp is not None:
        return builtins.sorted(iterable, key=_compose_key(key, cmp_to_key(cmp)), reverse=reverse)
    values = list(iterable)
    if key is None:
        with suppress(TypeError):
            return builtins.sorted(values, reverse=reverse)
    keys = values if key is None else list(map(key, values))
    try:
        indices = builtins.sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)
    except TypeError:
        comparable_key = _compose_key(keys.__getitem__)
        indices = builtins.sorted(range(len(keys)), key=comparable_key, reverse=reverse)
    return list(map(values.__getitem__, indices))


def sort(receiver: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if getattr(type(receiver), "sort", None) is not list.sort:
        return receiver.sort(*arguments, **keywords)
    receiver[:] = sorted(receiver, *arguments, **keywords)
    return None
