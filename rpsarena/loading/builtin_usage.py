"""Static detection of a bot's use of the built-in bots."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress

from rpsarena.core.source_digest import find_imported_names
from rpsarena.loading.formats.detection import decode_source
from rpsarena.loading.specs import SubprocessBotSpec

FACTORY_NAME = "create_bot"
INTERNAL_MODULE = re.compile(r"rpsarena\.(strategies|players\.components)\b")
MAIN_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")


def may_call_create_bot(texts: Iterable[bytes]) -> bool:
    """A false positive only extends the bot's hash and its preloads."""
    texts = list(texts)
    words = b"rpsarena", FACTORY_NAME.encode()
    return all(any(word in text for text in texts) for word in words)


def find_builtin_usage(spec: SubprocessBotSpec) -> str:
    """Return the file and line at which the bot certainly uses a built-in bot, or ""."""
    for name in spec.original_paths:
        if b"rpsarena" not in spec.files[name]:
            continue
        is_entry_file = name == spec.entry_file
        source = spec.source_code if is_entry_file else decode_source(spec.files[name])
        with (
            suppress(SyntaxError, RecursionError, ValueError),
            warnings.catch_warnings(action="ignore"),
        ):
            nodes = list(_walk_tree(ast.parse(source), runs_as_main=bool(spec.command)))
            if line := min(_iter_usage_lines(nodes), default=0):
                line_map = spec.line_maps.get(name)
                return f"{name}, line {line_map[line - 1] if line_map else line}"
    return ""


def _walk_tree(tree: ast.AST, runs_as_main: bool) -> Iterator[ast.AST]:
    """Skip the body of `if __name__ == "__main__"`, such as a student's own test, if it is dead."""
    pending = [tree]
    for node in pending:
        yield node
        if isinstance(node, ast.If) and not runs_as_main and ast.unparse(node.test) in MAIN_GUARDS:
            pending += node.orelse
        else:
            pending += ast.iter_child_nodes(node)


def _iter_usage_lines(nodes: list[ast.AST]) -> Iterator[int]:
    factory_references = set[str]()
    for node in nodes:
        match node:
            case ast.Import(aliases):
                factory_references |= {
                    f"{alias.asname or alias.name}.{FACTORY_NAME}"
                    for alias in aliases
                    if alias.name == "rpsarena"
                }
            case ast.ImportFrom("rpsarena", aliases):
                factory_references |= {
                    alias.asname or FACTORY_NAME for alias in aliases if alias.name == FACTORY_NAME
                }
    for node in nodes:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.Call():
                if any(map(INTERNAL_MODULE.match, find_imported_names(node))):
                    yield node.lineno
            case ast.Name() | ast.Attribute(ast.Name()):
                if ast.unparse(node) in factory_references:
                    yield node.lineno
