"""Translation of comparisons. Python 2 ordered values of any two types, which scripts rarely need.

An expression without side effects runs natively, and is retried with Python 2's slower rules only
after a TypeError. Any other expression always uses those rules.
"""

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
    walk_tree,
)
from rpsarena.loading.python2.name_analysis import NameAnalysis, ValueType

ORDERING_OPERATORS = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
ORDERING_FUNCTIONS = {"max", "min"}
PURE_FUNCTIONS = {
    *("len", "abs", "int", "float", "str", "sum", "max", "min", "sorted", "list", "tuple"),
    *("xrange", "izip", "enumerate", "round", "iter", "pow", "any", "all", "type", "range"),
    *("divide_operands", "convert_to_str", "convert_view_to_list", "is_identical"),
}
PURE_METHODS = {"get", "count", "index", "find", "rfind", "keys", "values", "items", "join"}
RESULT_VARIABLE = TEMPORARY_PREFIX + "result"
# Each guarded `elif` adds one indentation level, and Python allows 100.
MAX_GUARD_DEPTH = 40

FIRST_EVALUATED_FIELDS: dict[type, str] = {ast.If: "test", ast.For: "iter"}
GuardedStatement = ast.If | ast.For | ast.Assign | ast.AugAssign | ast.Return | ast.Expr


def is_idempotent(expression: ast.AST, analysis: NameAnalysis) -> bool:
    """Return whether evaluating `expression` twice has the same effect as evaluating it once."""
    nodes = walk_tree(expression)
    key_functions = [node.value for node in nodes if isinstance(node, ast.keyword)]
    for node in nodes:
        # The body of a stored lambda runs later, outside the `try` statement that retries.
        if isinstance(node, ast.Yield) or (type(node) is ast.Lambda and node not in key_functions):
            return False
        if analysis.may_store_iterators and _may_iterate(node):
            return False
        if isinstance(node, ast.Call):
            callbacks = [
                keyword.value for keyword in node.keywords if keyword.arg in ("key", "cmp")
            ]
            if not all(_is_pure(function, analysis) for function in [node.func, *callbacks]):
                return False
    return True


def _may_iterate(node: ast.AST) -> bool:
    if isinstance(node, ast.Compare):
        return any(isinstance(operator, ast.In | ast.NotIn) for operator in node.ops)
    return isinstance(node, ast.Call | ast.comprehension)


def _is_pure(function: ast.expr, analysis: NameAnalysis) -> bool:
    name = analysis.resolve_name(function).removeprefix(HELPER_PREFIX)
    if name in PURE_FUNCTIONS or name.startswith("math.") or isinstance(function, ast.Lambda):
        return True
    method = getattr(function, "attr", "")
    return method in PURE_METHODS and method not in analysis.defined_attributes


def _is_ordering(operator: ast.cmpop) -> bool:
    return type(operator) in ORDERING_OPERATORS


class ComparisonTransformer(BaseTransformer):
    def __init__(self, analysis: NameAnalysis) -> None:
        self.analysis = analysis
        self.depth = 0

    def _may_mix_types(self, node: ast.AST) -> bool:
        analysis = self.analysis
        if isinstance(node, ast.Compare) and any(map(_is_ordering, node.ops)):
            operands = [node.left, *node.comparators]
        elif isinstance(node, ast.Call) and analysis.resolve_name(node.func) in ORDERING_FUNCTIONS:
            if len(node.args) < 2 or node.keywords:
                return True
            operands = node.args
        else:
            return False
        are_numbers = analysis.has_type(ValueType.NUMBER, *operands)
        return not (are_numbers or analysis.has_type(ValueType.STR, *operands))

    def _guard_statement(self, node: GuardedStatement) -> list[ast.stmt]:
        guards: list[ast.stmt] = []
        if self.depth < MAX_GUARD_DEPTH:
            field = FIRST_EVALUATED_FIELDS.get(type(node), "value")
            if value := getattr(node, field):
                setattr(node, field, self._hoist_expression(value, node, guards))
        self.depth += 1
        self.generic_visit(node)
        self.depth -= 1
        return [*guards, node]

    visit_If = visit_For = visit_Return = _guard_statement
    visit_Assign = visit_AugAssign = visit_Expr = _guard_statement

    def _hoist_expression(
        self, value: ast.expr, location: ast.stmt, guards: list[ast.stmt]
    ) -> ast.expr:
        """Move the idempotent part of `value` into a `try` in `guards`. Return the remainder."""
        if not any(map(self._may_mix_types, walk_tree(value))):
            return value
        if is_idempotent(value, self.analysis):
            fallback = self.visit(copy.deepcopy(value))
            attempt = build_assignment(build_store(RESULT_VARIABLE), value, location)
            retry = build_assignment(build_store(RESULT_VARIABLE), fallback, location)
            handler = ast.ExceptHandler(build_load("TypeError"), None, [retry])
            guards.append(ast.Try([attempt], [handler], [], []))
            return build_load(RESULT_VARIABLE)
        match value:
            case ast.Call(function, [argument], []) if not isinstance(argument, ast.Starred):
                if is_idempotent(function, self.analysis):
                    value.args = [self._hoist_expression(argument, location, guards)]
        return value

    def visit_While(self, node: ast.While) -> ast.AST:
        if not node.orelse and any(map(self._may_mix_types, walk_tree(node.test))):
            exit_check = ast.If(node.test, [ast.Pass()], [ast.Break()], lineno=node.lineno)
            node.test = ast.Constant(True)
            node.body.insert(0, exit_check)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if self._may_mix_types(node):
            node.func = build_helper_load(self.analysis.resolve_name(node.func))
        self.generic_visit(node)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        may_mix_types = self._may_mix_types(node)
        self.generic_visit(node)
        if not may_mix_types or not all(map(_is_ordering, node.ops)):
            return node
        operands = [node.left, *node.comparators]
        if len(node.ops) == 1:
            return build_helper_call(ORDERING_OPERATORS[type(node.ops[0])], *operands)
        left, *comparators = (build_helper_call("Comparable", operand) for operand in operands)
        return ast.Compare(left, node.ops, [*comparators])
