"""Rank a large field, or race variants on a pool, with a fraction of the matches."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Unpack

import numpy as np

from rpsarena.analysis.metadata import RankingMetadata, StopReason
from rpsarena.analysis.ranking.estimates import MeanEstimates
from rpsarena.analysis.ranking.race import INITIAL_DEPTH, Race
from rpsarena.analysis.ranking.results import Ranking, build_ranking_rows
from rpsarena.analysis.ranking.retest import compute_retest_budget, retest_winner
from rpsarena.analysis.ranking.sample import MatchPlan, PlayFunction, Sample
from rpsarena.analysis.results import Results
from rpsarena.api.finalize import build_pairing_graph, choose_run_directory, finalize_run
from rpsarena.api.tournament import resolve_run_spec
from rpsarena.config.options import BUDGET_PER_BOT, BUDGET_PER_TOP_BOT, DEFAULT_TOP, RankOptions
from rpsarena.config.validation import validate_integer
from rpsarena.core import limits
from rpsarena.core.arrays import Ints
from rpsarena.core.errors import InputError, Interrupted
from rpsarena.core.records import MatchColumns
from rpsarena.engine.runner import TournamentRunner
from rpsarena.engine.schedule import Schedule
from rpsarena.loading.resolver import Bots
from rpsarena.storage.race_file import StoredRace, read_race, write_race

log = logging.getLogger(__name__)

PREFETCH_DEPTH = 50
PREFETCH_BUDGET_RATIO = 1.1


class RankingInterrupted(Interrupted):
    """Ctrl-C during a ranking. `ranking` is the result after the last complete wave."""

    def __init__(self, ranking: Ranking) -> None:
        super().__init__(ranking.folder)
        self.ranking = ranking


def rank(
    bots: Bots,
    against: Bots = (),
    *,
    top: int = DEFAULT_TOP,
    budget: int | None = None,
    keep: bool = False,
    **options: Unpack[RankOptions],
) -> Ranking:
    """Estimate each bot's mean score against the field, or against the pool `against`.

    Stop when the best `top` bots are identified, or after `budget` matches. With `keep` and no
    `out`, the run is stored under results/, as the command does.
    """
    top = validate_integer("top", top, limits.MAX_BOTS)
    budget = None if budget is None else validate_integer("budget", budget, limits.MAX_MATCHES)
    spec = replace(resolve_run_spec("rank", bots, against, options), published=None)
    if keep and not spec.options.out:
        spec = spec.with_options(out=choose_run_directory(spec, spec.digest))
    with TournamentRunner(spec, defers_pairing=True) as run:
        sample = Sample(build_pairing_graph(run), run.seed)
        if (bot_count := len(sample.ranked_bots)) < 2:
            raise InputError(
                "rank needs at least two bots that have an opponent. To tune one, give values "
                "as in my.py,depth=1,2,3. To rank it among others, omit --against."
            )
        top = min(top, bot_count)
        pool = sorted(sample.graph.names[index] for index in sample.opponent_order)
        race_key = {"top": top, "pool": None if sample.graph.is_round_robin else pool}
        checkpoint = read_race(run.directory, race_key)
        default_budget = BUDGET_PER_BOT * bot_count + BUDGET_PER_TOP_BOT * top
        budget = budget or max(default_budget, checkpoint.budget)
        if budget < checkpoint.budget:
            log.warning(
                "The stored ranking had a budget of %s; pass that budget to restore it.",
                f"{checkpoint.budget:,}",
            )
            checkpoint = checkpoint._replace(depths={})
        race = Race(
            sample, top, _create_play_callback(run, budget, lambda: _forecast_matches(race, budget))
        )
        try:
            return _run_race(run, race, checkpoint._replace(budget=budget))
        except KeyboardInterrupt:
            if not race.depths.any():
                raise
            plan = race.sample.build_plan(race.depths)
            ranking = _finalize_ranking(run, race, budget, "interrupted", plan)
            raise RankingInterrupted(ranking) from None


def _create_play_callback(
    run: TournamentRunner, budget: int, forecast: Callable[[], Schedule]
) -> PlayFunction:
    requested_count = 0

    def play_repeats(pairs: Ints, first: Ints, end: Ints) -> Iterator[MatchColumns]:
        nonlocal requested_count
        requested_count += int((end - first).sum())
        run.set_pairs(pairs)
        run.play_matches(end, overall_progress=(requested_count, budget), forecast=forecast)
        return run.read_matches(first=first)

    return play_repeats


def _forecast_matches(race: Race, budget: int) -> Schedule:
    """Assume that every bot's depth doubles, as far as `budget` could allow."""
    increments = race.depths + PREFETCH_DEPTH
    # A match counts towards the depth of both its bots.
    scale = min(1, 2 * PREFETCH_BUDGET_RATIO * max(0, budget - race.match_count) / increments.sum())
    plan = race.sample.build_plan(race.depths + np.ceil(scale * increments).astype(np.int64))
    return Schedule(race.sample.decode_pairs(plan.keys), plan.match_counts)


def _run_race(run: TournamentRunner, race: Race, checkpoint: StoredRace) -> Ranking:
    sample = race.sample
    entrants = run.spec.entrants
    budget = checkpoint.budget
    retest_budget = (
        0
        if sample.graph.is_round_robin
        else compute_retest_budget(budget, len(sample.opponent_order))
    )
    first_wave_count = sample.build_plan(race.depths + INITIAL_DEPTH).match_counts.sum()
    if first_wave_count + retest_budget > budget:
        min_budget = (
            first_wave_count * 3 // 2 + INITIAL_DEPTH if retest_budget else first_wave_count
        )
        raise InputError(
            f"budget: {budget:,} does not cover the first {INITIAL_DEPTH} matches of each bot. "
            f"Use at least {min_budget:,}."
        )
    bot_keys = [f"{entrants[index].name} {entrants[index].digest}" for index in sample.ranked_bots]
    race.start_from_depths(np.array([checkpoint.depths.get(key, 0) for key in bot_keys]), budget)
    race.run(budget - retest_budget)
    retest, plan = (
        retest_winner(race, retest_budget) if retest_budget else (None, sample.played_plan)
    )
    if run.directory:
        depths = dict(zip(bot_keys, race.depths.tolist(), strict=True))
        write_race(run.directory, checkpoint._replace(depths=depths))
    stop_reason: StopReason = "settled" if race.is_settled else "budget"
    return _finalize_ranking(run, race, budget, stop_reason, plan, retest)


def _finalize_ranking(
    run: TournamentRunner,
    race: Race,
    budget: int,
    stop_reason: StopReason,
    plan: MatchPlan,
    retest: MeanEstimates | None = None,
) -> Ranking:
    def build_ranking(results: Results) -> Ranking:
        metadata: RankingMetadata = {
            "ending": stop_reason,
            "top": race.top,
            "budget": budget,
            "matches": results.matches,
            "named": [bot.name for bot in run.spec.entrants if not bot.is_optional],
            "retrial_matches": results.matches - race.match_count if retest else 0,
            "winner_score_in_race": round(float(race.estimates.means[race.order[0]]), 4),
        }
        results = replace(results, metadata=results.metadata | {"ranking": metadata})
        return Ranking(**vars(results), rows=build_ranking_rows(race, retest, results.accumulator))

    run.set_pairs(race.sample.decode_pairs(plan.keys))
    run.play_matches(plan.match_counts)
    ranking = finalize_run(run, convert_results=build_ranking)
    assert isinstance(ranking, Ranking)
    return ranking
