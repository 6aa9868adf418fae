"""What a bot in a shared process may use: library members that keep no state that it can read."""

import importlib
from functools import cache
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from rpsarena.loading.python2 import runtime
from rpsarena.loading.python2.runtime.modules import CHANGED_MODULES, load_module

RUNTIME_MODULE = runtime.__name__
KAGGLE_MODULE = "kaggle_environments.envs.rps.utils"
IMMUTABLE_TYPE_FLAG = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE, in a class's `__flags__`

# An allowlist of members, by module.
ALLOWED_MEMBERS = {
    "__future__": "annotations division print_function",
    "abc": "ABC ABCMeta abstractmethod",
    "array": "array",
    "bz2": "compress decompress",
    "collections": "Counter OrderedDict abc defaultdict deque namedtuple",
    "contextlib": "suppress",
    "copy": "copy deepcopy",
    "dataclasses": "asdict astuple dataclass field replace",
    "decimal": "Decimal",
    "difflib": "SequenceMatcher get_close_matches",
    "enum": "Enum Flag IntEnum IntFlag StrEnum auto unique",
    "fractions": "Fraction",
    "functools": "cache cached_property cmp_to_key lru_cache partial reduce total_ordering",
    "hashlib": "blake2b md5 sha1 sha256 sha512",
    "json": "JSONDecodeError dumps loads",
    "lzma": "compress decompress",
    "numpy.typing": "ArrayLike NDArray",
    "pprint": "pformat pprint",
    "re": "compile escape findall finditer fullmatch match search split sub subn",
    "rpsarena": "Bot create_bot",
    "struct": "calcsize pack unpack",
    "sys": "exit float_info maxsize stderr stdout version_info",
    "traceback": "format_exc print_exc",
    "types": "SimpleNamespace",
    "warnings": "filterwarnings simplefilter",
    "zlib": "adler32 compress crc32 decompress",
    KAGGLE_MODULE: "get_score",
}
# A denylist of members, by module. All other public members are allowed.
EXCLUDED_MEMBERS = {
    "bisect": "",
    "cmath": "",
    "collections.abc": "",
    "heapq": "",
    "itertools": "",
    "math": "",
    "numpy": "bmat c_ char core ctypeslib dtypes emath exceptions f2py from_dlpack fromfile "
    "fromregex genfromtxt geterr get_include info lib load loadtxt ma memmap polynomial "
    "printoptions r_ rec recarray record save savetxt savez savez_compressed set_printoptions "
    "setbufsize seterrcall show_config show_runtime strings test testing",
    "numpy.fft": "",
    "numpy.linalg": "",
    "numpy.random": "BitGenerator",
    "operator": "methodcaller",
    "random": "",
    "secrets": "",
    "statistics": "NormalDist kde_random",  # they draw from the process's `random`
    "string": "Formatter Template",
    "typing": "ForwardRef clear_overloads dataclass_transform evaluate_forward_ref get_args "
    "get_origin get_overloads get_type_hints no_type_check no_type_check_decorator",
    RUNTIME_MODULE: "file import_star intern patch_class raw_input",
}
PYTHON2_MEMBERS = {"itertools": "ifilter imap izip izip_longest", "operator": "div"}

# A bot may subclass these, but not call them: `Enum(name, mapping)` could define any method.
UNCALLABLE_BASES = {"ABC", "ABCMeta", "Enum", "Flag", "IntEnum", "IntFlag", "Protocol", "StrEnum"}
BASES = {*UNCALLABLE_BASES, "Counter", "Generic", "NamedTuple", "TypedDict"}
UNCALLABLE_MEMBERS = {*UNCALLABLE_BASES, "ndarray"}  # `ndarray()` exposes uninitialised memory
# These set process-wide state. If every argument is "ignore", only the warning output changes.
SILENCING_FUNCTIONS = {"filterwarnings", "simplefilter", "seterr", "errstate"}
# Methods of a ufunc, a standard stream or a class.
STATELESS_METHODS = {"accumulate", "at", "flush", "from_float", "outer", "reduce", "write"}

# Safe only if the result is directly an operand of an identity, equality or membership test.
INTROSPECTION_FUNCTIONS = {"type", "get_type", "globals", "locals", "vars", "get_globals"}
GETATTR_FUNCTIONS = {"getattr", "get_attribute"}  # safe if the name is constant and safe
UNSAFE_ATTRIBUTES = {
    *("mro", "default_factory", "func", "obj", "cache_parameters"),
    *("ctypes", "cffi", "capsule", "tofile", "dump"),
}
FRAME_ATTRIBUTE_PREFIXES = ("gi_", "cr_", "ag_", "tb_")
SAFE_DUNDER_NAMES = {
    *("__init__", "__name__", "__getitem__", "__setitem__", "__len__", "__slots__", "__doc__"),
    *("__post_init__", "__all__", "__author__"),
}
# Python or NumPy could pass these a shared object, or another match's object from a cache.
UNSAFE_METHODS = {
    *("__eq__", "__ne__", "__cmp__", "__hash__", "__contains__", "__exit__", "__del__", "__or__"),
    *("__ror__", "__array_ufunc__", "__array_function__", "__array_wrap__", "__subclasshook__"),
    *("__subclasscheck__", "__instancecheck__", "__mro_entries__"),
}
FIELD_ATTRIBUTES = {"default", "kw_only", "type", "_field_type"}  # of `dataclasses.field()`


@cache
def get_allowed_members(module: str) -> frozenset[str]:
    if module not in EXCLUDED_MEMBERS:
        return frozenset(ALLOWED_MEMBERS.get(module, "").split())
    namespace = vars(importlib.import_module(module))
    names = {name for name in namespace.get("__all__", namespace) if not name.startswith("_")}
    if module == RUNTIME_MODULE:
        names = {name for name in namespace if name[0] != "_" and callable(namespace[name])}
    names |= {*PYTHON2_MEMBERS.get(module, "").split()}
    return frozenset(names - {*EXCLUDED_MEMBERS[module].split()})


def is_library_module(name: str) -> bool:
    return name in ALLOWED_MEMBERS or name in EXCLUDED_MEMBERS


def is_safe_value(module: str, member: str) -> bool:
    """Return whether `member` is immutable, or each match has its own, in Python 3 and 2."""
    if module == KAGGLE_MODULE:
        return False
    if module == "rpsarena" or (module == "random" and member.islower()):
        return True
    variants = [importlib.import_module(module)]
    variants += [load_module(module)] if module in CHANGED_MODULES else []
    values = [getattr(variant, member, 0) for variant in variants]
    if module == RUNTIME_MODULE and isinstance(values[0], FunctionType):
        return True
    return all(map(_is_immutable, values))


def _is_immutable(value: Any) -> bool:
    if isinstance(value, type):
        return bool(value.__flags__ & IMMUTABLE_TYPE_FLAG) and value is not np.ndarray
    if isinstance(value, tuple):
        return all(map(_is_immutable, value))
    return isinstance(value, BuiltinFunctionType | int | float | str | np.generic | None)


def list_mutable_attributes(module: str, base: str) -> set[str]:
    """Return the names by which a subclass of `base` would expose a shared mutable object."""
    base_class = getattr(importlib.import_module(module), base)
    values = {
        name: getattr(base_class, name, None) for name in {*dir(base_class), *vars(base_class)}
    }
    mutable_names = (
        name
        for name, value in values.items()
        if not (_is_immutable(value) or isinstance(value, MethodType | ModuleType))
    )
    return {"__init__", *mutable_names}
