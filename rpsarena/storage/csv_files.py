"""Atomic CSV output, with text escaped against formula injection."""

import csv
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.arrays import Ints
from rpsarena.core.outputs import write_output

FORMULA_PREFIXES = ("=", "+", "-", "@", "'")


class CategoricalColumn(NamedTuple):
    """A column of few distinct cells, stored as indices into `categories`."""

    categories: NDArray[np.object_]
    indices: Ints


Column = CategoricalColumn | NDArray[Any]  # NaN is an empty cell


def escape_formula(cell: str) -> str:
    """Prefix `cell` with an apostrophe if a spreadsheet could evaluate it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_PREFIXES) else cell


def quote_categories(texts: Iterable[str]) -> NDArray[np.object_]:
    """Escape and quote `texts` for a `CategoricalColumn`."""
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator="\n")
    writer.writerows((escape_formula(text), "") for text in texts)
    return np.array([line.removesuffix(",\n") for line in lines], object)


@contextmanager
def _create_csv(path: Path, header: Sequence[str]) -> Iterator[TextIO]:
    with (
        write_output(path) as temporary_path,
        temporary_path.open("w", encoding="utf-8", newline="") as file,
    ):
        csv.writer(file, lineterminator="\n").writerow(header)
        yield file


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    with _create_csv(path, header) as file:
        csv.writer(file, lineterminator="\n").writerows(
            [escape_formula(cell) if type(cell) is str else cell for cell in row] for row in rows
        )


@contextmanager
def open_column_writer(path: Path, header: Sequence[str]) -> Iterator[Callable[..., None]]:
    """Yield a function that appends a batch of rows, given as columns, for very large files."""

    def write_columns(*columns: Column) -> None:
        rows = zip(*map(_format_column, columns), strict=True)
        file.write("\n".join([*map(",".join, rows), ""]))

    with _create_csv(path, header) as file:
        yield write_columns


def _format_column(column: Column) -> list[str]:
    if not isinstance(column, CategoricalColumn):
        # Formatting dominates the run time, so each distinct number is formatted once.
        numbers, indices = np.unique(column, return_inverse=True)
        texts = ["" if math.isnan(number) else str(number) for number in numbers.tolist()]
        column = CategoricalColumn(np.array(texts, object), indices)
    cells: list[str] = column.categories[column.indices].tolist()
    return cells
