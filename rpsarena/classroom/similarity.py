"""Detects entries whose code is equal apart from comments, formatting and identifiers."""

import ast
import hashlib
import warnings
from collections import defaultdict

from rpsarena.loading.entrant import Entrant
from rpsarena.loading.formats.detection import decode_source
from rpsarena.loading.python2.ast_utils import collect_bound_names
from rpsarena.loading.specs import SubprocessBotSpec

IDENTIFIER_FIELDS = ("id", "arg", "name", "attr", "asname", "module")


def find_duplicate_code(bots: list[Entrant]) -> dict[str, list[str]]:
    """Map each bot's name to the names of its duplicates."""
    groups = defaultdict[str, list[str]](list)
    for bot in bots:
        groups[_compute_fingerprint(bot.subprocess_spec)].append(bot.name)
    return {
        name: [other for other in group if other != name]
        for group in groups.values()
        for name in group
    }


def _compute_fingerprint(spec: SubprocessBotSpec) -> str:
    """Hash the files that the bot uses, with the identifiers that it defines as numbers."""
    dependencies = [name for name in spec.original_paths if name != spec.entry_file]
    modules = [name for name in dependencies if name.endswith(".py")]
    sources = [spec.source_code, *(decode_source(spec.files[name]) for name in modules)]
    data = sorted(
        b"".join(spec.files[name].split()) for name in dependencies if name not in modules
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.Module([node for source in sources for node in ast.parse(source).body], [])
    except SyntaxError, RecursionError:
        return repr((sources, data))
    nodes = list(ast.walk(tree))
    defined_names = collect_bound_names(
        node for node in nodes if not isinstance(node, ast.alias) or node.asname
    )
    defined_names |= {
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    }
    defined_names |= {name.removesuffix(".py") for name in modules}
    for node in nodes:
        if isinstance(body := getattr(node, "body", None), list):  # remove docstrings
            body[:] = [
                statement
                for statement in body
                if not (
                    isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
                )
            ]
    placeholders: dict[str, str] = {}
    for node in ast.walk(tree):
        for field in IDENTIFIER_FIELDS:
            if isinstance(name := getattr(node, field, None), str) and name in defined_names:
                setattr(node, field, placeholders.setdefault(name, f"_{len(placeholders)}"))
        if isinstance(node, ast.Global | ast.Nonlocal):
            node.names = []  # the translator sorts them, so renaming would change their order
    return hashlib.sha256(repr((ast.dump(tree), data, spec.command)).encode()).hexdigest()
