"""Module-level constants as parameters: names that are assigned one literal value."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rpsarena.core.errors import InputError, format_list

NUMBER_TYPES = int, float
SKIPPED_NODES = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.expr


def find_constants(tree: ast.Module) -> dict[str, list[ast.expr]]:
    """Return the literals of each constant that the module reads.

    A script may assign one in several branches, but always with the same value.
    """
    literals: dict[str, list[ast.expr]] = defaultdict(list)
    for name, value in _iter_assignments(tree):
        with suppress(ValueError, TypeError):
            ast.literal_eval(value)
            literals[name].append(value)
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    read_names = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    return {
        name: nodes
        for name, nodes in literals.items()
        if name in read_names and len({ast.dump(node) for node in nodes}) == 1
    }


def list_string_constants(tree: ast.Module) -> list[str]:
    """Return the constants whose value is a string, or a collection of only strings."""
    constants = find_constants(tree).items()
    return [name for name, nodes in constants if _has_only_strings(ast.literal_eval(nodes[0]))]


def _has_only_strings(value: Any) -> bool:
    if isinstance(value, list | tuple | set | dict):
        items = value.values() if isinstance(value, dict) else value
        return bool(value) and all(map(_has_only_strings, items))
    return isinstance(value, str)


def _iter_assignments(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    nodes: list[ast.AST] = [tree]
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                ast.Name(name), _, ast.expr() as value
            ):
                yield name, value
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                pairs = zip(targets, values, strict=True)
                yield from (
                    (target.id, value) for target, value in pairs if isinstance(target, ast.Name)
                )
            case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()])):
                nodes += node.orelse  # a bot is never the main module
            case _ if not isinstance(node, SKIPPED_NODES):
                nodes += ast.iter_child_nodes(node)


def replace_constants(tree: ast.Module, values: dict[str, Any]) -> None:
    constants = find_constants(tree)
    replacements: dict[ast.AST, str] = {}
    for name, value in values.items():
        if name not in constants:
            raise InputError(
                f"the bot reads no module-level constant '{name}' that is assigned one literal."
                + (f" It has {format_list(list(constants))}." if constants else "")
            )
        value = _convert_value(name, value, ast.literal_eval(constants[name][0]))
        replacements |= dict.fromkeys(constants[name], ast.unparse(ast.Constant(value)))
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value in replacements:
            node.value = _parse_literal(replacements[node.value], node)
        elif isinstance(node, ast.Tuple):
            node.elts = [
                _parse_literal(replacements[item], item) if item in replacements else item
                for item in node.elts
            ]


def _parse_literal(source: str, original: ast.stmt | ast.expr) -> ast.expr:
    return ast.increment_lineno(ast.parse(source, mode="eval").body, original.lineno - 1)


def _convert_value(name: str, value: Any, original: Any) -> Any:
    """Keep the original's type: under Python 2, `x / 1` is not `x / 1.0`."""
    if type(original) in NUMBER_TYPES and isinstance(value, str):
        raise InputError(f"{name} should be a number, like its value {original}, not '{value}'.")
    if isinstance(original, bool) and isinstance(value, str):
        raise InputError(f"{name} should be true or false, not '{value}'.")
    if isinstance(original, str) and isinstance(value, bool):
        raise InputError(
            f"{name} should be a string, like its value '{original}', not the boolean {value}. "
            f"Quote on, off, yes, no, true and false; in a shell, as in {name}='\"off\"'."
        )
    conversions = (float, int), (tuple, list), (set, list)
    return type(original)(value) if (type(original), type(value)) in conversions else value


def select_constant_params(source: str, params: dict[str, Any]) -> dict[str, Any]:
    """Return the `params` that name a constant, except those that the `Bot` reads directly."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    parameter_names: set[object] = set()
    for node in nodes:
        match node:
            case ast.FunctionDef("__init__", arguments):
                parameter_names |= {
                    argument.arg for argument in arguments.args + arguments.kwonlyargs
                }
            case ast.Constant(str(name)) | ast.Attribute(attr=name) if "params" in attributes:
                parameter_names.add(name)
    names = find_constants(tree).keys() - parameter_names
    return {name: value for name, value in params.items() if name in names}
