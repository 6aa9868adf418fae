"""Plot the replicator dynamics of a run that `evolve` has analysed."""

import numpy as np
from matplotlib.figure import Figure

from rpsarena.analysis.evolution.replicator import simulate_replicator
from rpsarena.analysis.evolution.results import compute_payoffs
from rpsarena.core.arrays import Floats
from rpsarena.core.errors import InputError
from rpsarena.reporting.plots.match import BLUE, GREY, ORANGE
from rpsarena.reporting.terminal.console import truncate_text
from rpsarena.storage.stored_run import StoredRun

MAX_NAMED_BOTS = 9
MAX_LABEL_LENGTH = 24
SAMPLE_COUNT = 2001
CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]])
# Besides the centre, towards each corner and each side.
SIMPLEX_STARTS = [
    np.roll(shares, shift) for shares in ([0.6, 0.2, 0.2], [0.06, 0.47, 0.47]) for shift in range(3)
]


def _select_bots(run: StoredRun, max_count: int | None = None) -> tuple[list[str], Floats]:
    """Return the labels and payoffs of the bots with the largest replicator shares."""
    if not run.evolution:
        raise InputError("this figure needs the run's evolution.csv. Run `rpsarena evolve` first.")
    rows = sorted(run.evolution.rows, key=lambda row: -row.replicator_share)[:max_count]
    table = run.cross_table.select_bots([row.bot for row in rows])
    labels = [truncate_text(name, MAX_LABEL_LENGTH) for name in table.names]
    return labels, compute_payoffs(table, run.metadata["config"]["rounds"])


def plot_shares(figure: Figure, run: StoredRun) -> None:
    labels, payoffs = _select_bots(run)
    times, shares, _ = simulate_replicator(payoffs, SAMPLE_COUNT)
    bands = list(shares.T[:MAX_NAMED_BOTS])
    colours = [f"C{index}" for index in range(len(bands))]
    if len(labels) > MAX_NAMED_BOTS:
        bands.append(shares[:, MAX_NAMED_BOTS:].sum(axis=1))
        labels[MAX_NAMED_BOTS:] = [f"{len(labels) - MAX_NAMED_BOTS} others"]
        colours.append(GREY)
    figure.set_size_inches(8, 3.6)
    axes = figure.subplots()
    handles = axes.stackplot(times, *bands, colors=colours)
    axes.set(
        title="Shares under replicator dynamics",
        xlabel="time",
        ylabel="share",
        xlim=times[[0, -1]],
        ylim=(0, 1),
    )
    figure.legend(handles[::-1], labels[::-1], loc="outside right center", frameon=False)


def plot_simplex(figure: Figure, run: StoredRun) -> None:
    labels, payoffs = _select_bots(run, len(CORNERS))
    if len(labels) < len(CORNERS):
        raise InputError("a simplex needs three bots, and the run has two.")
    figure.set_size_inches(5, 4.6)
    axes = figure.subplots()
    axes.fill(*CORNERS.T, facecolor="none", edgecolor="grey")
    duration = 60 / (abs(payoffs).max() or 1)  # a few cycles, or long enough to reach a corner
    for start, colour in [*((start, BLUE) for start in SIMPLEX_STARTS), (np.ones(3) / 3, ORANGE)]:
        path = (
            simulate_replicator(
                payoffs, SAMPLE_COUNT, initial_shares=start, duration=duration
            ).shares
            @ CORNERS
        )
        axes.plot(*path.T, color=colour, linewidth=1, marker="o", markersize=3, markevery=[0])
        if (arrow_index := int(np.argmax(np.hypot(*(path - path[0]).T) > 0.06))) > 0:
            arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", path[arrow_index], path[arrow_index - 1], arrowprops=arrow)
    for label, (x, y) in zip(labels, CORNERS, strict=True):
        axes.text(
            x, y + (0.03 if y else -0.06), label, ha="center" if y else "right" if x else "left"
        )
    axes.set(
        title="Three bots alone, from an even start (orange) and others",
        aspect="equal",
        ylim=(-0.08, 0.96),
    )
    axes.axis("off")
