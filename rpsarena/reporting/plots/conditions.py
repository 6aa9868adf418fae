"""Plot the measures of recorded players by condition and by block of rounds."""

import math
from itertools import islice
from typing import Any

import matplotlib
import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rpsarena.human.group import PeopleResult
from rpsarena.reporting.plots.match import BLUE, ORANGE
from rpsarena.reporting.terminal.console import truncate_text
from rpsarena.reporting.terminal.people import NO_CONDITION_LABEL, group_learning_curves

MAX_CONDITIONS = 20
MAX_MARKERS = 300
MAX_LABEL_LENGTH = 40
PANEL_TITLES = {
    "win_rate": "Rounds won",
    "win_stay": "Win-stay",
    "lose_shift": "Lose-shift",
    "seconds": "Median seconds",
}


def plot_conditions(figure: Any, result: PeopleResult) -> None:
    conditions = list(result.condition_measurements)[:MAX_CONDITIONS]
    measures = [name for name in PANEL_TITLES if name in result.measure_names]
    for axes, measure in zip(figure.subplots(1, len(measures), sharey=True), measures, strict=True):
        _plot_measure(axes, result, conditions, measure)
        axes.set_yticks(range(len(conditions)), [*map(_format_label, conditions)])
        axes.set(title=PANEL_TITLES[measure], ylim=(len(conditions) - 0.5, -0.5))
    title = "By condition"
    if (count := len(result.condition_measurements)) > len(conditions):
        title += f": the first {len(conditions)} of {count:,}"
    figure.suptitle(title)


def _plot_measure(axes: Any, result: PeopleResult, conditions: list[str], measure: str) -> None:
    measure_index = result.measure_names.index(measure)
    rows = [row for row in result.conditions if row.measure == measure][: len(conditions)]
    for position, condition in enumerate(conditions):
        values = result.condition_measurements[condition].value[:, measure_index]
        values = values[:: math.ceil(len(values) / MAX_MARKERS)]
        offsets = np.linspace(-0.3, 0.3, len(values) + 2)[1:-1]
        axes.plot(values, position + offsets, ".", color=BLUE, alpha=0.3, markersize=4)
    mean, low, high = np.array([(row.mean, row.mean_low, row.mean_high) for row in rows], float).T
    axes.hlines(range(len(rows)), low, high, color=ORANGE, linewidth=2, zorder=3)
    axes.plot(mean, range(len(rows)), "|", color=ORANGE, markersize=12, mew=2)
    if measure == "seconds":
        axes.set_xlim(left=0)
        return
    if (baseline := result.group[measure_index].chance) is not None:
        axes.axvline(baseline, color="black", linestyle="dotted")
    axes.set(xlim=(-0.02, 1.02), xticks=[0, 0.5, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def plot_learning_curves(figure: Any, result: PeopleResult) -> None:
    axes = figure.subplots()
    curves = dict(islice(group_learning_curves(result).items(), MAX_CONDITIONS))
    colormap = matplotlib.colormaps["tab10"]
    lines = []
    for index, rows in enumerate(curves.values()):
        rounds = [(row.first_round + row.last_round) / 2 for row in rows]
        mean, low, high = np.array([(r.mean, r.mean_low, r.mean_high) for r in rows], float).T
        color = colormap(index % colormap.N)
        lines += axes.plot(rounds, mean, ".-" if index < colormap.N else ".--", color=color)
        axes.fill_between(rounds, low, high, color=color, alpha=0.15, linewidth=0)
    axes.axhline(1 / 3, color="black", linestyle="dotted")
    title = f"Rounds won in each block of {result.block_size:,}, with 95% intervals"
    axes.set(title=title, xlabel="round", ylim=(-0.02, 1.02))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if result.conditions:
        labels = [*map(_format_label, curves)]
        axes.legend(lines, labels, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def _format_label(condition: str) -> str:
    return truncate_text(condition or NO_CONDITION_LABEL, MAX_LABEL_LENGTH)
