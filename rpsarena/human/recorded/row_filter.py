"""The `where` argument, which selects rows by the values of their cells."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from rpsarena.core.errors import InputError
from rpsarena.human.recorded.cells import make_key

type Where = Mapping[str, object] | str | Sequence[str]

BOOLEAN_KEYS = {"true": "1", "false": "0"}


def make_value_key(cell: str) -> str:
    """Like `make_key`, but TRUE equals 1: spreadsheets and DataFrames convert between them."""
    key = make_key(cell)
    return BOOLEAN_KEYS.get(key, key)


def parse_where(where: Where | None) -> dict[str, set[str]]:
    """Return the keys of the accepted values, by column selector."""
    accepted = defaultdict[str, set[str]](set)
    if isinstance(where, Mapping):
        for column, value in where.items():
            values = value if isinstance(value, list | tuple | set | range) else [value]
            accepted[str(column)] |= {make_value_key(str(item)) for item in values}
    else:
        for text in where if isinstance(where, list | tuple) else [where] if where else []:
            column, separator, value = str(text).partition("=")
            if not separator or not column.strip() or column.endswith(("!", "<", ">")):
                raise InputError(f"where: expected COLUMN=VALUE, such as is_bot=0, got '{text}'.")
            accepted[column.strip()].add(make_value_key(value.removeprefix("=")))
    return dict(accepted)
