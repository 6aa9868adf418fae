"""Plot a match, with Figure 3 of the GAiRPS paper for each side that has a trace."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from rpsarena.analysis.match import MatchResult
from rpsarena.core.arrays import Floats, Ints
from rpsarena.core.outputs import write_output
from rpsarena.strategies.gairps.state import TRACE_COLUMNS

BLUE = "#1f5fa8"
ORANGE = "#d9731a"
GREY = "#dfe3e8"
PANEL_SIZE_INCHES = 9, 2.4
PLACEHOLDER_FONT = "Last Resort High-Efficiency"  # Matplotlib warns unless it is listed explicitly
RC_PARAMS = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "pdf.fonttype": 42,  # TrueType; publishers reject the default, Type 3
    "svg.hashsalt": "rpsarena",  # so that equal figures have equal ids
}


@contextmanager
def write_figure(target: Path | BinaryIO) -> Iterator[Figure]:
    """Yield an empty figure, then save it: in the format of a path's suffix, or as SVG."""
    with matplotlib.rc_context(RC_PARAMS):  # type: ignore[arg-type]
        yield (figure := Figure(dpi=120, layout="constrained"))
        _add_fallback_fonts(figure)
        if not isinstance(target, Path):
            figure.savefig(target, format="svg", metadata={"Date": None})
            return
        # Given a path, Matplotlib would write an SVG with the platform's line ends.
        with write_output(target) as temporary_path, temporary_path.open("wb") as file:
            figure.savefig(file, format=target.suffix[1:].lower())


def _add_fallback_fonts(figure: Figure) -> None:
    """Give non-ASCII text an installed font, or else placeholder glyphs, without a warning."""
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            fallbacks = dict.fromkeys(filter(None, map(_find_font_family, text.get_text())))
            text.set_fontfamily([*text.get_fontfamily(), *fallbacks, PLACEHOLDER_FONT])


@cache
def _find_font_family(character: str) -> str | None:
    """Return a font family that has `character`, or None if the default one does or none does."""
    if get_font(findfont(FontProperties())).get_char_index(ord(character)):
        return None
    for font in sorted(fontManager.ttflist, key=lambda font: font.name):
        is_regular = font.weight == 400 and font.style == "normal" and font.name != PLACEHOLDER_FONT
        if is_regular and FT2Font(font.fname).get_char_index(ord(character)):
            return font.name
    return None


def plot_match(match: MatchResult, path: Path) -> None:
    panel_count = 1 + 2 * len(match.traces)
    width, height = PANEL_SIZE_INCHES
    with write_figure(path) as figure:
        figure.set_size_inches(width, 1 + height * panel_count)
        panels = iter(figure.subplots(panel_count, sharex=True, squeeze=False)[:, 0])
        _plot_lead(next(panels), match)
        for side, trace in match.traces.items():
            payoffs = np.diff(match.lead, prepend=0) * (-1) ** side
            columns = dict(zip(TRACE_COLUMNS, trace[: len(payoffs)].T, strict=True))
            _plot_win_ratio(next(panels), match.names[side], payoffs, columns["acted"])
            _plot_diversity(next(panels), match.names[side], columns)
        figure.supxlabel("round", fontsize="medium")


def _get_round_numbers(values: Any) -> Ints:
    return np.arange(1, len(values) + 1)


def _add_legend(axes: Any, *handles: Any) -> None:
    position = {"loc": "lower right", "bbox_to_anchor": (1, 0.98), "borderaxespad": 0}
    axes.legend(handles=handles, ncols=len(handles), frameon=False, fontsize="small", **position)


def _plot_lead(axes: Any, match: MatchResult) -> None:
    tie_band = match.results.accumulator.graph.rules.tie_band
    _add_legend(axes, axes.axhspan(-tie_band, tie_band, color=GREY, label=f"tie band, ±{tie_band}"))
    axes.axhline(0, color="grey", linewidth=0.6)
    axes.plot(_get_round_numbers(match.lead), match.lead, color=BLUE)
    axes.set(title="Lead of {} over {}".format(*match.names), ylabel="running score")
    axes.margins(x=0)


def _plot_win_ratio(axes: Any, name: str, payoffs: Ints, has_acted: Floats) -> None:
    rounds = _get_round_numbers(payoffs)
    wins, losses = (payoffs > 0).cumsum(), (payoffs < 0).cumsum()
    full_height = {"transform": axes.get_xaxis_transform(), "step": "mid", "linewidth": 0}
    label = f"played at random ({1 - has_acted.sum() / max(1, len(has_acted)):.0%})"
    shading = axes.fill_between(rounds, 1 - has_acted, color=GREY, label=label, **full_height)
    ratio_lines = axes.plot(rounds, wins / np.maximum(losses, 1), color=BLUE, label="wins / losses")
    axes.axhline(1, color=BLUE, linewidth=0.6, linestyle=":")
    axes.set(title=name, ylabel="win ratio", ylim=(0, max(2, axes.get_ylim()[1])))
    right_axes = axes.twinx()
    rate_lines = right_axes.plot(rounds, 100 * wins / rounds, color=ORANGE, label="rounds won")
    right_axes.set(ylabel="rounds won, %", ylim=(0, 100))
    _add_legend(axes, *ratio_lines, *rate_lines, shading)


def _plot_diversity(axes: Any, name: str, columns: dict[str, Floats]) -> None:
    mean = columns["diversity_mean"]
    deviation = columns["diversity_deviation"]
    rounds = _get_round_numbers(mean)
    bounds = mean - deviation, mean + deviation
    shading = axes.fill_between(rounds, *bounds, color=BLUE, alpha=0.2, lw=0, label="± deviation")
    _add_legend(axes, *axes.plot(rounds, mean, color=BLUE, linewidth=1, label="mean"), shading)
    axes.set(title=f"Diversity of {name}", ylabel="distance", ylim=(0, None))
