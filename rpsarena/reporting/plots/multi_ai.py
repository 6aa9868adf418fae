"""Plot the four figures of the Multi-AI paper in one image."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from rpsarena.core.arrays import Ints
from rpsarena.human.figure_data import FigureData, sample_indices
from rpsarena.human.replay import Trajectory
from rpsarena.reporting.plots.match import BLUE, write_figure
from rpsarena.reporting.terminal.console import truncate_text
from rpsarena.reporting.text import format_count

MAX_PLAYER_PANELS = 4  # as in the paper's Figure 1
MAX_BAR_GROUPS = 8  # as in the paper's Figure 4
MAX_LABELLED_PLAYERS = 16
MAX_LABEL_LENGTH = 20
MAX_MARKERS = 300


def plot_multi_ai_figures(data: FigureData, path: Path) -> None:
    """Plot `data`. For a single player, omit the panels that compare players."""
    colormap = colormaps["tab10" if len(data.orders) <= 10 else "tab20"]
    colors = {order: colormap(index) for index, order in enumerate(data.orders)}
    player_indices = [
        [*data.trajectories][index]
        for index in sample_indices(len(data.trajectories), MAX_PLAYER_PANELS)
    ]
    is_group = len(data.players) > 1
    with write_figure(path) as figure:
        figure.set_size_inches(11, 10 if is_group else 6.5)
        subfigures = figure.subfigures(3 if is_group else 2, 1, squeeze=False)[:, 0]
        subfigures[0].suptitle(f"Running score of {data.bot}", x=0.01, ha="left")
        panels = subfigures[0].subplots(1, len(player_indices), squeeze=False)[0]
        for axes, index in zip(panels, player_indices, strict=True):
            _plot_trajectory(axes, data.players[index], data.trajectories[index], colors)
        if is_group:
            trajectory_axes, total_axes = subfigures[1].subplots(1, 2)
            _plot_all_trajectories(trajectory_axes, data)
            _plot_totals(total_axes, data)
            mean_axes, order_axes = subfigures[2].subplots(1, 2)
            _plot_order_means(mean_axes, data, colors)
        else:
            order_axes = subfigures[1].subplots()
        _plot_order_totals(order_axes, data, colors)
        handles = [Patch(color=color, label=f"order {order}") for order, color in colors.items()]
        handles.append(Patch(color="black", label=data.multi_ai))
        figure.legend(
            handles=handles, loc="outside lower center", ncols=min(len(handles), 8), frameon=False
        )


def _compute_running_score(trajectory: Trajectory) -> Ints:
    return np.append(0, (trajectory.points.astype(np.int64) - 1).cumsum())


def _plot_trajectory(
    axes: Any, player: str, trajectory: Trajectory, colors: dict[int, Any]
) -> None:
    scores = _compute_running_score(trajectory)
    axes.axhline(0, color="grey", linewidth=0.6)
    axes.plot(scores, color="black", linewidth=1)
    title = f"against {truncate_text(player, MAX_LABEL_LENGTH)}"
    axes.set(title=title, xlabel="round", xlim=(0, len(scores) - 1))
    if len(orders := trajectory.leading_orders):
        palette = np.array([colors.get(order, (0, 0, 0, 0)) for order in range(orders.max() + 1)])
        inset_axes = axes.inset_axes([0, 0, 1, 0.07])
        inset_axes.imshow(palette[orders][None], aspect="auto", interpolation="nearest")
        inset_axes.set_axis_off()
        axes.margins(y=0.14)
        axes.set_xlabel("round, and the order that led")


def _plot_all_trajectories(axes: Any, data: FigureData) -> None:
    count = len(data.trajectories)
    for scores in map(_compute_running_score, data.trajectories.values()):
        axes.plot(scores, color=BLUE, linewidth=0.7, alpha=max(0.25, 1 / count))
    axes.axhline(0, color="grey", linewidth=0.6)
    scope = "each player" if count == len(data.players) else format_count(count, "typical player")
    axes.set(title=f"Running score against {scope}", xlabel="round")
    axes.margins(x=0)


def _plot_totals(axes: Any, data: FigureData) -> None:
    player_count = len(data.totals)
    win_count = int((data.totals > 0).sum())
    if player_count <= MAX_MARKERS:
        axes.bar(np.arange(player_count) + 1, data.totals, color=BLUE)
    else:
        axes.stairs(data.totals, np.arange(player_count + 1) + 0.5, fill=True, color=BLUE)
    axes.set(title=f"Total score: it beat {win_count:,} of {player_count:,}", xlabel="player")
    if player_count <= MAX_LABELLED_PLAYERS:
        _set_player_ticks(axes, np.arange(player_count) + 1, data.players)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _plot_order_means(axes: Any, data: FigureData, colors: dict[int, Any]) -> None:
    positions = np.arange(len(colors) + 1)
    axes.bar(positions, data.order_totals.mean(axis=1), color=[*colors.values(), "black"])
    totals = data.order_totals[:, sample_indices(len(data.players), MAX_MARKERS)]
    offsets = np.linspace(0.3, -0.3, totals.shape[1])
    axes.plot(positions[:, None] + offsets, totals, ".", color="grey", markersize=2)
    axes.set_xticks(positions, [*map(str, colors), data.multi_ai])
    axes.set(title="Each order's mean total, and a dot for each player", xlabel="order")


def _plot_order_totals(axes: Any, data: FigureData, colors: dict[int, Any]) -> None:
    player_indices = sample_indices(len(data.players), MAX_BAR_GROUPS)
    positions = np.arange(len(player_indices))
    bar_width = 0.84 / (len(colors) + 1)
    for index, color in enumerate([*colors.values(), "black"]):
        offset = (index - len(colors) / 2) * bar_width
        totals = data.order_totals[index, player_indices]
        axes.bar(positions + offset, totals, bar_width, color=color)
    axes.axhline(0, color="grey", linewidth=0.6)
    scope = " against typical players" if len(player_indices) > 1 else ""
    axes.set_title(f"Each order's total{scope}")
    _set_player_ticks(axes, positions, [data.players[index] for index in player_indices])


def _set_player_ticks(axes: Any, positions: Ints, names: list[str]) -> None:
    labels = [truncate_text(name, MAX_LABEL_LENGTH) for name in names]
    may_overlap = len(labels) * max(map(len, labels)) > 50
    style = {"rotation": 45, "ha": "right"} if may_overlap else {}
    axes.set_xticks(positions, labels, **style)
