"""Translation of calls to built-ins and methods that changed. Common calls are inlined."""

import ast

from rpsarena.loading.python2.ast_utils import build_helper_call, build_helper_load
from rpsarena.loading.python2.name_analysis import EAGER_CONSUMERS, NameAnalysis, ValueType

VIEW_METHODS = {"keys", "values", "items"}
# Python 3 removed or changed these on built-in types, so the runtime's `get_attribute` finds them.
CHANGED_ATTRIBUTES = {
    *("has_key", "iterkeys", "itervalues", "iteritems", "viewkeys", "viewvalues", "viewitems"),
    *("next", "encode", "decode", "translate", "message", "func_name"),
}


def translate_call(node: ast.Call, analysis: NameAnalysis) -> ast.expr | None:
    """Return a replacement for `node`, or None. The caller must translate its arguments."""
    if isinstance(node.func, ast.Attribute) and node.func.attr == "sort":
        return ast.Call(build_helper_load("sort"), [node.func.value, *node.args], node.keywords)
    if node.keywords:
        return None
    if name := analysis.resolve_name(node.func):
        return _translate_function_call(name, node, analysis)
    if isinstance(node.func, ast.Attribute):
        return _translate_method_call(node.func, node, analysis)
    return None


def _translate_function_call(name: str, node: ast.Call, analysis: NameAnalysis) -> ast.expr | None:
    match name, node.args:
        case "range", _:
            lazy_call = build_helper_call("xrange", *node.args)
            can_be_lazy = _is_only_iterated(node, analysis, allow_mutation=True)
            return lazy_call if can_be_lazy else _build_list(lazy_call)
        case "zip", _:
            lazy_call = build_helper_call("izip", *node.args)
            return lazy_call if _is_only_iterated(node, analysis) else _build_list(lazy_call)
        case "str", [value] if not analysis.has_type(~ValueType.FLOAT, value):
            return build_helper_call("convert_to_str", value)
        case "map", [function, *iterables] if analysis.resolve_name(function) == "str":
            return build_helper_call("map", build_helper_load("convert_to_str"), *iterables)
        case "type", [value]:
            return build_helper_call("get_type", value)
        case "random.choice", [sequence]:
            return _inline_random_choice(sequence)
        case "random.randint", [ast.Constant(int(low)), ast.Constant(int(high))]:
            if 0 <= high - low < 2**52:
                offset = _build_random_index(ast.Constant(high - low + 1))
                return ast.BinOp(offset, ast.Add(), node.args[0])
    return None


def _translate_method_call(
    method: ast.Attribute, node: ast.Call, analysis: NameAnalysis
) -> ast.expr | None:
    name = method.attr
    receiver = method.value
    view_name = name.removeprefix("iter")
    if name in analysis.defined_attributes and name not in VIEW_METHODS:
        return None
    if view_name in VIEW_METHODS and not node.args:
        view = ast.Call(ast.Attribute(receiver, view_name, ast.Load()), [], [])
        if name in analysis.defined_attributes:
            return build_helper_call("convert_view_to_list", view)
        if _is_only_iterated(node, analysis, allow_mutation=name != view_name):
            return view
        return _build_list(view) if name == view_name else build_helper_call("iter", view)
    match name, node.args:
        case "has_key", [key]:
            return ast.Compare(key, [ast.In()], [receiver])
        case "next", []:
            return build_helper_call("next", receiver)
    return None


def _is_only_iterated(
    node: ast.Call, analysis: NameAnalysis, *, allow_mutation: bool = False
) -> bool:
    """With `allow_mutation`, also accept loops that could mutate the underlying container."""
    match analysis.parents.get(node):
        case ast.For(iter=iterable):
            return allow_mutation and iterable is node
        case ast.comprehension(iter=iterable) as loop:
            is_lazy = isinstance(analysis.parents[loop], ast.GeneratorExp)
            return iterable is node and (allow_mutation or not is_lazy)
        case ast.Call(function, [_]) if analysis.resolve_name(function) == "random.choice":
            return analysis.resolve_name(node.func) == "range"
        case ast.Call(function, [_]):
            return analysis.resolve_name(function) in EAGER_CONSUMERS
    return False


def _build_list(iterable: ast.expr) -> ast.expr:
    return ast.List([ast.Starred(iterable, ast.Load())], ast.Load())


def _inline_random_choice(sequence: ast.expr) -> ast.expr | None:
    length: ast.expr
    match sequence:
        case ast.Constant(str(text)):
            length = ast.Constant(len(text))
        case ast.List(elements) | ast.Tuple(elements):
            sequence = ast.Tuple(elements, ast.Load())
            length = ast.Constant(len(elements))
        case ast.Name():
            length = build_helper_call("len", sequence)
        case _:
            return None
    return ast.Subscript(sequence, _build_random_index(length), ast.Load())


def _build_random_index(length: ast.expr) -> ast.expr:
    return build_helper_call("floor", ast.BinOp(build_helper_call("random"), ast.Mult(), length))
