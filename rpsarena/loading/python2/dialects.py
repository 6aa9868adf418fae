"""Detection of scripts that require Python 3, or that may behave differently on it."""

import ast

from rpsarena.loading.python2.ast_utils import collect_bound_names, walk_tree
from rpsarena.loading.python2.iteration_order import find_ordered_containers
from rpsarena.loading.python2.leaks import has_observable_leaks
from rpsarena.loading.python2.name_analysis import NameAnalysis

PYTHON3_NODES = (
    *(ast.JoinedStr, ast.NamedExpr, ast.AnnAssign, ast.Nonlocal, ast.YieldFrom, ast.Match),
    *(ast.AsyncFunctionDef, ast.TryStar),
)
PYTHON3_MODULES = {
    *("asyncio", "builtins", "concurrent", "configparser", "contextvars", "copyreg"),
    *("dataclasses", "enum", "graphlib", "pathlib", "queue", "reprlib", "secrets"),
    *("statistics", "tomllib", "typing", "zoneinfo"),
}
PYTHON3_MEMBERS = {
    "collections": {"ChainMap", "UserDict", "UserList", "abc"},
    "functools": {"cache", "cached_property", "lru_cache", "partialmethod", "singledispatch"},
    "itertools": {"accumulate", "batched", "filterfalse", "pairwise", "zip_longest"},
    "math": {"comb", "dist", "gcd", "inf", "isclose", "isfinite", "isqrt", "lcm", "log2", "nan"}
    | {"perm", "prod", "tau"},
    "random": {"binomialvariate", "choices", "randbytes"},
    "time": {"monotonic", "perf_counter", "process_time", "time_ns"},
    "str": {"maketrans"},
    "int": {"from_bytes"},
}
PYTHON3_METHODS = {
    *("bit_count", "casefold", "move_to_end", "removeprefix", "removesuffix", "to_bytes"),
}
PYTHON2_BUILTINS = {
    *("xrange", "raw_input", "unicode", "basestring", "long", "unichr", "cmp", "reduce"),
}
PYTHON2_METHODS = {"has_key", "iteritems", "iterkeys", "itervalues"}


def find_python3_syntax(tree: ast.Module) -> int | None:
    """Return the number of the first line whose syntax requires Python 3, or None."""
    return min(filter(None, map(_get_python3_syntax_line, walk_tree(tree))), default=None)


def _get_python3_syntax_line(node: ast.AST) -> int | None:
    if isinstance(node, PYTHON3_NODES):
        return node.lineno
    match node:
        case ast.Name() | ast.Constant():
            return None
        case ast.List(elements) | ast.Tuple(elements) | ast.Set(elements):
            is_python3 = any(isinstance(element, ast.Starred) for element in elements)
        case ast.Call(args=arguments):
            is_python3 = any(isinstance(argument, ast.Starred) for argument in arguments[:-1])
        case ast.Dict(keys):
            is_python3 = None in keys
        case ast.FunctionDef(args=parameters, returns=returns):
            is_python3 = bool(returns or parameters.kwonlyargs or parameters.posonlyargs)
        case ast.arg(annotation=expression) | ast.Raise(cause=expression):
            is_python3 = expression is not None
        case ast.ClassDef(keywords=keywords):
            is_python3 = bool(keywords)
        case ast.BinOp(op=ast.MatMult()):
            is_python3 = True
        case _:
            return None
    return node.lineno if is_python3 else None


def uses_python3_api(tree: ast.Module) -> bool:
    """Return whether `tree` uses an API of Python 3 only, and no API of Python 2 only."""
    analysis = NameAnalysis(tree)
    if _uses_python2_api(analysis):
        return False
    return any(_is_python3_api(node, analysis) for node in analysis.nodes)


def _uses_python2_api(analysis: NameAnalysis) -> bool:
    python2_methods = PYTHON2_METHODS & analysis.attributes - analysis.defined_attributes
    return bool(python2_methods or PYTHON2_BUILTINS & analysis.unbound_names)


def _is_python3_api(node: ast.AST, analysis: NameAnalysis) -> bool:
    match node:
        case ast.Name() | ast.Attribute():
            module, _, member = analysis.resolve_name(node).rpartition(".")
            methods = PYTHON3_METHODS - analysis.defined_attributes
            return getattr(node, "attr", "") in methods or member in PYTHON3_MEMBERS.get(module, ())
        case ast.Import(aliases):
            return any(alias.name.partition(".")[0] in PYTHON3_MODULES for alias in aliases)
        case ast.ImportFrom("__future__", aliases):
            return "annotations" in collect_bound_names(aliases)
        case ast.ImportFrom(module):
            return module in PYTHON3_MODULES or module == "collections.abc"
        case ast.Call(function, arguments, keywords):
            name = analysis.resolve_name(function)
            if name in ("max", "min"):
                return any(keyword.arg == "default" for keyword in keywords)
            return name == "super" and not arguments
    return False


def is_dialect_ambiguous(tree: ast.Module) -> bool:
    """Return whether `tree` could run on both Python 2 and 3, but play different moves."""
    analysis = NameAnalysis(tree)
    if _uses_python2_api(analysis):
        return False
    return any(
        analysis.may_divide_integers(node)
        or (
            isinstance(node, ast.Name) and analysis.resolve_name(node) in ("round", "map", "filter")
        )
        for node in analysis.nodes
    ) or bool(find_ordered_containers(analysis, is_module=False) or has_observable_leaks(analysis))
