"""Finds the classes and functions of a file that could be its entry point, and their formats."""

import ast
import re

Methods = dict[str, ast.FunctionDef]
OBSERVATION_PARAMETER = re.compile(r"_?obs")
PREVIOUS_MOVE_PARAMETER = re.compile(r"_?prev\w*(play|move)")


def find_bot_classes(tree: ast.Module) -> dict[str, str]:
    """Map each bot class's name to its format. Methods inherited within the file count too."""
    methods_by_class: dict[str, Methods] = {}
    is_bot_subclass: dict[str, bool] = {}
    formats = {}
    for node in (child for child in tree.body if isinstance(child, ast.ClassDef)):
        bases = [name for name in map(ast.unparse, node.bases) if name not in ("object", "ABC")]
        methods: Methods = {}
        for base in reversed(bases):
            methods |= methods_by_class.get(base, {})
        methods |= {child.name: child for child in node.body if isinstance(child, ast.FunctionDef)}
        methods_by_class[node.name] = methods
        arities = {name: len(method.args.args) for name, method in methods.items()}
        has_imported_base = any(name not in methods_by_class for name in bases)
        is_bot_subclass[node.name] = (
            any(is_bot_subclass.get(name) or name in ("Bot", "rpsarena.Bot") for name in bases)
            and not (
                "Bot" in methods_by_class and "Bot" in bases and not is_bot_subclass.get("Bot")
            )
        ) or (has_imported_base and arities.get("move") == 3)
        if is_bot_subclass[node.name]:
            formats[node.name] = "rpsarena"
        elif arities.get("move") == 1 and (arities.get("learn") == 3 or has_imported_base):
            formats[node.name] = "course"
    all_bases = [ast.unparse(base) for node in tree.body for base in getattr(node, "bases", ())]
    return {
        name: format_name
        for name, format_name in formats.items()
        if not (name in all_bases and _is_abstract(methods_by_class[name]))
    }


def _is_abstract(methods: Methods) -> bool:
    """Return whether a subclass has to implement `move` or another method."""
    nodes = [node for method in methods.values() for node in ast.walk(method)]
    callees = {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}
    has_abstract_method = any(
        getattr(node, "id", "") in ("NotImplementedError", "abstractmethod") for node in nodes
    )
    called_methods = {name[5:] for name in callees if re.fullmatch(r"self\.\w+", name)}
    return "move" not in methods or has_abstract_method or bool(called_methods - methods.keys())


def find_bot_functions(tree: ast.Module) -> dict[str, str]:
    """Map each function's name to its format, if its signature identifies one."""
    formats = {}
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.args.args:
            first_parameter = node.args.args[0].arg.lower()
            required_count = len(node.args.args) - len(node.args.defaults)
            is_player = node.name == "player" or PREVIOUS_MOVE_PARAMETER.match(first_parameter)
            if OBSERVATION_PARAMETER.match(first_parameter):
                formats[node.name] = "kaggle"
            elif is_player and required_count <= 1:
                formats[node.name] = "freecodecamp"
    return formats
