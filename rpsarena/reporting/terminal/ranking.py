"""Terminal output of `rank`."""

from collections.abc import Iterator

from rich.console import RenderableType

from rpsarena.analysis.ranking.results import Ranking
from rpsarena.reporting.terminal.console import (
    MAX_ROWS,
    build_table,
    format_interval,
)
from rpsarena.reporting.terminal.faults import render_faults, render_load_errors
from rpsarena.reporting.terminal.standings import MAX_SUMMARY_ERRORS, format_headline
from rpsarena.reporting.text import describe_ranking_ending, format_count, format_signed

MIN_ROWS = 20
MAX_NAMED_BOTS = 10


def render_ranking(ranking: Ranking) -> Iterator[RenderableType]:
    standings = ranking.standings
    metadata = ranking.metadata["ranking"]
    top_count = min(max(metadata["top"], MIN_ROWS), MAX_ROWS, len(standings))
    # Bots that the user listed individually, in addition to a directory, are shown at any rank.
    named_bots = metadata["named"] if len(metadata["named"]) <= MAX_NAMED_BOTS else []
    rows = standings[:top_count] + [row for row in standings[top_count:] if row.bot in named_bots]
    cells = (
        (
            *(row.open_rank, f"{row.rank_low:,} to {row.rank_high:,}", row.bot),
            format_signed(row.mean_score),
            format_interval(row.mean_score_low, row.mean_score_high),
            f"{row.matches:,}",
        )
        for row in rows
    )
    scope = "pool" if ranking.metadata["config"]["against"] else "whole field"
    header = "#", "Rank, 95%", "<Bot", "Mean", "95% interval", "Matches"
    yield format_headline(ranking)
    yield build_table(f"By estimated mean score over the {scope}", header, cells)
    yield from render_faults(ranking, MAX_SUMMARY_ERRORS - 1)
    yield from render_load_errors(ranking, MAX_SUMMARY_ERRORS)
    message = describe_ranking_ending(metadata, standings[0].bot, len(standings))
    if omitted_count := len(standings) - len(rows):
        message += f" standings.csv has the other {format_count(omitted_count, 'bot')}."
    yield message
