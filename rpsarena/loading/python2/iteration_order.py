"""Detection of dicts and sets whose iteration order is observable. Others stay native for speed."""

import ast

from rpsarena.loading.python2.name_analysis import NameAnalysis, ValueType

# Maps each type that Python 2 ordered by hash to the runtime class that emulates it.
ORDERED_TYPES = {
    "dict": "Dict",
    "set": "Set",
    "frozenset": "FrozenSet",
    "collections.defaultdict": "DefaultDict",
    "collections.Counter": "Counter",
}
LITERAL_NODES = (ast.Dict, ast.DictComp, ast.Set, ast.SetComp)
ORDER_INDEPENDENT_METHODS = {
    *("get", "has_key", "setdefault", "add", "discard", "remove", "clear", "append"),
}
ORDER_DEPENDENT_METHODS = {
    *("keys", "values", "items", "iterkeys", "itervalues", "iteritems"),
    *("viewkeys", "viewvalues", "viewitems", "popitem", "most_common", "elements"),
}
# Functions that neither iterate over a dict nor format it.
ORDER_INDEPENDENT_FUNCTIONS = {
    *("len", "range", "xrange", "int", "float", "abs", "round", "pow", "bool", "isinstance"),
}
ORDER_INDEPENDENT_MODULES = {"math", "copy"}


def find_ordered_containers(analysis: NameAnalysis, *, is_module: bool) -> set[ast.AST]:
    """Return the literals and type references whose containers must keep Python 2's order."""
    constructors = [
        node
        for node in analysis.nodes
        if isinstance(node, LITERAL_NODES)
        or (analysis.resolve_name(node) in ORDERED_TYPES and not _is_type_test(node, analysis))
    ]
    if is_module or analysis.uses_reflection:
        return set(constructors)
    has_sets = any(
        isinstance(node, ast.Set | ast.SetComp) or analysis.resolve_name(node) == "set"
        for node in constructors
    )
    may_pop_set = has_sets and "pop" in analysis.attributes
    if not constructors or not (
        may_pop_set or any(_may_iterate(node, analysis) for node in analysis.nodes)
    ):
        return set()
    escape_analysis = _EscapeAnalysis(analysis)
    return {node for node in constructors if escape_analysis.may_escape(node)}


def _is_type_test(node: ast.AST, analysis: NameAnalysis) -> bool:
    parent = analysis.parents[node]
    if isinstance(parent, ast.Tuple):
        parent = analysis.parents[parent]
    if isinstance(parent, ast.Call):
        return analysis.resolve_name(parent.func) in ("isinstance", "issubclass")
    return isinstance(parent, ast.Compare)


def _may_iterate(node: ast.AST, analysis: NameAnalysis) -> bool:
    """Return whether `node` may iterate over a dict or a set."""
    match node:
        case ast.Attribute(attr=method):
            return method in ORDER_DEPENDENT_METHODS
        case ast.For(iter=value) | ast.comprehension(iter=value) | ast.Starred(value):
            values = [value]
        case ast.Assign([ast.Tuple() | ast.List()], value):
            values = [value]
        case ast.Call(function, values):
            name = analysis.resolve_name(function)
            if not name and getattr(function, "attr", "") not in ("join", "extend"):
                return isinstance(function, ast.Name) and function.id in ("list", "max", "min")
            module = name.partition(".")[0]
            if name in ORDER_INDEPENDENT_FUNCTIONS or module in ORDER_INDEPENDENT_MODULES:
                return False
            if name.startswith("random.") and name != "random.sample":
                return False
            if name in ORDERED_TYPES or (name in ("max", "min") and len(values) > 1):
                return False
        case _:
            return False
    return not analysis.has_type(~ValueType.OTHER, *values)


class _EscapeAnalysis:
    """The minimum subscript depth at which each variable escapes: is used other than by key.

    Given `table[a][b] += 1` and `f(table[a][b])`, neither `table` nor `table[a]` escapes.
    """

    def __init__(self, analysis: NameAnalysis) -> None:
        self.analysis = analysis
        self.escape_depths: dict[str, int] = {}
        self.aliases: set[str] = set()  # variables that may share an object with another variable
        for node in analysis.nodes:
            if isinstance(node, ast.arg):
                self.aliases.add(node.arg)
            elif isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
                self._record_access(node)

    def _record_access(self, node: ast.Name | ast.Attribute | ast.Subscript) -> None:
        variable, depth = _parse_access_path(node)
        parent = self.analysis.parents[node]
        if isinstance(node.ctx, ast.Load):
            self._record_escape(variable, self._get_escape_depth(node, depth))
        elif depth == 0 and not self._is_new_container(getattr(parent, "value", None)):
            self.aliases.add(variable)

    def _record_escape(self, variable: str, depth: int | None) -> None:
        if depth is not None:
            self.escape_depths[variable] = min(depth, self.escape_depths.get(variable, depth))

    def _is_new_container(self, node: ast.AST | None) -> bool:
        if isinstance(node, ast.Call):
            return self.analysis.resolve_name(node.func) in ORDERED_TYPES
        return isinstance(node, (*LITERAL_NODES, ast.List, ast.ListComp))

    def _get_escape_depth(self, node: ast.AST, depth: int) -> int | None:
        match self.analysis.parents[node]:
            case ast.Subscript(value) if value is node:
                return None
            case ast.Compare() | ast.UnaryOp(ast.Not()) | ast.If() | ast.While():
                return None
            case ast.Call(function) if self.analysis.resolve_name(function) == "len":
                return None
            case ast.Attribute(attr=method) if method in ORDER_INDEPENDENT_METHODS:
                return depth + 1
        return depth

    def may_escape(self, constructor: ast.AST) -> bool:
        """Return whether the new container escapes, directly or through its assignment target."""
        analysis = self.analysis
        node = constructor
        nesting_depth = 0
        parent = analysis.parents[node]
        if isinstance(parent, ast.Call) and parent.func is node:
            node = parent
        while True:
            match parent := analysis.parents[node]:
                case ast.Lambda():
                    pass
                case ast.Dict() | ast.List() | ast.Tuple() | ast.ListComp() | ast.DictComp():
                    nesting_depth += 1
                case ast.Call(function) if analysis.resolve_name(function).endswith(".defaultdict"):
                    nesting_depth += 1
                case ast.Assign(targets):
                    return any(self._may_escape_via(target, nesting_depth) for target in targets)
                case ast.Subscript(value) if value is node and nesting_depth:
                    nesting_depth -= 1
                case _:
                    depth = self._get_escape_depth(node, 0)
                    return depth is not None and depth <= nesting_depth
            node = parent

    def _may_escape_via(self, target: ast.expr, nesting_depth: int) -> bool:
        variable, depth = _parse_access_path(target)
        if not variable or (depth and variable in self.aliases):
            return True
        escape_depth = self.escape_depths.get(variable)
        return escape_depth is not None and escape_depth <= depth + nesting_depth


def _parse_access_path(node: ast.AST) -> tuple[str, int]:
    """Return (variable, subscript depth): ("table", 2) for `table[a][b]` or `self.table[a][b]`."""
    depth = 0
    while isinstance(node, ast.Subscript):
        if not isinstance(node.slice, ast.Slice):
            depth += 1
        node = node.value
    return getattr(node, "id", "") or getattr(node, "attr", ""), depth
