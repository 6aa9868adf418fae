"""Array type aliases and constructors."""

import math
from collections.abc import MutableSequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from rpsarena.core.kernel import kernel

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bytes = NDArray[np.uint8]
Words = NDArray[np.uint32]
Flags = NDArray[np.bool_]
Records = MutableSequence  # a record array, whose fields are declared by a Protocol

CACHE_LINE_BYTES = 64


def allocate_aligned(dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    """Return zeros aligned to a cache line: a vector that spans two is slow to load and store."""
    memory = np.zeros(math.prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE_BYTES, np.uint8)
    return np.ndarray(shape, dtype, memory, offset=-memory.ctypes.data % CACHE_LINE_BYTES)


def create_ints(*shape: int) -> Ints:
    return np.zeros(shape, np.int64)


def create_floats(*shape: int) -> Floats:
    return np.zeros(shape, np.float64)


def create_words(*shape: int) -> Words:
    return allocate_aligned(np.uint32, *shape)


def create_records(count: int, **fields: Any) -> Any:
    return allocate_aligned(np.dtype(list(fields.items()), align=True), count).view(np.recarray)


@kernel
def to_unsigned(index: int) -> Any:
    """Cast `index` to uint64, so that compiled code omits the negative-index check."""
    return np.uint64(index)
