"""Conversion of a script that is executed once per round to a generator that is resumed instead."""

import ast
import builtins
from collections import defaultdict

from rpsarena.loading.python2.ast_utils import (
    COMPREHENSION_NODES,
    FUNCTION_NODES,
    HELPER_PREFIX,
    SCOPE_NODES,
    TEMPORARY_PREFIX,
    BaseTransformer,
    build_assignment,
    build_helper_call,
    build_load,
    collect_bound_names,
    get_bound_name,
    list_children,
    walk_scope,
    walk_tree,
)

FIRST_ROUND_FLAG = TEMPORARY_PREFIX + "first_round"
# `output` stays unbound until the script assigns it: some scripts detect the first round that way.
GENERATOR_TEMPLATE = f"""
def __play__():
    {FIRST_ROUND_FLAG} = True
    input = yield
    while True:
        {FIRST_ROUND_FLAG} = False
        try:
            {TEMPORARY_PREFIX}move = output
        except NameError:
            {TEMPORARY_PREFIX}move = None
        input = yield {TEMPORARY_PREFIX}move
"""
# Functions and attributes that give a script dynamic access to its variables.
REFLECTION_NAMES = {
    *("eval", "exec", "globals", "locals", "vars", "dir"),
    *("_getframe", "currentframe", "f_globals", "__globals__", HELPER_PREFIX + "import_star"),
}
CLASS_REFLECTION_NAMES = {"__class__", "type", "isinstance", "super", "setattr", "classmethod"}


def build_play_generator(script: ast.Module, predefined_names: set[str]) -> ast.FunctionDef:
    """Wrap `script` in `__play__`. The module binds `predefined_names` before the first round."""
    nodes = walk_tree(script)
    variables = [node for node in nodes if isinstance(node, ast.Name)]
    callee_names = {_get_callee_name(node) for node in nodes if isinstance(node, ast.Call)}
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    has_star_import = "*" in collect_bound_names(nodes)
    uses_reflection = has_star_import or bool(REFLECTION_NAMES & (callee_names | attributes))

    top_level_nodes = walk_scope(script.body, stop_types=(*FUNCTION_NODES, ast.ClassDef))
    global_names = collect_bound_names(top_level_nodes) - {"*"} | {"input", "output"}
    if not uses_reflection:
        builtin_names = vars(builtins).keys() - {"input"}
        global_names &= _collect_shared_names(script) | predefined_names | builtin_names
        used_names = attributes | {variable.id for variable in variables}
        include_classes = not CLASS_REFLECTION_NAMES & used_names
        script.body = _guard_invariant_definitions(script.body, nodes, include_classes)
    _FunctionBodyTransformer().visit(script)

    generator = ast.parse(GENERATOR_TEMPLATE).body[0]
    assert isinstance(generator, ast.FunctionDef)
    loop = generator.body[-1]
    assert isinstance(loop, ast.While)
    for node in walk_tree(generator):
        node.lineno = 1  # type: ignore[attr-defined]
    loop.body[:0] = script.body
    if global_names := {name for name in global_names if not name.startswith(TEMPORARY_PREFIX)}:
        generator.body.insert(0, ast.Global(sorted(global_names)))
    return generator


def _get_callee_name(call: ast.Call) -> str | None:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", None)


def _collect_shared_names(script: ast.Module) -> set[str]:
    """Return the names that must stay global, because an inner scope defines or uses them."""
    scopes = [node for node in walk_scope(script.body) if isinstance(node, SCOPE_NODES)]
    return collect_bound_names(scopes).union(*map(_collect_free_names, scopes))


def _collect_free_names(scope: ast.AST) -> set[str]:
    nodes = walk_scope(list_children(scope))
    inner_scopes = [node for node in nodes if isinstance(node, SCOPE_NODES)]
    used_names = {node.id for node in nodes if isinstance(node, ast.Name)}
    used_names.update(*map(_collect_free_names, inner_scopes))
    if isinstance(scope, COMPREHENSION_NODES):
        targets = (node for loop in scope.generators for node in walk_tree(loop.target))
        return used_names - collect_bound_names(targets)
    if not isinstance(scope, FUNCTION_NODES):
        return used_names
    global_names = {
        name for node in walk_tree(scope) if isinstance(node, ast.Global) for name in node.names
    }
    return used_names - collect_bound_names(nodes) | global_names


def _guard_invariant_definitions(
    body: list[ast.stmt], nodes: list[ast.AST], include_classes: bool
) -> list[ast.stmt]:
    """Restrict to the first round the imports and definitions that are the same in every round."""
    bindings: dict[str, set[ast.AST | str]] = defaultdict(set)
    for node in nodes:
        if name := get_bound_name(node):
            bindings[name].add(node)
    for statement in filter(_is_import, nodes):  # duplicate imports count as one binding
        for node in list_children(statement):
            if name := get_bound_name(node):
                bindings[name].discard(node)
                bindings[name].add(_build_import_key(statement, node))
    callees = {node.func for node in nodes if isinstance(node, ast.Call)}
    # An object that is only called gets no attributes, so redefining it has no effect.
    escaping_names = {
        node.id for node in nodes if isinstance(node, ast.Name) and node not in callees
    }

    def is_invariant(statement: ast.stmt) -> bool:
        if _is_import(statement):
            names = collect_bound_names(list_children(statement))
            return all(len(bindings[name]) == 1 for name in names)
        if isinstance(statement, ast.FunctionDef) or (
            include_classes and isinstance(statement, ast.ClassDef)
        ):
            name = statement.name
            is_bound_once = len(bindings[name]) == 1
            return is_bound_once and name not in escaping_names and _is_constant(statement)
        return False

    return [
        ast.If(build_load(FIRST_ROUND_FLAG), [node], []) if is_invariant(node) else node
        for node in body
    ]


def _is_import(node: ast.AST) -> bool:
    if isinstance(node, ast.Assign):  # the translated import of a module that Python 3 changed
        value = node.value.value if isinstance(node.value, ast.Attribute) else node.value
        loader_name = HELPER_PREFIX + "load_module"
        return isinstance(value, ast.Call) and _get_callee_name(value) == loader_name
    return isinstance(node, ast.Import | ast.ImportFrom)


def _build_import_key(statement: ast.AST, binding: ast.AST) -> str:
    if isinstance(binding, ast.alias):
        return f"{getattr(statement, 'module', '')}:{binding.name}"
    return ast.dump(statement)


def _is_constant(statement: ast.stmt) -> bool:
    """Return whether a definition or class-body statement has the same result on every run."""
    match statement:
        case ast.FunctionDef(decorator_list=[], args=parameters):
            defaults = filter(None, [*parameters.defaults, *parameters.kw_defaults])
            return all(isinstance(default, ast.Constant) for default in defaults)
        case ast.ClassDef(decorator_list=[], keywords=[], bases=[] | [ast.Name("object")]):
            return all(map(_is_constant, statement.body))
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Assign(value=ast.Constant()):
            return True
    return False


class _FunctionBodyTransformer(BaseTransformer):
    """Replaces module-level constructs that are invalid or behave differently in a function."""

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, (*FUNCTION_NODES, ast.ClassDef)):
            return node
        return super().visit(node)  # type: ignore[no-any-return]

    def visit_Global(self, node: ast.Global) -> ast.stmt:
        return ast.Pass()

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        if not node.value:
            return ast.Pass()
        return build_assignment(node.target, self.visit(node.value), node)  # type: ignore[arg-type]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        if node.names[0].name != "*":
            return node
        module_name = ast.Constant("." * node.level + (node.module or ""))
        return ast.copy_location(ast.Expr(build_helper_call("import_star", module_name)), node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        namespace = build_helper_call("get_globals")
        match node:
            case ast.Call(ast.Name("locals" | "vars"), []):
                return namespace
            case ast.Call(ast.Name("dir"), []):
                return build_helper_call("sorted", namespace)
            case ast.Call(ast.Name("exec"), [_]):
                node.args.append(namespace)
        return node
