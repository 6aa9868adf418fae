"""Checks whether several matches of a pickled `Bot` class can share a process."""

import inspect
import random
import re
import sys
import textwrap
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from rpsarena.bot import Bot
from rpsarena.loading.sharing.analysis import MAIN_MODULE, find_sharing_violation
from rpsarena.loading.sharing.rules import is_library_module

PickledObjects = list[tuple[Any, bool]]  # each object, and whether it was pickled by value


def find_isolation_cause(objects: PickledObjects) -> str:
    """Reconstruct the class's source, with an import for each external object, and check that."""
    sources = []
    imported_ids = set[int]()
    definitions = [
        value for value, by_value in objects if by_value and isinstance(value, type | FunctionType)
    ]
    try:
        for value in definitions:
            if isinstance(value, type):
                if type(value) is not type or not {*value.__bases__} <= {*definitions, Bot, object}:
                    return f"a base class of {value.__name__}"
                continue
            sources.append(textwrap.dedent(inspect.getsource(value)))
            variables = {**value.__globals__, **inspect.getclosurevars(value).nonlocals}
            for name in collect_names(value.__code__) & variables.keys():
                if statement := _format_import(variables[name]):
                    sources.append(f"{statement} as {name}")
                    imported_ids.add(id(variables[name]))
    except OSError, TypeError, ValueError:
        return "a function without source code"
    # An import that runs during a match would get the process's `random`, not the match's copy.
    if any(re.search(r"^\s+(from|import) ", source, re.MULTILINE) for source in sources):
        return "an import inside a function"
    unchecked = (
        obj for obj, _ in objects if id(obj) not in imported_ids and obj not in definitions
    )
    if violation := find_sharing_violation(
        {MAIN_MODULE: "\n".join(sources)}, has_own_builtins=False
    ):
        return f"`{violation[2]}`"
    return next(
        (f"its use of {obj!r:.60}" for obj in unchecked if not _is_pickle_internal(obj)), ""
    )


def collect_names(code: CodeType) -> set[str]:
    nested_code = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return {*code.co_names, *code.co_freevars}.union(*map(collect_names, nested_code))


def _format_import(value: Any) -> str:
    if isinstance(value, ModuleType):
        return f"import {value.__name__}"
    for module in sorted(filter(is_library_module, [*sys.modules])):
        name = getattr(value, "__name__", None)
        if isinstance(name, str) and getattr(sys.modules[module], name, None) is value:
            return f"from {module} import {name}"
    return ""


def _is_pickle_internal(value: Any) -> bool:
    """Return whether cloudpickle itself uses `value` to serialize code."""
    code_types = CodeType, CellType, staticmethod, classmethod, property
    is_from_cloudpickle = str(getattr(value, "__module__", "")).startswith("cloudpickle")
    is_allowed = any(value is obj for obj in (*code_types, Bot, type, object, getattr, random))
    # cloudpickle adds the loaded submodules of each module that a function uses.
    is_submodule = (
        isinstance(value, ModuleType)
        and "." in value.__name__
        and is_library_module(value.__name__)
    )
    return isinstance(value, code_types) or is_from_cloudpickle or is_allowed or is_submodule
