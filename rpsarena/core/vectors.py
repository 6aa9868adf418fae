"""Array operations that the compiler does not auto-vectorise.

These are the scalar implementations. `jit/shuffles.py` replaces them with vector instructions.
It needs the shapes of rows and tables at compile time, so they must be record fields. The length
of a row must be a multiple of LANES, and a table must fill up to 8 blocks of BLOCK_SIZE bytes.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.arrays import Bytes

LANES = 32  # the length of `indices`, and of the arrays that follow it
BLOCK_SIZE = 16
MAX_DIFFERENCE = 3

Entries = NDArray[np.int8 | np.int16]


class Row(Protocol):
    padded_bytes: Bytes  # the whole record


def transpose_rows(rows: Sequence[Row], start: int, columns: Bytes) -> None:
    """Copy BLOCK_SIZE columns of the first LANES `rows`, from column `start`, to `columns`."""
    for lane in range(LANES):
        for index in range(start, start + BLOCK_SIZE):
            columns[index, lane] = rows[lane].padded_bytes[index]


def update_maxima(tables: Entries, row: int, indices: Bytes, maxima: Entries) -> None:
    """Set each of `maxima` to the entry of `tables[row]` at its index, if that is greater."""
    for lane in range(LANES):
        maxima[lane] = max(maxima[lane], tables[row, indices[lane]])


def count_greater(
    tables: Entries, row: int, indices: Bytes, limits: Entries, counts: Bytes
) -> None:
    """Increment each of `counts` if the entry of `tables[row]` at its index exceeds its limit."""
    for lane in range(LANES):
        counts[lane] += tables[row, indices[lane]] > limits[lane]


def sum_differences(table: Bytes, first: Bytes, second: Bytes) -> int:
    """Sum `table[a ^ b]` over two rows. No entry may exceed MAX_DIFFERENCE."""
    total = 0
    for index in range(len(first)):
        total += int(table[first[index] ^ second[index]])
    return total
