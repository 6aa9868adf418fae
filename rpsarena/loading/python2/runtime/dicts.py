"""Dicts that iterate in Python 2.7's order.

Lookups and stores use the built-in dict. Python 2's order is derived lazily from insertion order.
"""

from __future__ import annotations

import collections
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any, Iterator, Sequence

from .hashing import HashTable

# Small dicts often have the same keys, so their permutations are cached.
MAX_CACHED_KEYS = 32


@lru_cache(maxsize=4096)
def _get_permutation(keys: tuple[Any, ...], capacity: int) -> Any:
    """Return a function that reorders a sequence from the order of `keys` to Python 2's order."""
    if len(keys) < 2:
        return tuple
    table = HashTable(capacity)
    table.add_keys(keys)
    return itemgetter(*map(keys.index, table.get_ordered_keys()))


class Dict(dict):  # type: ignore[type-arg]
    _initial_capacity = 0
    _hash_table: HashTable | None = None

    def sync_hash_table(self) -> HashTable:
        """Return the emulated hash table, after adding the keys inserted since the last call."""
        if self._hash_table is None:
            self._hash_table = HashTable(self._initial_capacity)
        if new_key_count := len(self) - len(self._hash_table.hashes):
            self._hash_table.add_keys([*islice(reversed(dict.keys(self)), new_key_count)][::-1])
        return self._hash_table

    def _get_ordered_keys(self) -> Sequence[Any]:
        if self._hash_table is None and len(self) <= MAX_CACHED_KEYS:
            keys = tuple(dict.keys(self))
            return _get_permutation(keys, self._initial_capacity)(keys)  # type: ignore[no-any-return]
        return self.sync_hash_table().get_ordered_keys()

    def __iter__(self) -> Iterator[Any]:
        return iter(self._get_ordered_keys())

    def keys(self) -> Any:
        return [*self._get_ordered_keys()]

    def values(self) -> Any:
        if self._hash_table is None and len(self) <= MAX_CACHED_KEYS:
            permute = _get_permutation(tuple(dict.keys(self)), self._initial_capacity)
            return [*permute([*dict.values(self)])]
        return [*map(super().get, self.sync_hash_table().get_ordered_keys())]

    def items(self) -> Any:
        if self._hash_table is None and len(self) <= MAX_CACHED_KEYS:
            permute = _get_permutation(tuple(dict.keys(self)), self._initial_capacity)
            return [*permute([*dict.items(self)])]
        keys = self.sync_hash_table().get_ordered_keys()
        return [*zip(keys, map(super().get, keys))]

    def pop(self, key: Any, *default: Any) -> Any:
        if key in self:
            self.sync_hash_table().remove_key(key)
        return dict.pop(self, key, *default)

    def popitem(self) -> tuple[Any, Any]:
        if not self:
            raise KeyError("popitem(): dictionary is empty")
        key = self.sync_hash_table().find_key_to_pop()
        return key, self.pop(key)

    def clear(self) -> None:
        dict.clear(self)
        self._initial_capacity = 0
        self._hash_table = None

    def update(self, other: Any = (), /, **keywords: Any) -> None:
        if isinstance(other, dict):
            self._merge_dict(other)
        else:
            dict.update(self, other)
        if keywords:
            self._merge_dict(Dict(reversed(keywords.items())))  # 2.7 inserted them in reverse

    def _merge_dict(self, other: dict[Any, Any]) -> None:
        if len(self) + len(other) > 5 or self._hash_table is not None:
            table = self.sync_hash_table()
            table.reserve_capacity(len(other))
            table.add_keys([key for key in other if key not in self], grow=False)
        dict.update(self, other.items())

    def copy(self) -> Any:
        return create_dict(self)

    def __getstate__(self) -> dict[str, Any]:
        """Omit the hash table: copies and pickles rebuild it by inserting each key."""
        return {name: value for name, value in vars(self).items() if name not in vars(Dict)}

    def __repr__(self) -> str:
        return repr(dict(self.items()))


class DefaultDict(Dict, collections.defaultdict):  # type: ignore[type-arg]
    def copy(self) -> Any:
        duplicate = DefaultDict(self.default_factory)
        duplicate.update(self)
        return duplicate


class Counter(collections.Counter, Dict):  # type: ignore[type-arg]
    pass


def create_dict(other: Any = (), /, **keywords: Any) -> Dict:
    result = Dict()
    result.update(other, **keywords)
    return result


def create_presized_dict(literal: dict[Any, Any], capacity: int) -> Dict:
    """Create a Dict with an initial `capacity`, as Python 2 did for a long dict literal."""
    result = Dict(literal)
    result._initial_capacity = capacity
    return result


def delete_item(container: Any, key: Any) -> None:
    """Run `del container[key]`. Defining `Dict.__delitem__` would also slow down every store."""
    if isinstance(container, Dict) and key in container:
        container.sync_hash_table().remove_key(key)
    del container[key]
