"""Rows of the standings with an additional field for each swept parameter."""

from collections import namedtuple
from functools import cache
from typing import Any


def extend_row(row_class: type, names: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    """Return `values` as a `row_class`, a named tuple, that also has the fields `names`."""
    return _create_row_class(row_class, names)(*values)


@cache
def _create_row_class(row_class: Any, names: tuple[str, ...]) -> type:
    # A parameter's name need not be a valid field name, as with `lambda` or `_DECAY`.
    fields: tuple[str, ...] = (*row_class._fields, *names)
    tuple_class: Any = namedtuple(row_class.__name__, fields, rename=True)  # type: ignore[misc]
    attribute_names: tuple[str, ...] = tuple_class._fields
    members = {
        name: getattr(tuple_class, field)
        for name, field in zip(fields, attribute_names, strict=True)
    }
    members |= {
        "__slots__": (),
        "_fields": fields,
        # Pickle cannot look this class up by its name.
        "__reduce__": lambda row: (extend_row, (row_class, names, tuple(row))),
    }
    return type(row_class.__name__, (tuple_class, row_class), members)
