"""Pickles a `Bot` class from a script or a notebook, which a bot's process could not import."""

import dis
import hashlib
import inspect
import io
import random
import textwrap
from dataclasses import replace
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from rpsarena.bot import Bot
from rpsarena.core.errors import InputError
from rpsarena.loading.formats.registry import PICKLED_CLASS
from rpsarena.loading.packaging.packager import Packager
from rpsarena.loading.packaging.references import FILE_NAME, References
from rpsarena.loading.parameter_usage import find_parameter_keys
from rpsarena.loading.sharing.pickled_classes import (
    PickledObjects,
    collect_names,
    find_isolation_cause,
)
from rpsarena.loading.specs import SubprocessBotSpec

GLOBAL_RNG = random.random.__self__  # type: ignore[attr-defined]


def build_class_spec(bot_class: type[Bot], packager: Packager) -> SubprocessBotSpec:
    """Pickle `bot_class` by value, with the functions and values that it uses."""
    module = inspect.getmodule(bot_class)
    file = Path(getattr(module, "__file__", None) or "")
    needs_registration = (
        module
        and file.is_file()
        and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
    )
    if needs_registration:
        cloudpickle.register_pickle_by_value(module)
    try:
        pickler = _ClassPickler(bot_class)
        canonical_pickler = _CanonicalPickler(bot_class)
    except Exception as error:
        raise InputError(f"{bot_class.__name__}: the class cannot be pickled: {error}.") from None
    finally:
        if needs_registration:
            cloudpickle.unregister_pickle_by_value(module)
    bot_directory = file.parent if file.is_file() else Path()
    snapshot = packager.create_snapshot(file)
    imports = sorted(pickler.imports | canonical_pickler.imports)
    path_literals = sorted(filter(FILE_NAME.fullmatch, canonical_pickler.strings))
    snapshot.add_references(References(imports, path_literals, False), bot_directory)
    spec = SubprocessBotSpec(
        format=PICKLED_CLASS,
        source=bot_class.__qualname__,
        pickled_class=pickler.content,
        preloads=("cloudpickle",),
        isolation_cause=find_isolation_cause(pickler.objects),
    )
    class_digest = hashlib.sha256(canonical_pickler.content).hexdigest()
    spec = packager.complete_spec(spec, snapshot, bot_directory, versions=[class_digest])
    sources = _read_sources(pickler.objects, canonical_pickler.strings)
    keys = None if sources is None else find_parameter_keys(spec.files, spec.imports, sources)
    return replace(spec, parameter_keys=keys)


def _read_sources(objects: PickledObjects, strings: set[str]) -> list[str] | None:
    """Return each source that uses `params`, and `strings` as a literal. None if unavailable."""
    functions = [obj for obj, by_value in objects if by_value and isinstance(obj, FunctionType)]
    readers = [function for function in functions if _uses_params(function.__code__)]
    try:
        sources = [textwrap.dedent(inspect.getsource(function)) for function in readers]
    except OSError:
        return None
    return [*sources, repr(sorted(strings - {"params"}))]


def _uses_params(code: CodeType) -> bool:
    return "params" in {*collect_names(code), *code.co_varnames, *code.co_consts}


class _ClassPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, bot_class: type[Bot]) -> None:
        super().__init__(file := io.BytesIO())
        self.imports: set[str] = set()
        self.strings: set[str] = set()
        self.objects: PickledObjects = []  # excludes primitives and built-in containers
        self.dump(bot_class)
        self.content = file.getvalue()

    def reducer_override(self, value: Any) -> Any:
        if getattr(value, "__self__", None) is GLOBAL_RNG:
            # As after `from random import choice`. A copy of the RNG would never be seeded.
            return getattr, (random, value.__name__)
        reduction = super().reducer_override(value)
        self.objects.append((value, reduction is not NotImplemented))
        if isinstance(value, ModuleType):
            self.imports.add(value.__name__)
        elif isinstance(value, type | FunctionType) and reduction is NotImplemented:
            self.imports.add(value.__module__)
        elif isinstance(value, type) and len(reduction) > 2:
            # Drop cloudpickle's random class id, which would make all loads share one class.
            constructor, (*arguments, _, extra), state, *rest = reduction
            state[0].pop("__firstlineno__", None)  # moving the class must not change its hash
            return constructor, (*arguments, None, extra), state, *rest
        return reduction


class _CanonicalPickler(_ClassPickler):
    """Pickles for hashing: omits line numbers and anything that differs between runs."""

    def persistent_id(self, value: Any) -> object:
        if type(value) is str:
            self.strings.add(value)
            return value.encode(errors="replace")  # a new object, as pickle memoizes by identity
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, CodeType):
            for instruction in dis.get_instructions(value):
                if instruction.opname == "IMPORT_NAME":
                    self.imports.add(instruction.argval)
            names = value.co_names, value.co_varnames, value.co_freevars, value.co_argcount
            return [value.co_code, value.co_exceptiontable, value.co_consts, *names]
        return None
