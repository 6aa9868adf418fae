"""Terminal output of `benchmark`."""

from collections.abc import Iterator

from rich.console import RenderableType

from rpsarena.analysis.pairings import Pairing
from rpsarena.analysis.results import Results
from rpsarena.analysis.roshambo import PUBLISHED_SCORES, BenchmarkScores
from rpsarena.reporting.terminal.console import build_table, format_interval
from rpsarena.reporting.terminal.faults import render_faults
from rpsarena.reporting.terminal.standings import format_headline
from rpsarena.reporting.text import format_signed

MAX_OPPONENTS = 8
PUBLISHED_ROUNDS = 1000


def render_benchmark(
    scores: BenchmarkScores, opponents: list[Pairing], results: Results
) -> Iterator[RenderableType]:
    graph = results.accumulator.graph
    metrics = scores.estimates
    rows = [
        (graph.names[0], *(f"{metric.value:z.2f}" for metric in metrics)),
        ("  95% interval", *(f"{metric.low:z.1f} to {metric.high:z.1f}" for metric in metrics)),
    ]
    note = "Exploitability is the worst of 43 means, so chance inflates it."
    if graph.rules.rounds == PUBLISHED_ROUNDS:
        rows += [
            (f"{bot} *", *(f"{value:.2f}" for value in values))
            for bot, values in PUBLISHED_SCORES.items()
        ]
        note = f"* Published by Lanctot et al. 2023, at 1,000 matches a pairing.\n{note}"
    yield format_headline(results)
    yield build_table(
        "The RoShamBo benchmark", ("<Bot", "Return", "Exploitability", "Aggregate"), rows
    )
    yield note
    cells = (
        (
            *(pairing.bot_b, pairing.matches, format_signed(pairing.mean_score)),
            format_interval(pairing.mean_score_low, pairing.mean_score_high),
        )
        for pairing in opponents[:MAX_OPPONENTS]
    )
    yield build_table(
        "Its worst opponents", ("<Opponent", "Matches", "Mean", "95% interval"), cells
    )
    yield from render_faults(results)
