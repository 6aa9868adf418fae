"""Plot the measures of a group of recorded players."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rpsarena.core.game import MOVE_NAMES
from rpsarena.human.group import PeopleResult
from rpsarena.human.measures import (
    CONTEXT_LENGTHS,
    MEASURES,
    PREDICTABILITY_MEASURES,
    RESPONSE_MEASURES,
    SHARE_MEASURES,
    STEPS,
)
from rpsarena.reporting.plots.conditions import (
    MAX_CONDITIONS,
    MAX_MARKERS,
    plot_conditions,
    plot_learning_curves,
)
from rpsarena.reporting.plots.match import BLUE, ORANGE, write_figure
from rpsarena.reporting.terminal.people import MAX_PATTERNS, OUTCOME_LABELS, format_sample_size


def plot_people(result: PeopleResult, path: Path) -> None:
    """Plot the conditions and the learning curves, if there are any, above the pooled measures."""
    sections: list[tuple[Callable[[Any, PeopleResult], None], float]] = []  # with heights in inches
    if condition_count := min(len(result.condition_measurements), MAX_CONDITIONS):
        sections.append((plot_conditions, 1.2 + 0.35 * condition_count))
    if result.blocks:
        sections.append((plot_learning_curves, max(3.6, 0.25 * condition_count)))
    sections.append((_plot_group, 7))
    heights = [height for _, height in sections]
    with write_figure(path) as figure:
        figure.set_size_inches(10, sum(heights))
        subfigures = figure.subfigures(len(sections), squeeze=False, height_ratios=heights)
        for (plot_section, _), subfigure in zip(sections, subfigures.flat, strict=True):
            plot_section(subfigure, result)


def _plot_group(figure: Any, result: PeopleResult) -> None:
    axes = figure.subplot_mosaic(
        [["moves", "responses", "responses"], ["predictability", "patterns", "patterns"]]
    )
    _plot_measures(axes["moves"], result, "Moves", SHARE_MEASURES, MOVE_NAMES)
    labels = [
        f"{step}\nafter {outcome_label}" if step == "up" else step
        for outcome_label in OUTCOME_LABELS.values()
        for step in STEPS
    ]
    _plot_measures(axes["responses"], result, "The next move", RESPONSE_MEASURES, labels)
    axes["responses"].vlines([2.5, 5.5], 0, 1, color="lightgrey", linewidth=0.8)
    title = "Guessed with hindsight"
    labels = [*map(str, CONTEXT_LENGTHS)]
    _plot_measures(axes["predictability"], result, title, PREDICTABILITY_MEASURES, labels)
    axes["predictability"].set_xlabel("from this many of the last moves")
    _plot_patterns(axes["patterns"], result)
    legend = axes["moves"].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=3, frameon=False)
    prefix = "All conditions: " if len(result.condition_measurements) > 1 else ""
    figure.suptitle(prefix + format_sample_size(result.people))


def _plot_measures(
    axes: Any, result: PeopleResult, title: str, names: Sequence[str], labels: Sequence[str]
) -> None:
    indices = [MEASURES.index(name) for name in names]
    positions = np.arange(len(names))
    stride = math.ceil(len(result.people) / MAX_MARKERS)
    values = result.measurements.value[::stride, indices]
    offsets = np.linspace(-0.25, 0.25, len(values) + 2)[1:-1, None]
    mean, low, high, baseline = np.array([result.group[index][1:5] for index in indices], float).T
    points = (positions + offsets).ravel(), values.ravel()
    axes.plot(*points, ".", color=BLUE, alpha=0.3, markersize=4, label="a player")
    axes.hlines(baseline, positions - 0.4, positions + 0.4, "black", "dotted", label="random play")
    axes.vlines(positions, low, high, color=ORANGE, linewidth=2, zorder=3)
    axes.plot(
        positions, mean, "_", color=ORANGE, markersize=14, mew=2, label="mean, with 95% interval"
    )
    axes.set(title=title, ylim=(-0.02, 1.02), xlim=(-0.5, len(names) - 0.5))
    axes.set_xticks(positions, labels)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _plot_patterns(axes: Any, result: PeopleResult) -> None:
    rows = result.patterns[:MAX_PATTERNS]
    axes.barh(range(len(rows)), [row.players for row in rows], 0.35, color=BLUE)
    for index, row in enumerate(rows):
        axes.annotate(row.pattern, (0, index - 0.22), (4, 0), textcoords="offset points")
    title = "The commonest patterns beyond chance" if rows else "No pattern beyond chance"
    axes.set(title=title, xlabel="players", yticks=[], ylim=(MAX_PATTERNS - 0.5, -0.8))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
