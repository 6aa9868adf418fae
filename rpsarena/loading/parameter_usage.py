"""Static analysis of which keys a bot can read from its `params`."""

import ast
import sys
import warnings
from collections.abc import Iterable
from functools import lru_cache

from rpsarena.loading.formats.detection import decode_source
from rpsarena.loading.launch_spec import PRELOADED_PACKAGES

LOOKUP_METHODS = ("get", "pop", "setdefault")


def find_parameter_keys(
    files: dict[str, bytes], imports: Iterable[str], extra_sources: Iterable[str]
) -> frozenset[str] | None:
    """Return every key that the bot may read, or None if it may read any."""
    modules = {name: content for name, content in files.items() if name.endswith(".py")}
    local_packages = {name.removesuffix(".py").partition("/")[0] for name in modules}
    packages = {name.partition(".")[0] for name in imports}
    if packages - local_packages - sys.stdlib_module_names - PRELOADED_PACKAGES - {"rpsarena"}:
        return None  # an installed base class may read them
    return _find_keys_in_sources((*extra_sources, *map(decode_source, modules.values())))


@lru_cache
def _find_keys_in_sources(sources: tuple[str, ...]) -> frozenset[str] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    except SyntaxError, RecursionError:
        return None
    references = {node for node in nodes if _get_token(node) == "params"}
    lookups = {node: lookup for node in nodes if (lookup := _match_lookup(node))}
    literal_keys = {
        mapping: key.value
        for mapping, key in lookups.values()
        if mapping in references and isinstance(key, ast.Constant)
    }
    if references == literal_keys.keys():
        return frozenset(map(str, literal_keys.values()))
    # `params` is aliased, forwarded or iterated over, so any name or string may be a key.
    tokens = frozenset(map(_get_token, nodes))
    is_iterated = not tokens.isdisjoint(("items", "values")) and "setattr" not in tokens
    has_computed_key = any(_is_formatted_string(key) for _, key in lookups.values())
    return None if is_iterated or has_computed_key else tokens


def _get_token(node: ast.AST) -> str:
    """Return the identifier or string literal of `node`, or ""."""
    match node:
        case ast.Name(text) | ast.Attribute(attr=text) | ast.arg(text) | ast.Constant(str(text)):
            return text
    return ""


def _match_lookup(node: ast.AST) -> tuple[ast.AST, ast.AST] | None:
    """Return the mapping and the key, if `node` is a key lookup."""
    match node:
        case ast.Subscript(mapping, key) | ast.Compare(key, [ast.In() | ast.NotIn()], [mapping]):
            return mapping, key
        case ast.Call(ast.Attribute(mapping, method), [key, *_]) if method in LOOKUP_METHODS:
            return mapping, key
    return None


def _is_formatted_string(key: ast.AST) -> bool:
    has_text = any(isinstance(getattr(node, "value", None), str) for node in ast.walk(key))
    return has_text and isinstance(key, ast.JoinedStr | ast.BinOp | ast.Call)
