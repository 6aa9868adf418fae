"""Terminal output of `replay`."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import RenderableType

from rpsarena.human.replay_results import ReplayResult
from rpsarena.reporting.terminal.console import build_table, format_interval
from rpsarena.reporting.terminal.people import format_sample_size
from rpsarena.reporting.text import format_count, format_signed


def render_replay(result: ReplayResult) -> Iterator[RenderableType]:
    yield (
        f"{format_sample_size(result.people)}, seed {result.seed}. "
        f"Skipped for a missing move: {format_count(result.skipped, 'round')}."
    )
    yield build_table(
        "What people played",
        ("<Move", "Share", "Times a game", "Deviation"),
        (
            (row.move, f"{row.share:.1%}", f"{row.mean_times:.1f}", _format_deviation(row.times_sd))
            for row in result.move_shares
        ),
    )
    yield build_table(
        "Each bot's score in a game",
        ("<Bot", "Mean", "95% interval", "Deviation", "People beaten"),
        (
            (
                *(row.bot, format_signed(row.mean_score)),
                format_interval(row.mean_score_low, row.mean_score_high),
                *(_format_deviation(row.score_sd), f"{row.people_beaten:.0%}"),
            )
            for row in result.scores
        ),
    )
    for bot, rows in groupby(result.faults, lambda row: row.bot):
        faults = list(rows)
        games = format_count(len(faults), "game")
        yield f"{bot} forfeited {games}, first against {faults[0].player} in {faults[0].fault}"


def _format_deviation(value: float | None) -> str:
    return "" if value is None else f"{value:.1f}"
