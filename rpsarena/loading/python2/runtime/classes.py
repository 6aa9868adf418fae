"""Special methods and attributes that Python 3 renamed or removed."""

from __future__ import annotations

import operator
from functools import partial
from typing import Any

from . import text
from .dicts import Dict
from .sets import FrozenSet, Set

RENAMED_METHODS = {
    "__nonzero__": "__bool__",
    "next": "__next__",
    "__div__": "__truediv__",
    "__rdiv__": "__rtruediv__",
    "__idiv__": "__itruediv__",
}
CHANGED_SPECIAL_METHODS = {*RENAMED_METHODS, "__cmp__", "__eq__", "__metaclass__"}
STRING_METHODS = {"encode": text.encode, "decode": text.decode, "translate": text.translate}
REMOVED_ATTRIBUTES: dict[str, Any] = {
    "has_key": lambda receiver: receiver.__contains__,
    "iterkeys": lambda receiver: lambda: iter(receiver.keys()),
    "itervalues": lambda receiver: lambda: iter(receiver.values()),
    "iteritems": lambda receiver: lambda: iter(receiver.items()),
    "viewkeys": lambda receiver: lambda: dict(receiver.items()).keys(),
    "viewvalues": lambda receiver: lambda: dict(receiver.items()).values(),
    "viewitems": lambda receiver: lambda: dict(receiver.items()).items(),
    "next": lambda receiver: receiver.__next__,
    "message": lambda error: error.args[0] if len(error.args) == 1 else "",
    "func_name": lambda function: function.__name__,
}
BUILTIN_TYPES: dict[type, type] = {Dict: dict, Set: set, FrozenSet: frozenset}


def patch_class(cls: Any) -> Any:
    """Add the Python 3 equivalents of the Python 2 special methods that `cls` defines."""
    members = dict(vars(cls))
    if "__metaclass__" in members:
        body = {name: members[name] for name in members if name not in ("__dict__", "__weakref__")}
        cls = members["__metaclass__"](cls.__name__, cls.__bases__, body)
    for python2_name, python3_name in RENAMED_METHODS.items():
        if callable(members.get(python2_name)) and python3_name not in members:
            setattr(cls, python3_name, members[python2_name])
    if "__nonzero__" in members:
        cls.__bool__ = lambda self: bool(self.__nonzero__())  # __nonzero__ may return an int
    if "__eq__" in members and cls.__hash__ is None:
        cls.__hash__ = cls.__mro__[1].__hash__
    if "__cmp__" in members:
        for name in {"__lt__", "__le__", "__gt__", "__ge__", "__eq__", "__ne__"} - members.keys():
            setattr(cls, name, _create_rich_comparison(getattr(operator, name)))
    elif "__eq__" in members and cls.__ne__ is object.__ne__:
        cls.__ne__ = lambda self, other: self is not other
    return cls


def _create_rich_comparison(compare: Any) -> Any:
    def compare_operands(self: Any, other: Any) -> Any:
        result = self.__cmp__(other)
        return result if result is NotImplemented else compare(result, 0)

    return compare_operands


def get_attribute(receiver: Any, name: str) -> Any:
    if name in STRING_METHODS and isinstance(receiver, str):
        return partial(STRING_METHODS[name], receiver)
    if name in REMOVED_ATTRIBUTES and not hasattr(receiver, name):
        if isinstance(receiver, type):  # as in `dict.iteritems(table)`
            return lambda instance, *arguments: get_attribute(instance, name)(*arguments)
        return REMOVED_ATTRIBUTES[name](receiver)
    return getattr(receiver, name)


def get_type(value: Any) -> type:
    return BUILTIN_TYPES.get(type(value), type(value))


def create_exception(exception_type: Any, value: Any, traceback: Any = None) -> Any:
    """Return the exception that Python 2's `raise exception_type, value, traceback` raises."""
    if isinstance(exception_type, BaseException):
        value = exception_type
    elif not isinstance(value, exception_type):
        arguments = () if value is None else value if isinstance(value, tuple) else (value,)
        value = exception_type(*arguments)
    return value.with_traceback(traceback)
