"""Terminal output of a tournament: standings and ratings."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table

from rpsarena.analysis.results import Results
from rpsarena.analysis.standings import Standing
from rpsarena.core.errors import format_list
from rpsarena.reporting.terminal.console import (
    MAX_ROWS,
    build_table,
    format_interval,
)
from rpsarena.reporting.terminal.cross_table import render_head_to_head
from rpsarena.reporting.terminal.faults import render_faults, render_load_errors
from rpsarena.reporting.text import (
    CLOSE_LEAD_NOTE,
    ELO_NOTE,
    NASH_NOTE,
    format_count,
    format_signed,
)

MIN_RELIABLE_MATCHES = 5  # per pairing
MAX_DETAILED_BOTS = 30  # a run with more ranked bots gets only a summary
MAX_SUMMARY_ROWS = 10
MAX_SUMMARY_ERRORS = 3


def format_headline(results: Results) -> str:
    graph = results.accumulator.graph
    return (
        f"{results.metadata['config']['name']}: {format_count(len(graph.names), 'bot')}, "
        f"{format_count(results.matches, 'match')} of {format_count(graph.rules.rounds, 'round')}, "
        f"seed {results.seed}"
    )


def render_standings(results: Results) -> Iterator[RenderableType]:
    graph = results.accumulator.graph
    tie_band = graph.rules.tie_band
    yield format_headline(results)
    if len(results.standings) > MAX_DETAILED_BOTS:
        yield from render_summary(results)
        yield from render_load_errors(results, MAX_SUMMARY_ERRORS)
        conclusion = _format_conclusion(results)
        yield f"{conclusion} standings.csv has every bot; `rpsarena report` shows more."
        return
    yield from _render_rankings(results.standings, tie_band, "")
    if uncounted := graph.uncounted_opponents:
        yield (
            f"Matches against {format_list(uncounted)} do not count here: a challenger does not "
            "play itself, and all are ranked on the same opponents."
        )
    if unranked := [
        graph.names[index] for index in range(graph.challenger_count) if not graph.is_ranked[index]
    ]:
        yield f"{format_list(unranked)} is not ranked, as the pool holds no other bot."
    if len(results.standings) > 2 and results.standings[0].elo is not None:
        yield _build_ratings_table(results.standings)
        yield f"{ELO_NOTE} {NASH_NOTE} Share is a bot's part in that mix."
    yield from render_head_to_head(results)
    if results.left_out:
        yield "\n".join(f"Left out {cause}" for cause in results.left_out[:MAX_ROWS])
    if results.faults:
        yield from render_faults(results)
        if standings := results.standings_without_forfeits:
            yield from _render_rankings(standings, tie_band, ", without forfeits")
            subgraph, _ = results.accumulator.exclude_forfeits()
            if names := [subgraph.names[index] for index in subgraph.excluded]:
                yield f"Those leave out {format_list(names)}, so that all meet the same opponents."
    yield _format_conclusion(results)


def render_summary(results: Results) -> Iterator[RenderableType]:
    """Yield the top of the standings and the first forfeits."""
    leaders = results.standings[:MAX_SUMMARY_ROWS]
    title = f"The first {len(leaders)} of {len(results.standings)}, by mean score"
    yield _build_open_ranking_table(title, leaders, include_totals=False)
    if any(row.clear_of_next is False for row in leaders):
        yield CLOSE_LEAD_NOTE
    yield from render_faults(results, MAX_SUMMARY_ERRORS - 1)


def _format_conclusion(results: Results) -> str:
    first = results.standings[0]
    leaders = [row.bot for row in results.standings if row.open_rank == 1]
    sentences = []
    if len(leaders) > 1:
        sentences.append(f"First place in the open ranking is shared by {format_list(leaders)}.")
    elif len(results.standings) > 1:
        second = results.standings[1]
        if not first.clear_of_next:
            qualifier = ", but chance could explain that"
        elif results.metadata["config"]["matches"] == 1:
            qualifier = " by more than chance gives in random play"
        else:
            qualifier = " by more than chance"
        sentences.append(f"{first.bot} tops the open ranking, ahead of {second.bot}{qualifier}.")
    else:
        sentences.append(f"{first.bot} scored {format_signed(first.mean_score)} a match.")
    if results.metadata["config"]["matches"] < MIN_RELIABLE_MATCHES:
        sentences.append("With so few matches a pairing, the intervals are rough.")
    if results.faults or results.left_out:
        forfeited_bots = format_count(len(results.faults), "bot")
        sentences.append(f"Forfeited: {forfeited_bots}. Left out: {len(results.left_out)}.")
    if skipped_count := len(results.metadata["passed_over"]):
        skipped_files = format_count(skipped_count, "file")
        sentences.append(f"Passed over: {skipped_files}, listed in results.json.")
    return " ".join(sentences)


def _render_rankings(
    rows: list[Standing], tie_band: int, title_suffix: str
) -> Iterator[RenderableType]:
    # Totals are not comparable once pairings have dropped different numbers of forfeited matches.
    title = f"Open ranking{title_suffix}: by mean score"
    yield _build_open_ranking_table(title, rows, include_totals=not title_suffix)
    if any(row.clear_of_next is False for row in rows):
        yield CLOSE_LEAD_NOTE
    title = f"Best of the best{title_suffix}: by matches won beyond ±{tie_band}"
    yield _build_best_ranking_table(title, sorted(rows, key=lambda row: row.best_rank))


def _build_open_ranking_table(title: str, rows: list[Standing], include_totals: bool) -> Table:
    cells = (
        (
            row.open_rank,
            row.bot,
            *([format_signed(row.total_score, 0)] if include_totals else []),
            format_signed(row.mean_score),
            format_interval(row.mean_score_low, row.mean_score_high),
            "~" if row.clear_of_next is False else "",
        )
        for row in rows
    )
    header = "#", "<Bot", *(["Total"] if include_totals else []), "Mean", "95% interval", ""
    return build_table(title, header, cells)


def _build_best_ranking_table(title: str, rows: list[Standing]) -> Table:
    cells = (
        (
            row.best_rank,
            row.bot,
            *(f"{count:,}" for count in (row.matches_won, row.matches_tied, row.matches_lost)),
            f"{row.win_rate:.0%}",
            f"{row.win_rate_low:.0%} to {row.win_rate_high:.0%}",
        )
        for row in rows
    )
    return build_table(
        title, ("#", "<Bot", "Won", "Tied", "Lost", "Win rate", "95% interval"), cells
    )


def _build_ratings_table(rows: list[Standing]) -> Table:
    cells = (
        (
            *(row.bot, format_signed(row.elo, 0), format_interval(row.elo_low, row.elo_high, 0)),
            format_signed(row.nash_average, 0),
            format_interval(row.nash_average_low, row.nash_average_high, 0),
            "" if row.nash_weight is None else f"{row.nash_weight:.0%}",
        )
        for row in sorted(rows, key=lambda row: -(row.elo or 0))
    )
    header = "<Bot", "Elo", "95% interval", "Nash average", "95% interval", "Share"
    return build_table("Ratings", header, cells)
