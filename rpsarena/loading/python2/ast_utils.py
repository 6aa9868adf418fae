"""Utilities for traversing and building abstract syntax trees."""

import ast
from collections.abc import Iterable, Iterator

HELPER_PREFIX = "_py2_"  # marks names that are imported from the runtime
TEMPORARY_PREFIX = "_tmp_"

FUNCTION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSION_NODES = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SCOPE_NODES = (*FUNCTION_NODES, *COMPREHENSION_NODES, ast.ClassDef)
# Context and operator nodes, such as Load and Add, have no fields and are shared between parents.
SINGLETON_NODES = (ast.expr_context, ast.operator, ast.cmpop, ast.boolop, ast.unaryop)


def list_children(node: ast.AST) -> list[ast.AST]:
    """Return the children except SINGLETON_NODES. Several times faster than `iter_child_nodes`."""
    if type(node) is ast.Name or type(node) is ast.Constant:
        return []
    children = []
    for field in node._fields:
        value = getattr(node, field, None)
        if type(value) is list:
            children += [
                element
                for element in value
                if isinstance(element, ast.AST) and not isinstance(element, SINGLETON_NODES)
            ]
        elif isinstance(value, ast.AST) and not isinstance(value, SINGLETON_NODES):
            children.append(value)
    return children


def walk_tree(root: ast.AST) -> list[ast.AST]:
    nodes = [root]
    for node in nodes:
        nodes += list_children(node)
    return nodes


def walk_scope(
    body: Iterable[ast.AST], stop_types: tuple[type, ...] = SCOPE_NODES
) -> list[ast.AST]:
    """Return the nodes in `body`. Nodes of `stop_types` are included, but not their children."""
    nodes = list(body)
    for node in nodes:
        if not isinstance(node, stop_types):
            nodes += list_children(node)
    return nodes


def iter_blocks(statement: ast.AST) -> Iterator[list[ast.stmt]]:
    """Yield the statement lists that are directly inside `statement`."""
    handlers = getattr(statement, "handlers", ())
    for clause in statement, *handlers, *getattr(statement, "cases", ()):
        for field in "body", "orelse", "finalbody":
            if block := getattr(clause, field, None):
                yield block


def get_bound_name(node: ast.AST) -> str | None:
    """Return the name that `node` itself binds or deletes, or None."""
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.arg):
        return node.arg
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    # Definitions, `except ... as name`, and capture patterns.
    return getattr(node, "name", None) or getattr(node, "rest", None)


def collect_bound_names(nodes: Iterable[ast.AST]) -> set[str]:
    return set(filter(None, map(get_bound_name, nodes)))


def build_load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def build_store(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


def build_helper_load(name: str) -> ast.Name:
    return build_load(HELPER_PREFIX + name)


def build_helper_call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(build_helper_load(name), list(arguments), [])


def build_assignment(
    target: ast.expr, value: ast.expr, location: ast.stmt | ast.excepthandler
) -> ast.Assign:
    return ast.Assign([target], value, lineno=location.lineno)


def create_syntax_error(message: str, line_number: int | None) -> SyntaxError:
    return SyntaxError(message, ("<script>", line_number or 1, None, None))


class BaseTransformer(ast.NodeTransformer):
    """A transformer that skips `generic_visit` for leaves, which are most of a tree's nodes."""

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return node
