"""Translation of constructs that Python 2 allowed in a function and Python 3 rejects."""

import ast

from rpsarena.loading.python2.ast_utils import (
    build_assignment,
    build_helper_call,
    build_load,
    iter_blocks,
    walk_scope,
    walk_tree,
)


def unpack_tuple_parameters(tree: ast.Module, patterns: dict[str, str]) -> None:
    """Unpack each parameter that is a key of `patterns` into the target list that it maps to."""
    for function in walk_tree(tree):
        if not isinstance(function, ast.FunctionDef | ast.Lambda):
            continue
        for name in [arg.arg for arg in function.args.args if arg.arg in patterns]:
            assignment = ast.parse(f"{patterns[name]} = 0").body[0]
            assert isinstance(assignment, ast.Assign)
            target = assignment.targets[0]
            if isinstance(function, ast.FunctionDef):
                function.body.insert(0, build_assignment(target, build_load(name), function))
            else:
                loop = ast.comprehension(target, ast.List([build_load(name)], ast.Load()), [], 0)
                result = ast.ListComp(function.body, [loop])
                function.body = ast.Subscript(result, ast.Constant(0), ast.Load())
            ast.fix_missing_locations(function)


def fix_declarations(scope: ast.Module | ast.FunctionDef | ast.ClassDef) -> None:
    """Hoist `global` statements to the top of `scope`, and replace `import *` in inner scopes."""
    global_names: list[str] = []
    pending_blocks = [scope.body]
    for block in pending_blocks:
        for index, statement in enumerate(block):
            match statement:
                case ast.FunctionDef() | ast.ClassDef():
                    fix_declarations(statement)
                case ast.Global(names):
                    global_names += names
                    block[index] = ast.copy_location(ast.Pass(), statement)
                case ast.ImportFrom(name, [ast.alias("*")]) if not isinstance(scope, ast.Module):
                    module = build_helper_call("load_module", ast.Constant(name))
                    call = build_helper_call("import_star", module)
                    replacement = ast.copy_location(ast.Expr(call), statement)
                    block[index] = ast.fix_missing_locations(replacement)
                case _:
                    pending_blocks += iter_blocks(statement)
    if global_names and not isinstance(scope, ast.Module):
        scope.body.insert(0, ast.copy_location(ast.Global(global_names), scope))


def catch_stop_iteration(function: ast.FunctionDef) -> None:
    """If `function` is a generator, make it return on StopIteration, as in Python 2."""
    if any(isinstance(node, ast.Yield) for node in walk_scope(function.body)):
        handler = ast.ExceptHandler(build_load("StopIteration"), None, [ast.Return(None)])
        function.body = [ast.Try(function.body, [handler], [], [])]
