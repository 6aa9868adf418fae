"""The report's heat map of the cross-table."""

from typing import NamedTuple

import numpy as np

from rpsarena.reporting.text import format_signed
from rpsarena.storage.stored_run import StoredRun

MAX_HEAT_MAP_BOTS = 250
MAX_ANNOTATED_COLUMNS = 20  # a wider heat map has no numbers in its cells
SHADE_COUNT = 5


class HeatMapCell(NamedTuple):
    css_class: str
    text: str
    tooltip: str


class HeatMap(NamedTuple):
    column_names: list[str]
    rows: list[tuple[str, list[HeatMapCell | None]]]
    is_truncated: bool


def compute_heat_map_axes(run: StoredRun) -> tuple[list[int], list[int]]:
    """Return the bot indices of the rows and of the columns.

    In a gauntlet the rows are the pool, with the strongest opponent first.
    """
    index_by_name = {name: index for index, name in enumerate(run.cross_table.names)}
    ranked_indices = [index_by_name[row.bot] for row in run.standings]
    if not run.metadata["config"]["against"]:
        return ranked_indices, ranked_indices
    means = run.cross_table.means[ranked_indices]
    pool = np.flatnonzero(~np.isnan(means).all(axis=0))
    return pool[np.argsort(np.nanmean(means[:, pool], axis=0))].tolist(), ranked_indices


def build_heat_map(run: StoredRun) -> HeatMap:
    names = run.cross_table.names
    is_gauntlet = bool(run.metadata["config"]["against"])
    row_indices, column_indices = compute_heat_map_axes(run)
    max_magnitude = np.nanmax(abs(run.cross_table.means)) or 1

    def build_cell(row: int, column: int) -> HeatMapCell | None:
        bot_index, opponent_index = (column, row) if is_gauntlet else (row, column)
        cell = run.cross_table.get_cell(bot_index, opponent_index)
        if np.isnan(cell.mean_score):
            return None
        shade = int(np.ceil(SHADE_COUNT * np.sqrt(abs(cell.mean_score) / max_magnitude)))
        if cell.is_within_noise(run.metadata["config"]["rounds"]) or not shade:
            css_class = "insignificant"
        else:
            css_class = f"{'won' if cell.mean_score > 0 else 'lost'}{shade}"
        margin = "" if np.isnan(cell.margin) else f" ± {cell.margin:.1f}"
        tooltip = f"{names[bot_index]} v {cell.name}: {format_signed(cell.mean_score)}{margin}"
        return HeatMapCell(css_class, format_signed(cell.mean_score, 0), tooltip)

    visible_columns = column_indices[:MAX_HEAT_MAP_BOTS]
    rows = [
        (names[row], [build_cell(row, column) for column in visible_columns])
        for row in row_indices[:MAX_HEAT_MAP_BOTS]
    ]
    is_truncated = max(len(row_indices), len(column_indices)) > MAX_HEAT_MAP_BOTS
    return HeatMap([names[column] for column in visible_columns], rows, is_truncated)
