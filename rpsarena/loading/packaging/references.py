"""Static analysis of the modules that a bot's source imports, and the paths that it names."""

import ast
import json
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from rpsarena.core.files import get_cached
from rpsarena.core.source_digest import compute_source_digest, find_imported_names
from rpsarena.loading.formats.translation import translate_script

FILE_NAME = re.compile(r"[\w./\\ -]{1,200}")


class References(NamedTuple):
    imports: list[str]  # a relative import keeps its leading dots
    path_literals: list[str]  # the strings that may name a file or directory to read
    extends_sys_path: bool


def find_references(text: str) -> References:
    """Analyse Python 2 or 3 source. Return no references if `text` is neither."""
    cache_key = "references", compute_source_digest(__name__), sys.version, text
    encoded = get_cached(cache_key, lambda: json.dumps(_analyse_source(text)).encode())
    return References(*json.loads(encoded))


def _analyse_source(text: str) -> References:
    with (
        suppress(SyntaxError, RecursionError, ValueError),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            tree = ast.parse(text)
        except SyntaxError:
            tree = ast.parse(translate_script(text, None, per_round=False).source)
        nodes = list(ast.walk(tree))
        strings = set(_iter_strings(nodes)) - _find_write_only_paths(nodes)
        extended_lists = (
            node.value
            for node in nodes
            if isinstance(node, ast.Attribute) and node.attr in ("append", "insert", "extend")
        )
        return References(
            imports=sorted(set(find_imported_names(tree))),
            path_literals=sorted(filter(FILE_NAME.fullmatch, strings)),
            extends_sys_path="path" in map(_get_unqualified_name, extended_lists),
        )
    return References([], [], False)


def _iter_strings(nodes: list[ast.AST]) -> Iterator[str]:
    constants = (node.value for node in nodes if isinstance(node, ast.Constant))
    return (value for value in constants if type(value) is str)


def _get_unqualified_name(node: ast.AST) -> str:
    return getattr(node, "attr", "") or getattr(node, "id", "")


def _find_write_only_paths(nodes: list[ast.AST]) -> set[str]:
    """Find output files such as a log, which would change the bot's hash after every match."""
    assigned_nodes: dict[str, list[ast.AST]] = {}
    for node in nodes:
        if isinstance(node, ast.Assign):
            target = _get_unqualified_name(node.targets[0])
            assigned_nodes.setdefault(target, []).extend(ast.walk(node.value))
    written_paths = set[str]()
    read_paths = set[str]()
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        callee = _get_unqualified_name(call.func)
        modes = _iter_strings([*call.args[:2], *(keyword.value for keyword in call.keywords)])
        is_write = callee == "open" and any(re.fullmatch("[wax][bt+]*", mode) for mode in modes)
        is_write |= bool(re.match("write_|save|to_csv|basicConfig|.*FileHandler", callee))
        if is_write or re.search("open|read|load|from|parse|connect|exists", callee):
            call_nodes = list(ast.walk(call))
            names = filter(None, map(_get_unqualified_name, call_nodes))
            call_nodes += [node for name in names for node in assigned_nodes.get(name, [])]
            (written_paths if is_write else read_paths).update(_iter_strings(call_nodes))
    return written_paths - read_paths
