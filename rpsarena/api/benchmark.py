"""Benchmark one bot against OpenSpiel's 43 RoShamBo bots."""

from dataclasses import dataclass
from typing import Unpack

from rpsarena.analysis.pairings import Pairing, build_pairings
from rpsarena.analysis.results import Results
from rpsarena.analysis.roshambo import (
    BenchmarkScores,
    compute_benchmark_scores,
    select_exploiter_candidates,
)
from rpsarena.api.finalize import build_pairing_graph, finalize_run, play_and_accumulate
from rpsarena.config.options import RunOptions
from rpsarena.config.validation import parse_options
from rpsarena.engine.runner import TournamentRunner
from rpsarena.engine.spec import create_run_spec
from rpsarena.loading.entrant import assign_unique_names
from rpsarena.loading.resolver import BotLike, BotResolver
from rpsarena.storage.result_files import Tables

DEFAULT_MATCHES = 100
EXTRA_WAVES = 6


@dataclass(frozen=True)
class BenchmarkResult(BenchmarkScores):
    opponents: list[Pairing]  # by ascending mean score, including the extra matches
    results: Results


def benchmark(bot: BotLike, **options: Unpack[RunOptions]) -> BenchmarkResult:
    """Play all 43 bots, then extra matches against those that may be `bot`'s worst opponent."""
    settings = parse_options(RunOptions, options, matches=DEFAULT_MATCHES)
    resolver = BotResolver(settings)
    # Unique names are assigned first, so that one of the 43 also plays a copy of itself.
    challenger, *pool = assign_unique_names(
        [resolver.resolve_bot(bot), *resolver.resolve_bots("openspiel:all")]
    )
    spec = create_run_spec("benchmark", [challenger], pool, settings)
    spec.require_repeats()
    with TournamentRunner(spec) as run:
        base_totals = extended_totals = play_and_accumulate(run, settings.matches)
        for _ in range(EXTRA_WAVES):
            match_counts = extended_totals.match_counts.copy()
            match_counts[select_exploiter_candidates(extended_totals, settings.rounds)] += (
                settings.matches
            )
            extended_totals = play_and_accumulate(run, match_counts)
        graph = build_pairing_graph(run)
        opponents = sorted(build_pairings(graph, extended_totals), key=lambda row: row.mean_score)
        scores = compute_benchmark_scores(graph, base_totals, extended_totals)
        run.play_matches()  # restore equal match counts, which the standings require
        tables: Tables = {"benchmark.csv": scores.estimates, "opponents.csv": opponents}
        results = finalize_run(run, lambda _: tables)
        return BenchmarkResult(**vars(scores), opponents=opponents, results=results)
