"""Import scanning, and digests of this package's source for use as cache keys."""

import ast
import hashlib
import os
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

SOURCE_ROOT = Path(__file__).parents[2]
INTERNAL_IMPORT = re.compile(r"from (rpsarena[\w.]*|\.[\w.]*) import (\([^)]*|.*)")


def find_imported_names(tree: ast.AST) -> Iterator[str]:
    """Yield imported module names: for `from a import b` both "a" and "a.b", which may be one."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                yield (package := "." * level + (module or ""))
                prefix = f"{package}." if module else package
                yield from (prefix + alias.name for alias in names)
            case ast.Call(function, [ast.Constant(str(name)), *_]):
                if ast.unparse(function).endswith(("import_module", "__import__")):
                    yield name


def get_source_file(module: str) -> Path:
    return Path(_find_source_file(module))


@cache
def _find_source_file(module: str) -> str:
    """Return "" if there is none. This avoids `pathlib`, as it runs at every start-up."""
    path = os.path.join(SOURCE_ROOT, *module.split("."))
    return next(filter(os.path.isfile, (f"{path}.py", os.path.join(path, "__init__.py"))), "")


@cache
def compute_source_digest(module: str) -> str:
    """Return a cache key for `module` and all that it imports from this package."""
    modules = [module]
    for name in modules:
        modules += sorted(_read_module(name)[1] - {*modules})
    return hashlib.sha256(b"".join(_read_module(name)[0] for name in modules)).hexdigest()


@cache
def _read_module(module: str) -> tuple[bytes, set[str]]:
    """Return the source of `module`, and the modules of this package that it imports."""
    path = _find_source_file(module)
    with open(path, "rb") as file:
        source = file.read()
    package = module if path.endswith("__init__.py") else module.rpartition(".")[0]
    names = set()
    for parent, members in INTERNAL_IMPORT.findall(source.decode()):
        parent = resolve_name(parent, package)
        names |= {parent, *(f"{parent}.{member}" for member in re.findall(r"\w+", members))}
    return source, set(filter(_find_source_file, names - {"rpsarena"}))
