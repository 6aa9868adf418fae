"""Plot the trials' scores against each parameter."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rpsarena.analysis.tuning.results import Retest
from rpsarena.analysis.tuning.trials import Trial
from rpsarena.config.search_space import Choices, Domain, SearchSpace
from rpsarena.reporting.plots.match import BLUE, ORANGE, write_figure
from rpsarena.reporting.terminal.console import truncate_text

MAX_COLUMNS = 3
MAX_LABEL_LENGTH = 16


def save_tuning_plot(
    path: Path, space: SearchSpace, ranked_trials: list[Trial], retest: Retest
) -> None:
    points = np.array([trial.point for trial in ranked_trials])
    scores = [trial.score_sum / trial.match_count for trial in ranked_trials]
    areas = 6 * np.sqrt([trial.match_count for trial in ranked_trials])
    areas *= min(1, 120 / areas.max())
    column_count = min(len(space), MAX_COLUMNS)
    row_count = -(-len(space) // column_count)
    margins = abs(np.array([[retest.mean_score_low], [retest.mean_score_high]]) - retest.mean_score)
    with write_figure(path) as figure:
        figure.set_size_inches(max(7, 3.6 * column_count), 0.7 + 3 * row_count)
        for index, (name, domain) in enumerate(space.items()):
            axes = figure.add_subplot(row_count, column_count, index + 1)
            label = "trial (larger: more matches)"
            axes.scatter(points[:, index], scores, areas, BLUE, alpha=0.45, lw=0, label=label)
            label = "winner's retest, 95%"
            axes.errorbar(
                points[0, index], retest.mean_score, margins, fmt="D", color=ORANGE, label=label
            )
            axes.axhline(retest.default_mean_score, color="grey", ls="--", label="defaults")
            axes.set(xlabel=name, ylabel="" if index % column_count else "mean score")
            _format_x_axis(axes, domain)
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)


def _format_x_axis(axes: Axes, domain: Domain) -> None:
    if isinstance(domain, Choices):
        labels = [truncate_text(str(value), MAX_LABEL_LENGTH) for value in domain.values]
        axes.set_xticks(range(len(labels)), labels, rotation=90 * (len("".join(labels)) > 30))
        axes.set_xlim(-0.5, len(labels) - 0.5)
    elif domain.is_logarithmic:
        axes.set_xscale("log")
        # Matplotlib's own labels for this scale are math text, which is disabled.
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("{x:g}" if domain.high < 10 * domain.low else "")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=domain.is_integer))
