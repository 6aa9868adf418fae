"""The translator's entry point: converts a script's text to the source that a bot process runs."""

import ast
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rpsarena.loading.constants import list_string_constants, replace_constants
from rpsarena.loading.python2.ast_utils import create_syntax_error
from rpsarena.loading.python2.dialects import (
    find_python3_syntax,
    is_dialect_ambiguous,
    uses_python3_api,
)
from rpsarena.loading.python2.render import render_source
from rpsarena.loading.python2.rounds import build_play_generator
from rpsarena.loading.python2.script import Dialect, PreparedScript
from rpsarena.loading.python2.syntax import parse_python2
from rpsarena.loading.python2.translate import build_runtime_imports, translate_tree

# The tree depth of an `elif` or `+` chain equals its length.
RECURSION_LIMIT = 10_000


def prepare_script(
    text: str, dialect: Dialect | None, *, per_round: bool, constants: dict[str, Any] | None = None
) -> PreparedScript:
    """Translate `text` without running it, or raise SyntaxError.

    With `per_round`, the source defines a generator `__play__()`: once primed, it is sent the
    script's `input` and yields its `output`. Otherwise the source is an ordinary module.
    `constants` has new values for module-level constants.
    """
    text = text.removeprefix("\ufeff")
    if "\0" in text:
        line_number = text.partition("\0")[0].count("\n") + 1
        raise create_syntax_error("the file contains a null byte", line_number)
    with _configure_parser():
        tree, dialect, is_ambiguous = _parse_script(text, dialect)
        if constants:
            replace_constants(tree, constants)
        elif dialect == "python3" and not per_round:
            return PreparedScript(text, list(range(1, text.count("\n") + 2)), dialect, is_ambiguous)
        runtime_builtins = (
            translate_tree(tree, is_module=not per_round) if dialect == "python2" else set()
        )
        future_imports = [node for node in tree.body if getattr(node, "module", "") == "__future__"]
        tree.body = [node for node in tree.body if node not in future_imports]
        if per_round:
            tree.body = [build_play_generator(tree, runtime_builtins)]
        tree.body[:0] = future_imports + build_runtime_imports(tree, runtime_builtins)
        return PreparedScript(*render_source(tree), dialect, is_ambiguous)


def scan_string_constants(text: str, dialect: Dialect | None) -> list[str]:
    with _configure_parser():
        return list_string_constants(_parse_script(text, dialect)[0])


@contextmanager
def _configure_parser() -> Iterator[None]:
    """Temporarily increase the recursion limit and suppress warnings."""
    previous_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(previous_limit, RECURSION_LIMIT))
    try:
        with warnings.catch_warnings(action="ignore"):  # such as for "\d", or `x is 1`
            yield
    except RecursionError, MemoryError:
        raise create_syntax_error("the script is nested too deeply", 1) from None
    finally:
        sys.setrecursionlimit(previous_limit)


def _parse_script(text: str, dialect: Dialect | None) -> tuple[ast.Module, Dialect, bool]:
    """Return the tree, the dialect (detected if `dialect` is None) and whether it is ambiguous."""
    first_line = text.partition("\n")[0]
    has_python3_shebang = first_line.startswith("#!") and "python3" in first_line
    if dialect == "python3" or (dialect is None and has_python3_shebang):
        return _parse_python3(text), "python3", False
    if dialect == "python2":
        return _parse_strict_python2(text), "python2", False
    try:
        python3_tree = _parse_python3(text)
    except SyntaxError as python3_error:
        try:
            return _parse_strict_python2(text), "python2", False
        except SyntaxError as python2_error:
            # The dialect that fails on the later line is more likely the intended one.
            raise max(python3_error, python2_error, key=lambda error: error.lineno or 0) from None
    if uses_python3_api(python3_tree):
        return python3_tree, "python3", False
    try:
        return _parse_strict_python2(text), "python2", is_dialect_ambiguous(python3_tree)
    except SyntaxError:
        return python3_tree, "python3", False


def _parse_python3(text: str) -> ast.Module:
    compile(text, "<script>", "exec", dont_inherit=True)  # detects errors that `ast.parse` misses
    return ast.parse(text)


def _parse_strict_python2(text: str) -> ast.Module:
    tree = parse_python2(text)
    if line_number := find_python3_syntax(tree):
        raise create_syntax_error("this syntax requires Python 3", line_number)
    return tree
