"""Render a run as one self-contained HTML page, without scripts."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rpsarena.analysis.ranking.results import RankingRow
from rpsarena.analysis.standings import Standing
from rpsarena.classroom.results import DEFAULT_CONTEST_TITLE
from rpsarena.reporting import text
from rpsarena.reporting.html.heat_map import (
    MAX_ANNOTATED_COLUMNS,
    build_heat_map,
    compute_heat_map_axes,
)
from rpsarena.reporting.terminal.console import format_interval
from rpsarena.reporting.terminal.verdict import format_verdict
from rpsarena.reporting.text import format_count, format_signed
from rpsarena.storage.stored_run import StoredRun

OUTLIER_FACTOR = 3  # interquartile ranges
MIN_ROWS_WITH_OUTLIERS = 8
MAX_EXTREME_OPPONENTS = 3


class Scale(NamedTuple):
    """Maps a score to an SVG x coordinate from 0 to 100. The range always includes score 0."""

    low: float
    high: float

    @classmethod
    def from_values(cls, values: list[float]) -> Scale:
        low, high = min(0, *values), max(0, *values)
        padding = 0.04 * (high - low) or 1
        return cls(low - padding, high + padding)

    @classmethod
    def from_rows(cls, rows: Sequence[Standing | RankingRow]) -> Scale:
        intervals = ((row.mean_score, row.mean_score_low, row.mean_score_high) for row in rows)
        return cls.from_values(
            [bound for bounds in intervals for bound in bounds if bound is not None]
        )

    def __call__(self, value: float) -> float:
        return round(100 * min(1, max(0, (value - self.low) / (self.high - self.low))), 2)


class Ladder(NamedTuple):
    file: str
    steps: list[tuple[dict[str, str], Standing | RankingRow]]  # each version, with its result
    scale: Scale


@cache
def get_jinja_environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        format_signed=format_signed,
        format_interval=format_interval,
        format_count=format_count,
        format_verdict=format_verdict,
        text=text,
    )
    return environment


def render_page(run: StoredRun, figure_urls: dict[str, str]) -> str:
    _, ranked_indices = compute_heat_map_axes(run)
    scores = [score for row in run.standings for score in run.histograms[row.bot]]
    heat_map = build_heat_map(run)
    return (
        get_jinja_environment()
        .get_template("report.html")
        .render(
            run=run,
            metadata=run.metadata,
            config=run.metadata["config"],
            title=_format_title(run),
            contest=run.metadata.get("contest"),
            ranking=run.metadata.get("ranking"),
            match_count=sum(sum(counts.values()) for counts in run.histograms.values()) // 2,
            mean_scale=Scale.from_rows(_drop_outliers(run.standings)),
            score_scale=Scale.from_values(scores),
            heat_map=heat_map,
            figure_urls=figure_urls,
            ladders=_build_ladders(run),
            stages=[
                (stage, {pairing.slot: pairing for pairing in pairings})
                for stage, pairings in groupby(run.bracket, lambda pairing: pairing.stage)
            ],
            is_annotated=len(heat_map.column_names) <= MAX_ANNOTATED_COLUMNS,
            extreme_opponents=[
                run.cross_table.find_extreme_opponents(index, MAX_EXTREME_OPPONENTS)
                for index in ranked_indices
            ],
        )
    )


def _drop_outliers(rows: list[Standing | RankingRow]) -> list[Standing | RankingRow]:
    """A bot that always forfeits would otherwise leave no width for the others' intervals."""
    lower_quartile, upper_quartile = np.percentile([row.mean_score for row in rows], [25, 75])
    min_score = lower_quartile - OUTLIER_FACTOR * (upper_quartile - lower_quartile)
    return [
        row for row in rows if len(rows) < MIN_ROWS_WITH_OUTLIERS or row.mean_score >= min_score
    ]


def _format_title(run: StoredRun) -> str:
    """Without a config's own name, describe the run."""
    metadata = run.metadata
    name = metadata["config"]["name"]
    if metadata["command"] == "contest":
        return metadata["contest"]["title"] if "contest" in metadata else DEFAULT_CONTEST_TITLE
    if name != metadata["command"]:
        return name
    names = run.cross_table.names
    if metadata["command"] == "compare" or len(names) == 2:
        return f"{names[0]} {'compared with' if run.difference else 'against'} {names[1]}"
    ranked_count = len(run.standings)
    bots = run.standings[0].bot if ranked_count == 1 else format_count(ranked_count, "bot")
    if pool := metadata["config"]["against"]:
        return f"{bots} against {format_count(len(pool), 'opponent')}"
    return f"A {'ranking' if 'ranking' in metadata else 'round robin'} of {bots}"


def _build_ladders(run: StoredRun) -> list[Ladder]:
    """Return one for each file of which several versions are ranked, in the order of entry."""
    rows = {row.bot: row for row in run.standings}
    versions: dict[str, list[tuple[dict[str, str], Standing | RankingRow]]] = {}
    for bot in run.metadata["bots"]:
        if "version" in bot and bot["name"] in rows and "anonymous" not in run.metadata:
            versions.setdefault(bot["version"]["file"], []).append(
                (bot["version"], rows[bot["name"]])
            )
    return [
        Ladder(file, steps, Scale.from_rows([row for _, row in steps]))
        for file, steps in versions.items()
        if len(steps) > 1
    ]
