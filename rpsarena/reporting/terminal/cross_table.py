"""Terminal output of the cross-table and its cycles."""

import math
from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table

from rpsarena.analysis.cross_table import OpponentScore
from rpsarena.analysis.results import Results
from rpsarena.reporting.terminal.console import build_table
from rpsarena.reporting.text import format_signed

MAX_COLUMNS = 9
TOTAL_COLUMN_WIDTH = 56  # in characters, without the row labels
MAX_EXTREME_OPPONENTS = 5
MAX_CHALLENGER_TABLES = 3


def render_head_to_head(results: Results) -> Iterator[RenderableType]:
    graph = results.accumulator.graph
    index_by_name = {name: index for index, name in enumerate(graph.names)}
    ranked_indices = [index_by_name[row.bot] for row in results.standings]
    opponent_indices = ranked_indices if graph.is_round_robin else _get_pool_indices(results)
    has_few_challengers = not graph.is_round_robin and len(ranked_indices) <= MAX_CHALLENGER_TABLES
    if has_few_challengers and len(opponent_indices) > 1:
        yield from (_build_extremes_table(results, index) for index in ranked_indices)
    elif len(opponent_indices) <= MAX_COLUMNS:
        yield _build_cross_table(results, ranked_indices, opponent_indices)
    if results.cycles:
        yield "\n  ".join(["Cycles:", *map(str, results.cycles)])


def _get_pool_indices(results: Results) -> list[int]:
    return sorted(set(results.accumulator.graph.pairs[:, 1].tolist()))


def _build_cross_table(
    results: Results, row_indices: list[int], column_indices: list[int]
) -> Table:
    cross_table = results.cross_table
    round_count = results.accumulator.graph.rules.rounds
    width = TOTAL_COLUMN_WIDTH // len(column_indices)
    names = [
        cross_table.names[column].removeprefix("openspiel:").lstrip("<")
        for column in column_indices
    ]
    labels = [name if len(name) < width else f"{name[: width - 2]}…" for name in names]
    rows = (
        [cross_table.names[row]]
        + [
            _format_cell(cross_table.get_cell(row, column), round_count)
            for column in column_indices
        ]
        for row in row_indices
    )
    return build_table("Mean score against each; (within chance)", ("<", *labels), rows)


def _format_cell(cell: OpponentScore, round_count: int) -> str:
    if math.isnan(cell.mean_score):
        return ""
    score = format_signed(cell.mean_score, 0).replace(",", "")
    return f"({score})" if cell.is_within_noise(round_count) else score


def _build_extremes_table(results: Results, bot_index: int) -> Table:
    worst, best = results.cross_table.find_extreme_opponents(bot_index, MAX_EXTREME_OPPONENTS)
    rows = (
        (name, format_signed(mean_score), "" if math.isnan(margin) else f"± {margin:.1f}")
        for name, mean_score, margin in (*worst, *reversed(best))
    )
    title = f"{results.cross_table.names[bot_index]}: its worst and best opponents"
    return build_table(title, ("<Opponent", "Mean score", "95%"), rows)
