"""Conversion of flags to a list of indices, without a branch on the flags."""

import numpy as np

from rpsarena.core.arrays import Bytes, Words, to_unsigned
from rpsarena.core.kernel import kernel

GROUP_SIZE = 8
BITS = np.arange(2**GROUP_SIZE)[:, None] >> np.arange(GROUP_SIZE) & 1  # [mask, offset]
SET_BIT_COUNTS = BITS.sum(axis=1, dtype=np.uint8)
SET_BIT_OFFSETS = np.argsort(1 - BITS, stable=True).astype(np.uint8)  # [mask], then padding
PACK_MULTIPLIER = np.uint64(0x0102040810204080)  # moves bit 0 of each byte to the top byte


@kernel
def find_flagged(flags: Bytes, indices: Words) -> int:
    """Write the indices of the 1s in `flags` to the front of `indices`, and return their number.

    `flags` holds 0s and 1s. Both arrays have the same length, a multiple of GROUP_SIZE.
    """
    count = np.uint64(0)
    for group in range(len(flags) // GROUP_SIZE):
        start = GROUP_SIZE * group
        word = np.uint64(0)
        for offset in range(GROUP_SIZE):
            word |= np.uint64(flags[to_unsigned(start + offset)]) << np.uint64(8 * offset)
        mask = word * PACK_MULTIPLIER >> np.uint64(56)
        for offset in range(GROUP_SIZE):
            indices[count + np.uint64(offset)] = start + SET_BIT_OFFSETS[mask, offset]
        count += SET_BIT_COUNTS[mask]
    return int(np.int64(count))
