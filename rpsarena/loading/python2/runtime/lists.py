"""The built-ins that returned lists in Python 2."""

from __future__ import annotations

import builtins
from collections.abc import ItemsView, KeysView, ValuesView
from itertools import starmap, zip_longest
from typing import Any


def range(*bounds: int) -> list[int]:
    return [*builtins.range(*bounds)]


def zip(*iterables: Any) -> list[Any]:
    return [*builtins.zip(*iterables)]


def map(function: Any, *iterables: Any) -> list[Any]:
    if len(iterables) == 1:
        return [*(iterables[0] if function is None else builtins.map(function, iterables[0]))]
    rows = zip_longest(*iterables)
    return [*(rows if function is None else starmap(function, rows))]


def filter(function: Any, iterable: Any) -> Any:
    elements = builtins.filter(function, iterable)
    if isinstance(iterable, str):
        return "".join(elements)
    return tuple(elements) if isinstance(iterable, tuple) else list(elements)


def apply(function: Any, arguments: Any = (), keywords: Any = None) -> Any:
    return function(*arguments, **(keywords or {}))


def convert_view_to_list(result: Any) -> Any:
    """Return a dict view as a list, and the result of a script-defined `keys()` unchanged."""
    return list(result) if isinstance(result, (KeysView, ValuesView, ItemsView)) else result
