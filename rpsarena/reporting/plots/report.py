"""Plot each of the report's figures as a separate image."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from matplotlib.figure import Figure

from rpsarena.reporting.html.heat_map import MAX_ANNOTATED_COLUMNS, compute_heat_map_axes
from rpsarena.reporting.plots.evolution import plot_shares, plot_simplex
from rpsarena.reporting.plots.match import BLUE, write_figure
from rpsarena.reporting.terminal.console import truncate_text
from rpsarena.reporting.text import format_signed
from rpsarena.storage.stored_run import StoredRun

MAX_BOTS = 100
INCHES_PER_BOT = 0.28
MAX_LABEL_LENGTH = 40


def save_figure(run: StoredRun, name: str, target: Path | BinaryIO) -> None:
    plots = {
        "standings": _plot_standings,
        "cross-table": _plot_cross_table,
        "scores": _plot_scores,
        "evolution": plot_shares,
        "simplex": plot_simplex,
    }
    with write_figure(target) as figure:
        plots[name](figure, run)


def _format_labels(names: list[str]) -> list[str]:
    return [truncate_text(name, MAX_LABEL_LENGTH) for name in names]


def _create_axes(figure: Figure, names: list[str], title: str, x_label: str) -> Any:
    """Return axes with one row for each of `names`."""
    figure.set_size_inches(7, 1.2 + INCHES_PER_BOT * len(names))
    axes = figure.subplots()
    axes.axvline(0, color="grey", linewidth=0.6)
    axes.set(title=title, xlabel=x_label, ylim=(len(names) - 0.5, -0.6))
    axes.set_yticks(range(len(names)), _format_labels(names))
    return axes


def _plot_standings(figure: Figure, run: StoredRun) -> None:
    rows = run.standings[:MAX_BOTS]
    names = [row.bot for row in rows]
    axes = _create_axes(figure, names, "Standings", "mean score, with 95% interval")
    intervals = np.array([(row.mean_score_low, row.mean_score_high) for row in rows], float)
    axes.hlines(range(len(rows)), *intervals.T, color=BLUE)
    axes.plot([row.mean_score for row in rows], range(len(rows)), "o", color=BLUE, markersize=4)


def _plot_scores(figure: Figure, run: StoredRun) -> None:
    names = [row.bot for row in run.standings[:MAX_BOTS]]
    axes = _create_axes(figure, names, "Match scores", "score of a match")
    for index, name in enumerate(names):
        scores, counts = np.array(list(run.histograms[name].items())).T
        axes.vlines(scores, index + 0.4, index + 0.4 - 0.8 * counts / counts.max(), color=BLUE)


def _plot_cross_table(figure: Figure, run: StoredRun) -> None:
    rows, columns = (indices[:MAX_BOTS] for indices in compute_heat_map_axes(run))
    if run.metadata["config"]["against"]:
        means = run.cross_table.means[np.ix_(columns, rows)].T
        title = "each column against each row"
    else:
        means = run.cross_table.means[np.ix_(rows, columns)]
        title = "each row against each column"
    is_annotated = len(columns) <= MAX_ANNOTATED_COLUMNS
    max_magnitude = np.nanmax(abs(means)) or 1
    cell_inches = 0.55 if is_annotated else 0.18
    height = 2.2 + 0.7 * max(cell_inches, 0.25) * len(rows)
    figure.set_size_inches(4 + cell_inches * len(columns), height)
    axes = figure.subplots()
    image = axes.imshow(means, cmap="RdBu", vmin=-max_magnitude, vmax=max_magnitude, aspect="auto")
    figure.colorbar(image, label="mean score")
    figure.suptitle(f"Mean score of {title}")
    labels = _format_labels(run.cross_table.names)
    axes.set_xticks(range(len(columns)), [labels[index] for index in columns], rotation=90)
    axes.set_yticks(range(len(rows)), [labels[index] for index in rows])
    if is_annotated:
        for y, x in np.argwhere(~np.isnan(means)):
            label = format_signed(means[y, x], 0)
            color = "white" if abs(means[y, x]) > 0.6 * max_magnitude else "black"
            axes.text(x, y, label, ha="center", va="center", size="small", color=color)
