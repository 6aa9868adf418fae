"""Python 2's list comprehensions, whose loop variables leak into the enclosing scope."""

import ast
from collections.abc import Iterator

from rpsarena.loading.python2.ast_utils import (
    COMPREHENSION_NODES,
    FUNCTION_NODES,
    TEMPORARY_PREFIX,
    build_load,
    build_store,
    collect_bound_names,
    walk_scope,
    walk_tree,
)
from rpsarena.loading.python2.name_analysis import NameAnalysis


def has_observable_leaks(analysis: NameAnalysis) -> bool:
    return any(_find_observable_leaks(analysis))


def emulate_leaks(analysis: NameAnalysis) -> None:
    """Rewrite `for i in x` as `for t in x if (i := t) is t` if `i` may be read afterwards."""
    for comprehension, names in list(_find_observable_leaks(analysis)):
        for loop in comprehension.generators:
            for node in walk_tree(loop.target):
                if isinstance(node, ast.Name) and node.id in names:
                    temporary = build_load(TEMPORARY_PREFIX + node.id)
                    assignment = ast.NamedExpr(build_store(node.id), temporary)
                    loop.ifs.insert(0, ast.Compare(assignment, [ast.Is()], [temporary]))
                    node.id = temporary.id


def capture_class_variables(class_node: ast.ClassDef) -> None:
    """Pass class variables to comprehensions. Python 3 exposes them only to the first iterable."""
    defined_names: set[str] = set()
    for statement in class_node.body:
        if isinstance(statement, ast.Assign) and any(
            isinstance(node, ast.ListComp) for node in walk_scope([statement.value])
        ):
            nodes = walk_tree(statement.value)
            used_names = {node.id for node in nodes if isinstance(node, ast.Name)}
            if names := sorted(defined_names & used_names):
                parameters = ast.arguments([], [*map(ast.arg, names)], None, [], [], None, [])
                function = ast.Lambda(parameters, statement.value)
                statement.value = ast.Call(function, [*map(build_load, names)], [])
        defined_names |= collect_bound_names(walk_scope([statement]))


def _find_observable_leaks(analysis: NameAnalysis) -> Iterator[tuple[ast.ListComp, set[str]]]:
    comprehensions_by_scope: dict[ast.AST, list[ast.ListComp]] = {}
    for node in analysis.nodes:
        if isinstance(node, ast.ListComp) and (scope := _find_target_scope(node, analysis)):
            comprehensions_by_scope.setdefault(scope, []).append(node)
    for scope, comprehensions in comprehensions_by_scope.items():
        # Maps each name to the ancestors of the comprehensions that leak it.
        leak_ancestors: dict[str, set[ast.AST]] = {}
        for comprehension in comprehensions:
            for name in _collect_loop_variables(comprehension):
                ancestors = (parent for _, parent in _iter_ancestors(comprehension, analysis))
                leak_ancestors.setdefault(name, set()).update(ancestors)
        observed_names = {
            node.id
            for node in walk_tree(scope)
            if isinstance(node, ast.Name) and node.id in leak_ancestors
            if isinstance(node.ctx, ast.Load) or isinstance(analysis.parents[node], ast.AugAssign)
            if _may_read_leak(node, scope, leak_ancestors[node.id], analysis)
        }
        for comprehension in comprehensions:
            if names := observed_names & _collect_loop_variables(comprehension):
                yield comprehension, names


def _iter_ancestors(node: ast.AST, analysis: NameAnalysis) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Yield (child, parent) pairs from `node` up to the root."""
    while parent := analysis.parents.get(node):
        yield node, parent
        node = parent


def _find_target_scope(comprehension: ast.ListComp, analysis: NameAnalysis) -> ast.AST | None:
    """Return the leak's scope, or None if it is an expression or Python 3 forbids `:=` there."""
    for child, parent in _iter_ancestors(comprehension, analysis):
        if isinstance(parent, ast.FunctionDef | ast.Module):
            return parent
        if isinstance(parent, ast.comprehension) and child is parent.iter:
            break
        if isinstance(
            parent, ast.ClassDef | ast.Lambda | ast.GeneratorExp | ast.SetComp | ast.DictComp
        ):
            break
    return None


def _collect_loop_variables(node: ast.AST) -> set[str]:
    loops = getattr(node, "generators", [node])
    return collect_bound_names(target for loop in loops for target in walk_tree(loop.target))


def _may_read_leak(
    reference: ast.Name, scope: ast.AST, leak_ancestors: set[ast.AST], analysis: NameAnalysis
) -> bool:
    """Return False if an enclosing loop or function binds `reference` and has no leak of it."""
    iterating_loop: ast.AST | None = None  # the loop whose iterable contains `reference`
    for child, parent in _iter_ancestors(reference, analysis):
        if parent is scope:
            break
        if isinstance(parent, ast.comprehension) and child is parent.iter:
            iterating_loop = parent
        if isinstance(parent, FUNCTION_NODES):
            body = parent.body if isinstance(parent.body, list) else []
            nodes = walk_scope([parent.args, *body], stop_types=FUNCTION_NODES)
            is_global = any(
                reference.id in node.names for node in nodes if isinstance(node, ast.Global)
            )
            if reference.id in collect_bound_names(nodes) and not is_global:
                return False
        elif (
            (isinstance(parent, ast.For) and child in parent.body)
            or (
                isinstance(parent, COMPREHENSION_NODES)
                and iterating_loop is not parent.generators[0]
            )
        ) and reference.id in _collect_loop_variables(parent):
            return parent in leak_ancestors
    return True
