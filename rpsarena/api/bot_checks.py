"""Check that loaded bots play legally, in time and repeatably."""

import logging
import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import takewhile
from statistics import fmean
from typing import NamedTuple

import numpy as np

from rpsarena.classroom.grading.grades import Criterion
from rpsarena.config.options import Options
from rpsarena.core.game import MOVE_NAMES
from rpsarena.core.records import Series, SeriesResult
from rpsarena.core.rng import derive_match_seed
from rpsarena.engine.batches import Batch, play_batch
from rpsarena.engine.match_runner import MatchRunner
from rpsarena.engine.preflight import PYTHON3_ADVICE, log_unenforced_restrictions
from rpsarena.engine.replay_check import RecordedMatch, replay_match
from rpsarena.engine.trial import play_trial
from rpsarena.engine.workers import LocalWorkerPool, wait_for_result
from rpsarena.loading.entrant import Entrant, assign_unique_names
from rpsarena.loading.formats.registry import KAGGLE, RPSCONTEST
from rpsarena.loading.resolver import BotResolver

log = logging.getLogger(__name__)

OPPONENTS = ("random", "beat-last", "rock")
NETWORK_BOT_ROUNDS = 10  # by default, since each move may be a paid call to a service


class CheckResult(NamedTuple):
    bot: str
    problem: str  # empty if the bot passes
    format: str | None = None
    dialect: str | None = None
    ms_per_match: float | None = None
    repeatable: bool | None = None
    printed: str = ""  # the tail of its output in the last match
    note: str = ""  # warnings that do not fail the check
    bot_file: str = ""  # the selected file of a submission
    grade: float | None = None  # by a rubric, without the points that depend on classmates
    criteria: tuple[Criterion, ...] = ()


def check_entrants(
    entrants: list[Entrant], resolver: BotResolver, settings: Options, network_rounds: int
) -> list[CheckResult]:
    log_unenforced_restrictions(entrants)
    opponents = resolver.resolve_bots(OPPONENTS)
    with closing(LocalWorkerPool(None)) as pool:
        pool.precompile([*entrants, *opponents])
        futures = []
        for bot in assign_unique_names(entrants):
            bot_settings = settings
            if bot.spec.service_access.network:
                bot_settings = replace(settings, rounds=network_rounds)
            task = partial(_check_bot, bot, opponents, bot_settings)
            futures.append(pool.submit_task(bot_settings.rounds, task))
        results = [wait_for_result(future) for future in futures]
    return [result for result in results if result]


def _check_bot(
    bot: Entrant, opponents: list[Entrant], options: Options, runner: MatchRunner
) -> CheckResult | None:
    """Return None if `bot` is a file from a directory and turns out not to be a bot."""
    metadata = bot.spec.get_metadata()
    player = runner.get_player(bot, 0)
    result = CheckResult(bot.name, "", metadata["format"], metadata["dialect"])
    result = result._replace(note=_describe_shadowed_modules(bot))  # kept only on a failure
    if player.is_subprocess and (error := play_trial(runner, bot)):
        if bot.is_optional and bot.spec.requires_trial_move:
            log.info("Skipped %s, which is not a bot: %s", bot.spec.source, error)
            return None
        return result._replace(problem=error, printed=player.output)
    has_network = bot.spec.service_access.network
    matches = _play_matches(runner, bot, opponents if has_network else opponents * 2, options)
    for opponent, match in zip(opponents * 2, matches, strict=False):
        if match.faults:
            problem = (
                f"against {opponent.name}, round {match.faults[0].round}: {match.faults[0].cause}"
            )
            return result._replace(problem=problem, printed=player.output)
    moves = np.array([np.frombuffer(match.moves or b"", np.uint8) for match in matches])
    is_repeatable = None
    if not has_network:
        is_repeatable = np.array_equal(moves[: len(opponents)], moves[len(opponents) :])
    if player.shared_slot_count:  # a shared process records no note or output per match
        seed = derive_match_seed(options.seed or 0, bot.name, opponents[-1].name)
        replay_match(runner, bot, RecordedMatch(seed, *np.split(moves[-1].astype(np.int64), 2)))
    result = result._replace(
        problem="with the same seed it plays different moves" if is_repeatable is False else "",
        ms_per_match=round(1000 * fmean(match.seconds[0] for match in matches), 3),
        repeatable=is_repeatable,
        printed=player.output,
    )
    distinct_moves = {*moves[:, : options.rounds].ravel().tolist()}
    notes = [player.note, *_list_portability_notes(bot)]
    if has_network:
        notes.append(
            f"it has network access, so it played each opponent once, for {options.rounds:,} rounds"
        )
    if len(distinct_moves) == 1 and options.rounds > 1:
        move_name = MOVE_NAMES[distinct_moves.pop()]
        notes.append(f"it plays {move_name} throughout, whatever the opponent does")
    if bot.spec.format == KAGGLE and not has_network:
        strict_bot = replace(bot, spec=replace(bot.subprocess_spec, enforces_kaggle_rules=True))
        if faults := _play_matches(runner, strict_bot, opponents, options)[-1].faults:
            cause = faults[0].cause.removesuffix(f". {player.note}")
            notes.append(f"it plays here, but Kaggle would refuse it: {cause}")
    if cause := bot.spec.isolation_cause:
        notes.append(f"it needs a process for each match, which is slower, because of {cause}")
    return result._replace(note=". ".join(filter(None, notes)))


def _describe_shadowed_modules(bot: Entrant) -> str:
    """Name the modules beside `bot` whose import resolves to the standard library instead."""
    if not (file := bot.spec.own_file):
        return ""
    names = sys.stdlib_module_names.intersection(bot.subprocess_spec.imports) - {file.stem}
    return ". ".join(
        f"`import {name}` loads the standard library's module, not {name}.py. Rename that file"
        for name in sorted(names)
        if file.with_name(f"{name}.py").is_file()
    )


def _list_portability_notes(bot: Entrant) -> Iterator[str]:
    """Yield the incompatibilities of `bot` with the site that defines its format."""
    if bot.spec.has_ambiguous_dialect:
        yield f"it is read as Python 2, as on RPSContest. {PYTHON3_ADVICE}"
    if bot.spec.format == RPSCONTEST and bot.subprocess_spec.dialect != "python2":
        yield "it plays here as Python 3, but RPSContest runs only Python 2"
    if bot.spec.format == KAGGLE:
        packages = {name.partition(".")[0] for name in bot.subprocess_spec.imports}
        if "rpsarena" in packages:
            yield "it imports rpsarena, which is not installed on Kaggle"
        if bot.spec.service_access:
            yield f"on Kaggle it would lack {bot.spec.service_access}"


def _play_matches(
    runner: MatchRunner, bot: Entrant, opponents: list[Entrant], options: Options
) -> list[SeriesResult]:
    """Play one match against each of `opponents`, up to the first that has a fault."""
    entrants = dict(enumerate([bot, *opponents]))
    results: list[SeriesResult] = []
    while len(results) < len(opponents) and not runner.is_stopped:
        series = [Series(0, index, 0, 1) for index in range(len(results) + 1, len(entrants))]
        batch = Batch(
            series, entrants, options.rounds, options.seed or 0, True, stops_at_fault=True
        )
        for result in takewhile(
            lambda result: result.series.match_count, play_batch(runner, batch)
        ):
            results.append(result)
            if result.faults:
                return results
    return results
