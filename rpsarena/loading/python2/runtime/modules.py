"""Python 2's standard library, as patched copies of Python 3's modules."""

from __future__ import annotations

import builtins
import itertools
import math
import operator
import string
import sys
import time
from functools import lru_cache, partial
from importlib import import_module
from types import ModuleType
from typing import Any, Callable

from . import rng, text
from .arithmetic import divide_operands

RENAMED_MODULES = {
    "__builtin__": "builtins",
    "ConfigParser": "configparser",
    "copy_reg": "copyreg",
    "cPickle": "pickle",
    "cStringIO": "io",
    "md5": "hashlib",
    "Queue": "queue",
    "sha": "hashlib",
    "StringIO": "io",
    "thread": "_thread",
    "UserDict": "collections",
    "UserList": "collections",
    "UserString": "collections",
}
STRING_FUNCTIONS = (
    *("capitalize", "center", "count", "find", "index", "ljust", "lower", "lstrip", "replace"),
    *("rfind", "rindex", "rjust", "rsplit", "rstrip", "split", "strip", "swapcase", "upper"),
    "zfill",
)
HASH_ALGORITHMS = ("md5", "sha1", "sha224", "sha256", "sha384", "sha512")


def _wrap_bytes_function(function: Any) -> Any:
    return lambda *arguments: text.convert_to_text(function(*map(text.convert_to_bytes, arguments)))


def _wrap_bytes_functions(module: str, *names: str) -> dict[str, Any]:
    return {name: _wrap_bytes_function(getattr(import_module(module), name)) for name in names}


class _Digest:
    def __init__(self, algorithm: str, data: str = "") -> None:
        state = import_module("hashlib").new(algorithm, text.convert_to_bytes(data))
        self.update = _wrap_bytes_function(state.update)
        self.digest = _wrap_bytes_function(state.digest)
        self.hexdigest = state.hexdigest


class _SysProxy:
    """Forwards attribute access to `sys`, so that a script can replace `sys.stdout`."""

    maxint = sys.maxsize

    def __getattr__(self, name: str) -> Any:
        return getattr(sys, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(sys, name, value)


OVERRIDE_FACTORIES: dict[str, Callable[[], dict[str, Any]]] = {
    "base64": lambda: _wrap_bytes_functions("base64", "b64encode", "b64decode"),
    "binascii": lambda: _wrap_bytes_functions("binascii", "crc32", "hexlify", "unhexlify"),
    "bz2": lambda: _wrap_bytes_functions("bz2", "compress", "decompress"),
    "collections": lambda: {
        name: value
        for name, value in vars(import_module("collections.abc")).items()
        if name[0] != "_"
    },
    "fractions": lambda: {"gcd": math.gcd},
    "hashlib": lambda: {
        "new": _Digest,
        **{name: partial(_Digest, name) for name in HASH_ALGORITHMS},
    },
    "itertools": lambda: {
        "ifilter": filter,
        "ifilterfalse": itertools.filterfalse,
        "imap": map,
        "izip": zip,
        "izip_longest": itertools.zip_longest,
    },
    "math": lambda: {
        "ceil": lambda x: float(math.ceil(x)) if math.isfinite(x) else x,
        "floor": lambda x: float(math.floor(x)) if math.isfinite(x) else x,
        "factorial": lambda x: math.factorial(int(x) if x % 1 == 0 else x),
    },
    "md5": lambda: dict.fromkeys(("new", "md5"), partial(_Digest, "md5")),
    "operator": lambda: {"div": divide_operands, "idiv": divide_operands, "repeat": operator.mul},
    "random": rng.build_overrides,
    "sha": lambda: dict.fromkeys(("new", "sha"), partial(_Digest, "sha1")),
    "string": lambda: {
        **{name: getattr(str, name) for name in STRING_FUNCTIONS},
        "atof": float,
        "atoi": int,
        "atol": int,
        "join": lambda words, sep=" ": sep.join(words),
        "letters": string.ascii_letters,
        "lowercase": string.ascii_lowercase,
        "maketrans": text.maketrans,
        "translate": text.translate,
        "uppercase": string.ascii_uppercase,
    },
    "time": lambda: {"clock": time.process_time},
    "zlib": lambda: _wrap_bytes_functions("zlib", "adler32", "compress", "crc32", "decompress"),
}
CHANGED_MODULES = {*RENAMED_MODULES, *OVERRIDE_FACTORIES, "sys"}


@lru_cache(maxsize=None)
def load_module(name: str) -> Any:
    """Return the Python 2 version of the standard library module `name`."""
    if name == "sys":
        return _SysProxy()
    original = import_module(RENAMED_MODULES.get(name, name))
    overrides = OVERRIDE_FACTORIES.get(name, dict)()
    module = ModuleType(name)
    vars(module).update(
        vars(original), __all__=[*list_public_names(original), *overrides], **overrides
    )
    vars(module).pop("__getattr__", None)  # it would slow down every lookup in the module
    return module


def create_module_loader(random: ModuleType) -> Callable[[str], Any]:
    """Return a `load_module` for a match in a shared process. `random` is that match's copy."""
    module = ModuleType("random")
    vars(module).update(vars(random), **rng.build_overrides(random))
    return lambda name: module if name == "random" else load_module(name)


def __import__(name: str, *arguments: Any, **keywords: Any) -> Any:
    if name in CHANGED_MODULES:
        return load_module(name)
    return builtins.__import__(name, *arguments, **keywords)


def list_public_names(module: Any) -> list[str]:
    return getattr(module, "__all__", None) or [name for name in vars(module) if name[0] != "_"]


def import_star(module: Any) -> None:
    """Emulate `from module import *`, which is invalid in a function. `module` may be a name."""
    if isinstance(module, str):
        module = import_module(module)
    elif isinstance(module, _SysProxy):
        module = sys
    names = list_public_names(module)
    sys._getframe(1).f_globals.update({name: getattr(module, name) for name in names})


def get_globals() -> dict[str, Any]:
    """Return the caller's globals, even if it shadows the built-in `globals`."""
    return sys._getframe(1).f_globals


# Preload before the fork, so that each match does not load them again.
for _name in "collections", "itertools", "math", "operator", "random":
    load_module(_name)
