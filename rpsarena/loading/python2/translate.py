"""Transformation of a parsed Python 2 script so that it keeps its semantics on Python 3."""

import ast
import copy

from rpsarena.loading.python2.ast_utils import (
    HELPER_PREFIX,
    TEMPORARY_PREFIX,
    BaseTransformer,
    build_assignment,
    build_helper_call,
    build_helper_load,
    build_load,
    build_store,
    collect_bound_names,
    walk_scope,
    walk_tree,
)
from rpsarena.loading.python2.calls import CHANGED_ATTRIBUTES, translate_call
from rpsarena.loading.python2.comparisons import ComparisonTransformer, is_idempotent
from rpsarena.loading.python2.functions import catch_stop_iteration
from rpsarena.loading.python2.imports import (
    expand_star_imports,
    translate_from_import,
    translate_import,
)
from rpsarena.loading.python2.iteration_order import ORDERED_TYPES, find_ordered_containers
from rpsarena.loading.python2.leaks import capture_class_variables, emulate_leaks
from rpsarena.loading.python2.name_analysis import NameAnalysis, ValueType
from rpsarena.loading.python2.runtime import CHANGED_BUILTINS
from rpsarena.loading.python2.runtime.classes import CHANGED_SPECIAL_METHODS
from rpsarena.loading.python2.syntax import parse_python2

RUNTIME_MODULE = "rpsarena.loading.python2.runtime"
# Python 2 presized the hash table of a dict literal with more keys than this.
MAX_UNSIZED_DICT_KEYS = 5


def translate_tree(tree: ast.Module, *, is_module: bool) -> set[str]:
    """Rewrite `tree` in place. Return the names of the built-ins that the runtime must provide."""
    expand_star_imports(tree)
    analysis = NameAnalysis(tree, is_module)
    emulate_leaks(analysis)
    if "exec" in analysis.loaded_names:
        _translate_embedded_code(analysis)
    _Translator(analysis, find_ordered_containers(analysis, is_module=is_module)).visit(tree)
    ComparisonTransformer(analysis).visit(tree)
    if {"eval", "exec"} & analysis.unbound_names:
        return set(CHANGED_BUILTINS)
    # A script that has a variable named `max` may also use the built-in.
    shadowed_builtins = {"max", "min"} & analysis.bound_names
    return (CHANGED_BUILTINS | shadowed_builtins) & analysis.loaded_names


def build_runtime_imports(tree: ast.Module, runtime_builtins: set[str]) -> list[ast.stmt]:
    used_names = {node.id for node in walk_tree(tree) if isinstance(node, ast.Name)}
    helper_names = sorted(name for name in used_names if name.startswith(HELPER_PREFIX))
    aliases = [ast.alias(name.removeprefix(HELPER_PREFIX), name) for name in helper_names]
    aliases += map(ast.alias, sorted(runtime_builtins))
    return [ast.ImportFrom(RUNTIME_MODULE, aliases, 0)] if aliases else []


def _translate_embedded_code(analysis: NameAnalysis) -> None:
    """Translate string literals passed to `exec` or `compile`, directly or through a variable."""
    code_nodes = [
        node.args[0]
        for node in analysis.nodes
        if isinstance(node, ast.Call) and node.args
        if getattr(node.func, "id", "") in ("exec", "compile")
    ]
    variables = {node.id for node in code_nodes if isinstance(node, ast.Name)}
    code_nodes += [
        node.value
        for node in analysis.nodes
        if isinstance(node, ast.Assign) and collect_bound_names(node.targets) & variables
    ]
    for literal in code_nodes:
        if isinstance(literal, ast.Constant) and isinstance(literal.value, str):
            try:
                tree = parse_python2(literal.value)
            except SyntaxError:
                continue  # a code fragment, or an error that the script raises at run time
            runtime_builtins = translate_tree(tree, is_module=True)
            tree.body[:0] = build_runtime_imports(tree, runtime_builtins)
            literal.value = ast.unparse(tree)


def _build_classic_division(left: ast.expr, right: ast.expr) -> ast.expr:
    """Build Python 2's `left / right`. Inline the int and float cases for names and constants."""
    quotient: ast.expr = build_helper_call("divide_operands", left, right)
    if not all(isinstance(operand, ast.Name | ast.Constant) for operand in (left, right)):
        return quotient
    left_type = build_helper_call("type", left)
    right_type = build_helper_call("type", right)
    are_ints = ast.Compare(left_type, [ast.Is(), ast.Is()], [right_type, build_helper_load("int")])
    quotient = ast.IfExp(are_ints, ast.BinOp(left, ast.FloorDiv(), right), quotient)
    is_float = ast.Compare(left_type, [ast.Is()], [build_helper_load("float")])
    return ast.IfExp(is_float, ast.BinOp(left, ast.Div(), right), quotient)


class _Translator(BaseTransformer):
    def __init__(self, analysis: NameAnalysis, ordered_containers: set[ast.AST]) -> None:
        self.analysis = analysis
        self.ordered_containers = ordered_containers

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        return translate_import(node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        return translate_from_import(node)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node in self.ordered_containers:
            return build_helper_load(ORDERED_TYPES[self.analysis.resolve_name(node)])
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if node in self.ordered_containers:
            return build_helper_load(ORDERED_TYPES[self.analysis.resolve_name(node)])
        self.generic_visit(node)
        if node.attr not in CHANGED_ATTRIBUTES or not isinstance(node.ctx, ast.Load):
            return node
        is_called = getattr(self.analysis.parents.get(node), "func", None) is node
        if node.attr in self.analysis.defined_attributes and not is_called:
            return node
        return build_helper_call("get_attribute", node.value, ast.Constant(node.attr))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if node.func in self.ordered_containers and self.analysis.resolve_name(node.func) == "dict":
            node.func = build_helper_load("create_dict" if node.args or node.keywords else "Dict")
        elif node in self.analysis.parents and (replacement := translate_call(node, self.analysis)):
            return self.generic_visit(replacement)
        return self.generic_visit(node)

    def visit_Dict(self, node: ast.Dict) -> ast.expr:
        self.generic_visit(node)
        if node not in self.ordered_containers:
            return node
        if len(node.keys) > MAX_UNSIZED_DICT_KEYS:
            return build_helper_call("create_presized_dict", node, ast.Constant(len(node.keys)))
        return build_helper_call("Dict", node) if node.keys else build_helper_call("Dict")

    def visit_DictComp(self, node: ast.DictComp) -> ast.expr:
        self.generic_visit(node)
        return build_helper_call("Dict", node) if node in self.ordered_containers else node

    def visit_Set(self, node: ast.Set) -> ast.expr:
        self.generic_visit(node)
        elements = ast.List(node.elts, ast.Load())
        return build_helper_call("Set", elements) if node in self.ordered_containers else node

    def visit_SetComp(self, node: ast.SetComp) -> ast.expr:
        self.generic_visit(node)
        elements = ast.ListComp(node.elt, node.generators)
        return build_helper_call("Set", elements) if node in self.ordered_containers else node

    def visit_Delete(self, node: ast.Delete) -> list[ast.stmt]:
        """Use `delete_item`: in a Python 2 dict, tombstones affect the order of later keys."""
        self.generic_visit(node)
        statements: list[ast.stmt] = []
        for target in node.targets:
            if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
                call = build_helper_call("delete_item", target.value, target.slice)
                statements.append(ast.Expr(call))
            else:
                statements.append(ast.Delete([target]))
        return [ast.copy_location(statement, node) for statement in statements]

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        is_classic_division = self.analysis.may_divide_integers(node)
        is_floor_division = is_classic_division and self.analysis.has_type(
            ValueType.INT, node.left, node.right
        )
        self.generic_visit(node)
        if is_floor_division:
            return ast.BinOp(node.left, ast.FloorDiv(), node.right)
        if is_classic_division:
            return _build_classic_division(node.left, node.right)
        match node:
            case ast.BinOp(ast.Constant(str(template)), ast.Mod()) if "%s" in template:
                return build_helper_call("interpolate_string", node.left, node.right)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Compare(ast.NamedExpr()) | ast.Compare(
                _, _, [ast.Constant(None | True | False)]
            ):
                return node
            case ast.Compare(left, [ast.Is() | ast.IsNot() as operator], [right]):
                is_negated = type(operator) is ast.IsNot
                if isinstance(right, ast.Constant) and right.value in ("", "R", "P", "S"):
                    return ast.Compare(left, [ast.NotEq() if is_negated else ast.Eq()], [right])
                call = build_helper_call("is_identical", left, right)
                return ast.UnaryOp(ast.Not(), call) if is_negated else call
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        is_classic_division = self.analysis.may_divide_integers(node)
        self.generic_visit(node)
        if not is_classic_division:
            return node
        if is_idempotent(node.target, self.analysis):
            dividend = copy.deepcopy(node.target)
            dividend.ctx = ast.Load()
            quotient = _build_classic_division(dividend, node.value)
            return build_assignment(node.target, quotient, node)
        node.value = build_helper_call("Divisor", node.value)
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        """Bind the exception through a temporary, which Python 3 unbinds after the handler."""
        if node.name:
            temporary_name = TEMPORARY_PREFIX + "error"
            assignment = build_assignment(build_store(node.name), build_load(temporary_name), node)
            node.body.insert(0, assignment)
            node.name = temporary_name
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        catch_stop_iteration(node)
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self.generic_visit(node)
        capture_class_variables(node)
        if collect_bound_names(walk_scope(node.body)) & CHANGED_SPECIAL_METHODS:
            node.decorator_list.append(build_helper_load("patch_class"))
        return node
