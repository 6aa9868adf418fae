"""Sets that iterate in Python 2.7's order. Each also stores its members in a Dict."""

from __future__ import annotations

from typing import Any, Iterator

from .dicts import Dict


def _merge_members(members: Dict, iterable: Any) -> None:
    entries = dict.fromkeys(iter(iterable))
    members.update(entries if isinstance(iterable, (set, frozenset, dict)) else entries.items())


def _convert_to_set(iterable: Any) -> Any:
    return iterable if isinstance(iterable, (set, frozenset)) else Set(iterable)


def _create_inplace_operator(update: Any) -> Any:
    def apply_update(self: Any, other: Any) -> Any:
        update(self, other)
        return self

    return apply_update


class _OrderedSetMixin:
    """Methods common to Set and FrozenSet. Results are built in Python 2.7's insertion order."""

    _members: Dict

    def __iter__(self) -> Iterator[Any]:
        return iter(self._members)

    def __repr__(self) -> str:
        return f"{type(self).__name__.lower()}({list(self)})"

    def __reduce__(self) -> Any:
        return type(self), (list(self),)

    def copy(self: Any) -> Any:
        return type(self)(self)

    def union(self: Any, *others: Any) -> Any:
        result = Set(self)
        result.update(*others)
        return result if isinstance(self, set) else FrozenSet(result)

    def intersection(self: Any, *others: Any) -> Any:
        result = self
        for other in others:
            if isinstance(other, (set, frozenset)) and len(other) > len(result):
                result, other = other, result
            result = type(self)([member for member in other if member in result])
        return result if others else self.copy()

    def difference(self: Any, *others: Any) -> Any:
        excluded_members = set().union(*others)
        return type(self)([member for member in self if member not in excluded_members])

    def symmetric_difference(self: Any, other: Any) -> Any:
        result = Set(other)
        result.symmetric_difference_update(self)
        return result if isinstance(self, set) else FrozenSet(result)

    __or__ = union
    __and__ = intersection
    __sub__ = difference
    __xor__ = symmetric_difference


class FrozenSet(_OrderedSetMixin, frozenset):  # type: ignore[type-arg]
    def __new__(cls, iterable: Any = ()) -> Any:
        members = Dict()
        _merge_members(members, iterable)
        instance = frozenset.__new__(cls, dict.keys(members))
        instance._members = members
        return instance


class Set(_OrderedSetMixin, set):  # type: ignore[type-arg]
    def __init__(self, iterable: Any = ()) -> None:
        self._members = Dict()
        _merge_members(self._members, iterable)
        set.update(self, dict.keys(self._members))

    def add(self, member: Any) -> None:
        set.add(self, member)
        self._members[member] = None

    def remove(self, member: Any) -> None:
        set.remove(self, member)
        self._members.pop(member)

    def discard(self, member: Any) -> None:
        if member in self:
            self.remove(member)

    def pop(self) -> Any:
        member, _ = self._members.popitem()
        set.remove(self, member)
        return member

    def clear(self) -> None:
        set.clear(self)
        self._members.clear()

    def update(self, *others: Any) -> None:
        for other in others:
            other = other if hasattr(other, "__len__") else list(other)
            _merge_members(self._members, other)
            set.update(self, other)

    def intersection_update(self, *others: Any) -> None:
        intersection = self.intersection(*others)
        set.intersection_update(self, intersection)
        self._members = intersection._members

    def difference_update(self, *others: Any) -> None:
        for member in set().union(*others):
            self.discard(member)

    def symmetric_difference_update(self, other: Any) -> None:
        for member in list(_convert_to_set(other)):
            if member in self:
                self.remove(member)
            else:
                self.add(member)

    __ior__ = _create_inplace_operator(update)
    __iand__ = _create_inplace_operator(intersection_update)
    __isub__ = _create_inplace_operator(difference_update)
    __ixor__ = _create_inplace_operator(symmetric_difference_update)
