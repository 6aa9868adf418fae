"""Source generation from a syntax tree, with a map to the original line numbers."""

import ast

from rpsarena.loading.python2.ast_utils import iter_blocks


def render_source(tree: ast.Module) -> tuple[str, list[int]]:
    """Return the source of `tree`, and the original line number of each of its lines."""
    source = ast.unparse(tree) + "\n"
    statement_lines: dict[int, int] = {}
    _map_statement_lines(ast.parse(source), tree, statement_lines)
    line_map = [1]
    for line_number in range(1, source.count("\n") + 1):
        line_map.append(statement_lines.get(line_number, line_map[-1]))
    return source, line_map[1:]


def _map_statement_lines(
    rendered: ast.AST, original: ast.AST, statement_lines: dict[int, int]
) -> None:
    for rendered_block, block in zip(iter_blocks(rendered), iter_blocks(original), strict=True):
        for rendered_statement, statement in zip(rendered_block, block, strict=True):
            if hasattr(statement, "lineno"):
                statement_lines[rendered_statement.lineno] = statement.lineno
            _map_statement_lines(rendered_statement, statement, statement_lines)
