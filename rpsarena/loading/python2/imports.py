"""Translation of imports of the modules that Python 3 changed or renamed."""

import ast

from rpsarena.loading.python2.ast_utils import (
    build_assignment,
    build_helper_call,
    build_store,
    walk_tree,
)
from rpsarena.loading.python2.runtime.modules import CHANGED_MODULES, list_public_names, load_module


def expand_star_imports(tree: ast.Module) -> None:
    """Replace `*` in imports from `math` and `random`: it prevents the resolution of any name."""
    statements = [node for node in tree.body if isinstance(node, ast.ImportFrom)]
    for statement in statements:
        if statement.names[0].name == "*" and statement.module in ("math", "random"):
            used_names = {node.id for node in walk_tree(tree) if isinstance(node, ast.Name)}
            names = used_names.intersection(list_public_names(load_module(statement.module)))
            if names and not used_names & {"eval", "exec"}:
                statement.names = [ast.alias(name) for name in sorted(names)]


def translate_import(node: ast.Import) -> list[ast.stmt]:
    return [
        _build_alias_assignment(alias, _build_load_module_call(alias.name), node)
        if alias.name in CHANGED_MODULES
        else ast.copy_location(ast.Import([alias]), node)
        for alias in node.names
    ]


def translate_from_import(node: ast.ImportFrom) -> list[ast.stmt]:
    if node.module == "__future__":
        return [ast.Pass()]
    if node.level or node.module not in CHANGED_MODULES:
        return [node]
    module = _build_load_module_call(node.module)
    if node.names[0].name == "*":
        return [ast.copy_location(ast.Expr(build_helper_call("import_star", module)), node)]
    return [
        _build_alias_assignment(alias, ast.Attribute(module, alias.name, ast.Load()), node)
        for alias in node.names
    ]


def _build_alias_assignment(alias: ast.alias, value: ast.expr, location: ast.stmt) -> ast.Assign:
    return build_assignment(build_store(alias.asname or alias.name), value, location)


def _build_load_module_call(name: str) -> ast.expr:
    return build_helper_call("load_module", ast.Constant(name))
