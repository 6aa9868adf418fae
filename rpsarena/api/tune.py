"""Search a bot's parameters for the best mean score against a pool."""

import hashlib
import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from rpsarena.analysis.intervals import compute_mean_scores
from rpsarena.analysis.results import Results
from rpsarena.analysis.tuning.budget import plan_budget
from rpsarena.analysis.tuning.results import Retest, build_trial_rows, summarize_retest
from rpsarena.analysis.tuning.sampler import require_optuna
from rpsarena.analysis.tuning.search import Search
from rpsarena.analysis.tuning.trials import format_params
from rpsarena.api.finalize import (
    build_pairing_graph,
    choose_run_directory,
    finalize_run,
    play_and_accumulate,
)
from rpsarena.config.document import dump_yaml
from rpsarena.config.options import (
    TUNING_BASE_BUDGET,
    TUNING_BUDGET_PER_OPPONENT,
    Options,
    RankOptions,
)
from rpsarena.config.validation import parse_options, validate_integer
from rpsarena.core import limits
from rpsarena.core.errors import InputError
from rpsarena.core.outputs import write_text_output
from rpsarena.engine.runner import TournamentRunner
from rpsarena.engine.spec import RunSpec, create_run_spec
from rpsarena.engine.tuning_waves import WaveRunner
from rpsarena.loading.entrant import Entrant, Origin, assign_unique_names
from rpsarena.loading.export import export_definition
from rpsarena.loading.resolver import BotLike, BotResolver, Bots
from rpsarena.loading.tuning_target import convert_choices, split_search_space

log = logging.getLogger(__name__)

DEFAULT_SUFFIX = "-default"
TUNED_SUFFIX = "-tuned"


@dataclass(frozen=True)
class TuningResult(Retest):
    best_params: dict[str, Any]
    matches: int  # of the search and the retest
    trials: list[dict[str, Any]]  # the rows of trials.csv
    definition: dict[str, Any] | None  # best.yaml; None for a class with no importable file
    results: Results  # of the retest


def tune_bot(
    bot: BotLike,
    against: Bots,
    *,
    space: Mapping[str, object] | None = None,
    budget: int | None = None,
    keep: bool = False,
    **options: Unpack[RankOptions],
) -> TuningResult:
    """Search the ranges in `bot`, as in "my.py,depth=1..8", with at most `budget` matches.

    `space` maps more parameters to a range, such as "0.5..0.99", or to a list of values. With
    `keep` and no `out`, the run is stored under results/, as the command does.
    """
    settings = parse_options(RankOptions, options)
    budget = None if budget is None else validate_integer("budget", budget, limits.MAX_MATCHES)
    bot, search_space = split_search_space(bot, space or {})
    require_optuna()
    spec = _build_run_spec(bot, against, settings)
    search_space = convert_choices(search_space, spec.entrants[0].spec)
    budget = budget or TUNING_BASE_BUDGET + TUNING_BUDGET_PER_OPPONENT * spec.pairing_count
    plan_budget(budget, spec.pairing_count)  # fail before the directory is created
    if keep and not settings.out:
        digest = hashlib.sha256(repr((spec.digest, search_space, budget)).encode()).hexdigest()
        spec = spec.with_options(out=choose_run_directory(spec, digest))
    with TournamentRunner(spec, defers_pairing=True) as run:
        opponent_count = run.spec.pairing_count
        plan = plan_budget(budget, opponent_count)
        runner = WaveRunner(run, plan.match_count)
        search = Search(search_space, opponent_count, run.seed)
        for leader in search.run_waves(plan.waves, runner.play_trials):
            run.progress.note = f"; best so far: {format_params(leader.params)}"
        if failed_trials := [trial for trial in search.trials if trial.failure]:
            counts = len(failed_trials), len(search.trials)
            log.warning("%d of %d trials failed. %s", *counts, failed_trials[0].describe_failure())
        best_params = search.ranked_trials[0].params
        name = runner.default_bot.name.removesuffix(DEFAULT_SUFFIX) + TUNED_SUFFIX
        winner = runner.create_variant(name, best_params)
        definition = export_definition(winner, bot)
        # The origin lets `match --from` load the winner.
        origin = Origin(definition, ".", was_found=False) if definition else None
        winner = replace(winner, origin=origin)
        retest = _play_retest(run, runner, winner, plan.retest_repeats)
        rows = build_trial_rows(search.trials, search.ranked_trials)
        if run.directory:
            from rpsarena.reporting.plots.tuning import save_tuning_plot

            _write_definition(run.directory / "best.yaml", definition)
            save_tuning_plot(
                run.directory / "tuning.png", search_space, search.ranked_trials, retest
            )
        summary = {"best_params": best_params, **vars(retest), "matches": runner.match_count}
        results = finalize_run(
            run,
            lambda _: {"trials.csv": rows},
            convert_results=lambda results: replace(
                results, metadata=results.metadata | {"tuning": summary}
            ),
        )
        return TuningResult(**summary, trials=rows, definition=definition, results=results)


def _build_run_spec(bot: BotLike, against: Bots, settings: Options) -> RunSpec:
    resolver = BotResolver(settings)
    default_bot = resolver.resolve_bot(bot)
    if default_bot.spec.is_subprocess and not (
        default_bot.spec.source_code or default_bot.subprocess_spec.pickled_class
    ):
        raise InputError(f"{default_bot.name}: only Python and built-in bots have parameters.")
    if default_bot.version:
        raise InputError(
            f"{default_bot.name}: tune does not accept a git revision, because best.yaml must "
            f"refer to a file. Run `git worktree add DIR {default_bot.version.commit[:12]}`, "
            "and tune the bot's file in DIR."
        )
    if not (pool := resolver.resolve_bots(against)):
        raise InputError("against: at least one opponent is required, as in --against tweak.")
    default_bot = replace(default_bot, name=default_bot.name + DEFAULT_SUFFIX)
    entrants = assign_unique_names([default_bot, *pool])
    return create_run_spec("tune", entrants[:1], entrants[1:], settings).with_excluded_files(
        resolver
    )


def _play_retest(
    run: TournamentRunner, runner: WaveRunner, winner: Entrant, repeats: int
) -> Retest:
    challengers = [winner] if winner == runner.default_bot else [winner, runner.default_bot]
    runner.play_gauntlet(challengers, np.full(len(runner.opponents), repeats))
    scores = compute_mean_scores(build_pairing_graph(run), play_and_accumulate(run, repeats))
    return summarize_retest(
        scores, winner_index=0, default_index=len(challengers) - 1, rounds=run.spec.options.rounds
    )


def _write_definition(path: Path, definition: dict[str, Any] | None) -> None:
    if definition:
        write_text_output(path, dump_yaml(definition))
    else:
        log.warning("%s is not written, because the class is not in an importable file.", path)
