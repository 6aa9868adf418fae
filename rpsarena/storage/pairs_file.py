"""Reading a run's pairings back from pairs.csv, which may have millions of rows."""

import csv
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from rpsarena.core.arrays import Floats, Ints
from rpsarena.storage.csv_files import escape_formula


def read_pairs(path: Path, bot_names: Sequence[str], columns: Sequence[str]) -> tuple[Ints, Floats]:
    """Return the bots' indices as [pairing, side], and the numbers as [column, pairing]."""
    indices = {escape_formula(name): index for index, name in enumerate(bot_names)}
    with path.open(encoding="utf-8-sig") as file:
        header = next(csv.reader(file), [])
        column_indices = [*map(header.index, ["bot_a", "bot_b", *columns])]
        converters: dict[Any, Any] = dict.fromkeys(column_indices, _parse_number)
        converters |= dict.fromkeys(column_indices[:2], indices.__getitem__)
        if not (first_row := next(filter(str.strip, file), None)):
            raise ValueError("the file has no pairing rows")
        table = np.loadtxt(
            chain([first_row], file),
            delimiter=",",
            quotechar='"',
            comments=None,
            usecols=column_indices,
            converters=converters,
            ndmin=2,
        )
    return table[:, :2].astype(np.int64), table[:, 2:].T


@lru_cache(10_000)
def _parse_number(cell: str) -> float:
    return float(cell or "nan")
