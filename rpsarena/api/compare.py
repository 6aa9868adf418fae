"""Test whether one bot is better than another."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Unpack

from rpsarena.analysis.comparison import InterimAnalysis, ScoreDifference, run_sequential_test
from rpsarena.analysis.results import Results
from rpsarena.api.finalize import build_pairing_graph, finalize_run
from rpsarena.config.options import DEFAULT_MARGIN, RunOptions
from rpsarena.config.validation import parse_options
from rpsarena.core.errors import InputError, Interrupted
from rpsarena.core.records import MatchColumns
from rpsarena.engine.runner import TournamentRunner
from rpsarena.engine.spec import create_run_spec
from rpsarena.loading.entrant import assign_unique_names
from rpsarena.loading.resolver import BotLike, BotResolver, Bots
from rpsarena.reporting.terminal.verdict import format_verdict
from rpsarena.storage.result_files import Tables


@dataclass(frozen=True)
class ComparisonResult(ScoreDifference):
    results: Results


def compare(
    new: BotLike,
    old: BotLike,
    against: Bots = (),
    *,
    margin: float = DEFAULT_MARGIN,
    **options: Unpack[RunOptions],
) -> ComparisonResult:
    """Play until the difference is significant, or is within `margin` points per match.

    `matches` is the budget per pairing. If `against` is empty, `new` and `old` play each other.
    """
    settings = parse_options(RunOptions, options)
    resolver = BotResolver(settings)
    if not (isinstance(margin, Real) and 0 <= margin < float("inf")):
        raise InputError(f"margin: should be a finite number of at least 0, not {margin!r}.")
    versions = resolver.resolve_bot(new), resolver.resolve_bot(old)
    named_versions = [(bot.name, bot) for bot in versions]
    pool = [bot for bot in resolver.resolve_bots(against) if (bot.name, bot) not in named_versions]
    entrants = assign_unique_names([*versions, *pool])
    challenger_count = 2 if pool else 1
    sides = entrants[:challenger_count], entrants[challenger_count:]
    spec = create_run_spec("compare", *sides, settings)
    spec.require_repeats()
    with TournamentRunner(spec.with_excluded_files(resolver)) as run:
        difference = _run_sequential_test(run, margin, options.get("matches"))
        tables: Tables = {
            "verdict.csv": [difference.get_verdict_row()],
            "gaps.csv": difference.gaps,
        }
        return ComparisonResult(**vars(difference), results=finalize_run(run, lambda _: tables))


def _run_sequential_test(
    run: TournamentRunner, margin: float, budget: int | None
) -> ScoreDifference:
    interim: InterimAnalysis | None = None

    def play_repeats(first: int, end: int) -> Iterator[MatchColumns]:
        run.play_matches(end, expected_matches=interim.expected_matches if interim else 0)
        return run.read_matches(first=first)

    graph = build_pairing_graph(run)
    try:
        for interim in run_sequential_test(graph, play_repeats, margin, budget):
            estimate = interim.estimate
            interval = f"{estimate.low:+.1f} to {estimate.high:+.1f}"
            run.progress.note = f"; {estimate.difference:+.1f} ({interval})"
    except KeyboardInterrupt:
        summary = (
            format_verdict(interim.estimate, graph.names, is_interrupted=True) if interim else ""
        )
        raise Interrupted(run.directory, summary) from None
    return estimate
