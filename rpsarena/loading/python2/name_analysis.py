"""Static analysis of a script's names: their bindings, imports and inferred types.

Scopes are ignored: variables with the same name count as one, which is conservative.
"""

import ast
import sys
from collections import defaultdict
from enum import Flag, auto
from functools import cached_property

from rpsarena.loading.python2.ast_utils import get_bound_name, list_children


class ValueType(Flag):
    """The set of types that a value may have."""

    EMPTY = 0
    INT = auto()
    FLOAT = auto()
    STR = auto()
    SEQUENCE = auto()
    OTHER = auto()
    NUMBER = INT | FLOAT
    ANY = NUMBER | STR | SEQUENCE | OTHER


CONSTANT_TYPES = {
    int: ValueType.INT,
    bool: ValueType.INT,
    float: ValueType.FLOAT,
    str: ValueType.STR,
}
FUNCTION_RETURN_TYPES = {
    **dict.fromkeys(["len", "int", "ord", "cmp"], ValueType.INT),
    **dict.fromkeys(["random.randint", "random.randrange"], ValueType.INT),
    **dict.fromkeys(["float", "round", "random.random", "random.uniform"], ValueType.FLOAT),
    **dict.fromkeys(["math.log", "math.exp", "math.sqrt", "math.pow"], ValueType.FLOAT),
    **dict.fromkeys(["random.gauss", "random.gammavariate", "random.betavariate"], ValueType.FLOAT),
    **dict.fromkeys(["str", "chr", "repr"], ValueType.STR),
    **dict.fromkeys(["list", "tuple", "range", "xrange", "sorted", "zip"], ValueType.SEQUENCE),
    **dict.fromkeys(["map", "enumerate", "reversed", "collections.deque"], ValueType.SEQUENCE),
}
METHOD_RETURN_TYPES = {
    **dict.fromkeys(["count", "find", "rfind", "index"], ValueType.INT),
    **dict.fromkeys(["join", "upper", "lower"], ValueType.STR),
}
# Built-ins that can bind variables dynamically.
REFLECTION_BUILTINS = {"exec", "globals", "locals", "vars"}
# These accept any iterable and return before the script can mutate the underlying container.
EAGER_CONSUMERS = {"sum", "max", "min", "list", "tuple", "sorted", "set", "dict", "any", "all"}
ITERATOR_FUNCTIONS = {"iter", "enumerate", "reversed", "open", "file", "eval"}
ITERATOR_METHODS = {"iterkeys", "itervalues", "iteritems", "finditer", "next"}
ITERATOR_MODULES = {"itertools", "heapq", "csv", "io", "StringIO", "cStringIO"}


class NameAnalysis:
    def __init__(self, tree: ast.Module, is_module: bool = False) -> None:
        self._is_module = is_module
        self.nodes: list[ast.AST] = [tree]
        self.parents: dict[ast.AST, ast.AST] = {}
        self.loaded_names: set[str] = set()
        self.attributes: set[str] = set()
        self.defined_attributes: set[str] = set()  # attributes that the script may define
        self.future_features: set[str] = set()
        self._bindings: dict[str, list[ast.AST]] = defaultdict(list)
        for node in self.nodes:
            for child in list_children(node):
                self.parents[child] = node
                self.nodes.append(child)
            self._record_node(node)
        self.bound_names = set(self._bindings)
        self.unbound_names = self.loaded_names - self.bound_names
        self.uses_reflection = "*" in self.bound_names or bool(
            REFLECTION_BUILTINS & self.unbound_names
        )
        self._imports = {name: self._resolve_import(name) for name in self.bound_names}

    def _record_node(self, node: ast.AST) -> None:
        if name := get_bound_name(node):
            self._bindings[name].append(node)
            parent = self.parents[node]
            if ast.ClassDef in (type(parent), type(self.parents.get(parent))):
                self.defined_attributes.add(name)
            if getattr(parent, "module", "") == "__future__":
                self.future_features.add(name)
        elif isinstance(node, ast.Name):
            self.loaded_names.add(node.id)
        elif isinstance(node, ast.Attribute):
            self.attributes.add(node.attr)
            if not isinstance(node.ctx, ast.Load):
                self.defined_attributes.add(node.attr)

    def _resolve_import(self, name: str) -> str:
        qualified_names = set()
        for binding in self._bindings[name]:
            if not isinstance(binding, ast.alias):
                return ""
            module = getattr(self.parents[binding], "module", None)
            qualified_names.add(
                f"{module}.{binding.name}" if module else binding.name if binding.asname else name
            )
        return qualified_names.pop() if len(qualified_names) == 1 else ""

    def resolve_name(self, node: ast.AST) -> str:
        """Return the built-in ("len") or import ("random.choice") that `node` must be, or ""."""
        if isinstance(node, ast.Name):
            return self._imports.get(node.id, "" if "*" in self.bound_names else node.id)
        if isinstance(node, ast.Attribute) and (prefix := self.resolve_name(node.value)):
            qualified_name = f"{prefix}.{node.attr}"
            return "" if qualified_name in self._patched_names else qualified_name
        return ""

    @cached_property
    def _patched_names(self) -> set[str]:
        return {
            f"{self.resolve_name(node.value)}.{node.attr}"
            for node in self.nodes
            if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
            if not isinstance(node.ctx, ast.Load)
        }

    @cached_property
    def may_store_iterators(self) -> bool:
        """Whether a stored value may be an iterator, which can be consumed only once."""
        producers = filter(self._may_create_iterator, self.nodes)
        return self._is_module or self.uses_reflection or not all(map(self._is_consumed, producers))

    def _may_create_iterator(self, node: ast.AST) -> bool:
        match node:
            case ast.Name(name):
                return name in ITERATOR_FUNCTIONS
            case ast.Attribute(attr=name) | ast.FunctionDef(name):
                return name in ITERATOR_METHODS
            case ast.alias(name):
                package = (getattr(self.parents[node], "module", None) or name).partition(".")[0]
                return package in ITERATOR_MODULES or package not in sys.stdlib_module_names
        return isinstance(node, ast.GeneratorExp | ast.Yield)

    def _is_consumed(self, producer: ast.AST) -> bool:
        """Return whether the iterator is passed directly to a loop or to an eager consumer."""
        parent = self.parents[producer]
        iterator = parent if getattr(parent, "func", None) is producer else producer
        match self.parents[iterator]:
            case ast.For(iter=iterable) | ast.comprehension(iter=iterable):
                return iterable is iterator and isinstance(iterator, ast.Call)
            case ast.Call(function, [argument]) if argument is iterator:
                is_join = getattr(function, "attr", "") == "join"
                return is_join or self.resolve_name(function) in EAGER_CONSUMERS
        return False

    def has_type(self, value_type: ValueType, *nodes: ast.expr) -> bool:
        """Return whether the inferred type of every node is a subset of `value_type`."""
        return all(self._infer_type(node, self._variable_types) in value_type for node in nodes)

    def may_divide_integers(self, node: ast.AST) -> bool:
        match node:
            case ast.BinOp(left, ast.Div(), right) | ast.AugAssign(left, ast.Div(), right):
                has_float = any(
                    self.has_type(ValueType.FLOAT, operand) for operand in (left, right)
                )
                return not has_float and "division" not in self.future_features
        return False

    @cached_property
    def _variable_types(self) -> dict[str, ValueType]:
        """The fixed point of widening each variable's type from EMPTY over its bindings."""
        if self.uses_reflection:
            return {}
        types = dict.fromkeys(self.bound_names, ValueType.EMPTY) | {"input": ValueType.STR}
        while True:
            previous_types = dict(types)
            for name, bindings in self._bindings.items():
                for binding in bindings:
                    if types[name] is not ValueType.ANY:
                        types[name] |= self._infer_binding_type(binding, types)
            if types == previous_types:
                # A name that is still EMPTY gets its value externally, as in `max = max`.
                return {name: value_type for name, value_type in types.items() if value_type}

    def _infer_binding_type(
        self, binding: ast.AST, variable_types: dict[str, ValueType]
    ) -> ValueType:
        match self.parents[binding]:
            case ast.Assign(value=value):
                return self._infer_type(value, variable_types)
            case ast.AugAssign(target, operator, value):
                return self._infer_type(ast.BinOp(target, operator, value), variable_types)
            case ast.For(iter=ast.Call(function)) | ast.comprehension(iter=ast.Call(function)):
                if self.resolve_name(function) in ("range", "xrange"):
                    return ValueType.INT
        return ValueType.ANY

    def _infer_type(self, node: ast.expr, variable_types: dict[str, ValueType]) -> ValueType:
        match node:
            case ast.Name(name):
                return variable_types.get(name, ValueType.ANY)
            case ast.Constant(value):
                return CONSTANT_TYPES.get(type(value), ValueType.OTHER)
            case ast.List() | ast.Tuple() | ast.ListComp() | ast.GeneratorExp():
                return ValueType.SEQUENCE
            case ast.Subscript(slice=ast.Slice()):
                return ValueType.SEQUENCE | ValueType.STR
            case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
                return self._infer_type(operand, variable_types)
            case ast.BinOp(left, operator, right):
                left_type = self._infer_type(left, variable_types)
                right_type = self._infer_type(right, variable_types)
                return self._infer_result_type(operator, left_type, right_type)
            case ast.Call(function):
                method = getattr(function, "attr", "")
                if method in METHOD_RETURN_TYPES and method not in self.defined_attributes:
                    return METHOD_RETURN_TYPES[method]
                return FUNCTION_RETURN_TYPES.get(self.resolve_name(function), ValueType.ANY)
        return ValueType.ANY

    def _infer_result_type(
        self, operator: ast.operator, left: ValueType, right: ValueType
    ) -> ValueType:
        if not (left and right):
            return ValueType.EMPTY
        if isinstance(operator, ast.Mod) and left not in ValueType.NUMBER:
            return ValueType.STR if left is ValueType.STR else ValueType.ANY
        if ValueType.FLOAT in (left, right):
            return ValueType.FLOAT
        if left | right in ValueType.NUMBER:
            is_true_division = isinstance(operator, ast.Div) and "division" in self.future_features
            if is_true_division or isinstance(operator, ast.Pow):
                return ValueType.NUMBER
            return left | right
        if isinstance(operator, ast.Add | ast.Mult):
            for operand_type in left, right:
                if operand_type in ValueType.STR | ValueType.SEQUENCE:
                    return operand_type
        return ValueType.ANY
