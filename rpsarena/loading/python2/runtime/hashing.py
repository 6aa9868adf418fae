"""The hash functions and hash table of 64-bit Python 2.7, which determine iteration order."""

from __future__ import annotations

import builtins
import math
from functools import lru_cache
from typing import Any, Iterable

WORD_MASK = 2**64 - 1
HASH_MULTIPLIER = 1_000_003
MIN_SLOT_COUNT = 8
LARGE_TABLE_KEY_COUNT = 50_000
EMPTY = object()
DELETED = object()


def hash(value: Any) -> int:
    word = compute_unsigned_hash(value)
    return word - 2**64 if word >> 63 else word


def compute_unsigned_hash(value: Any) -> int:
    if isinstance(value, str):
        word = _hash_string(value)
    elif isinstance(value, int):
        word = value if -(2**63) <= value < 2**63 else _hash_long(value)
    elif isinstance(value, tuple):
        word = 0x345678
        multiplier = HASH_MULTIPLIER
        for index, element in enumerate(value, 1):
            word = (word ^ compute_unsigned_hash(element)) * multiplier & WORD_MASK
            multiplier += 82_520 + 2 * (len(value) - index)
        word += 97_531
    elif isinstance(value, float) and math.isfinite(value):
        word = compute_unsigned_hash(int(value)) if value.is_integer() else _hash_float(value)
    else:
        word = 0 if value is None else builtins.hash(value)
    word &= WORD_MASK
    return WORD_MASK - 1 if word == WORD_MASK else word  # Python 2 reserved the hash -1 for errors


@lru_cache(maxsize=4096)
def _hash_string(text: str) -> int:
    word = ord(text[0]) << 7 if text else 0
    for character in text:
        word = (word * HASH_MULTIPLIER ^ ord(character)) & WORD_MASK
    return word ^ len(text)


def _hash_long(value: int) -> int:
    word = abs(value) % WORD_MASK or WORD_MASK
    return word if value > 0 else -word


def _hash_float(value: float) -> int:
    mantissa, exponent = math.frexp(value)
    high_bits = int(mantissa * 2**31)
    return high_bits + int((mantissa * 2**31 - high_bits) * 2**31) + (exponent << 15)


class HashTable:
    """Emulates the slot that Python 2.7 assigns to each key of a dict or a set."""

    def __init__(self, capacity: int = 0) -> None:
        self.hashes: dict[Any, int] = {}
        self.slots: list[Any] = []
        self.filled_count = 0  # slots that contain a key or DELETED
        self.pop_index = 0  # where the next pop resumes its search
        self._ordered_keys: list[Any] | None = None
        self.resize_slots(capacity)

    def get_ordered_keys(self) -> list[Any]:
        if self._ordered_keys is None:
            self._ordered_keys = [
                key for key in self.slots if key is not EMPTY and key is not DELETED
            ]
        return self._ordered_keys

    def add_keys(self, keys: Iterable[Any], *, grow: bool = True) -> None:
        hashes = self.hashes
        for key in keys:
            # Python 2 hashed objects by address. The insertion index is a deterministic substitute.
            uses_address = type(key).__hash__ is object.__hash__  # type: ignore[comparison-overlap]
            hashes[key] = len(hashes) if uses_address else compute_unsigned_hash(key)
            self._insert_key(key)
            if grow and self.filled_count * 3 >= len(self.slots) * 2:
                self.resize_slots(len(hashes) * (2 if len(hashes) > LARGE_TABLE_KEY_COUNT else 4))

    def reserve_capacity(self, key_count: int) -> None:
        """Grow as Python 2 did before merging a dict or set with `key_count` keys."""
        if (self.filled_count + key_count) * 3 >= len(self.slots) * 2:
            self.resize_slots((len(self.hashes) + key_count) * 2)

    def resize_slots(self, capacity: int) -> None:
        keys = self.get_ordered_keys()
        self.slots = [EMPTY] * max(MIN_SLOT_COUNT, 1 << capacity.bit_length())
        self.filled_count = 0
        self.pop_index = 0
        for key in keys:
            self._insert_key(key)

    def remove_key(self, key: Any) -> None:
        slots = self.slots
        mask = len(slots) - 1
        index = perturbation = self.hashes.pop(key)
        while slots[index & mask] is not key and slots[index & mask] != key:
            index = (index * 5 + perturbation + 1) & mask
            perturbation >>= 5
        slots[index & mask] = DELETED
        self._ordered_keys = None

    def find_key_to_pop(self) -> Any:
        index = 0
        while self.slots[index] is EMPTY or self.slots[index] is DELETED:
            index = max(index + 1, self.pop_index if index == 0 else 0)
            if index >= len(self.slots):
                index = 1
        self.pop_index = index + 1
        return self.slots[index]

    def _insert_key(self, key: Any) -> None:
        slots = self.slots
        mask = len(slots) - 1
        perturbation = self.hashes[key]
        index = perturbation & mask
        while slots[index] is not EMPTY and slots[index] is not DELETED:
            index = (index * 5 + perturbation + 1) & mask
            perturbation >>= 5
        if slots[index] is EMPTY:
            self.filled_count += 1
        slots[index] = key
        self._ordered_keys = None
