"""Check bots, or submissions as a contest would read and grade them."""

from typing import Unpack

from rpsarena.api.bot_checks import NETWORK_BOT_ROUNDS, CheckResult, check_entrants
from rpsarena.api.grading import grade_bots
from rpsarena.classroom.grading.grades import grade_own_play
from rpsarena.classroom.grading.gradescope import write_gradescope_results
from rpsarena.classroom.grading.rubric import read_rubric
from rpsarena.classroom.submissions.loading import load_named_submissions
from rpsarena.config.options import CheckOptions, Options
from rpsarena.config.validation import parse_options
from rpsarena.core.errors import InputError
from rpsarena.core.files import PathLike
from rpsarena.core.html_tables import RowList
from rpsarena.core.paths import expand_home
from rpsarena.engine.preflight import start_trial_matches
from rpsarena.engine.workers import wait_for_result
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.resolver import BotResolver, Bots, normalize_bot_list


def check(
    bots: Bots,
    *,
    submission: bool = False,
    entry: str | None = None,
    grading: PathLike | None = None,
    gradescope: PathLike | None = None,
    **options: Unpack[CheckOptions],
) -> list[CheckResult]:
    """Play each bot twice, with the same seed, against each of three simple opponents.

    With `submission`, `entry` or the rubric `grading`, each of `bots` is the path of a submission,
    which is read as `contest` reads it. `gradescope` is the path of an autograder's result file.
    A bot with network access plays each opponent once, by default for NETWORK_BOT_ROUNDS rounds.
    """
    settings = parse_options(CheckOptions, options, seed=0)
    resolver = BotResolver(settings)
    bots = normalize_bot_list(bots)
    if gradescope and (not grading or len(bots) != 1):
        raise InputError("--gradescope requires --grading and exactly one submission.")
    rubric = read_rubric(expand_home(grading), resolver, settings.rounds) if grading else None
    network_rounds = options.get("rounds") or NETWORK_BOT_ROUNDS
    if not (submission or entry or rubric):
        entrants, failures = _resolve_bots(bots, resolver)
        return RowList(failures + check_entrants(entrants, resolver, settings, network_rounds))
    entrants, errors = load_named_submissions(bots, entry or "", resolver, bool(gradescope))
    errors |= {
        bot.name: error
        for bot, error in _play_contest_trials(entrants, resolver, settings)
        if error
    }
    entrants = [bot for bot in entrants if bot.name not in errors]
    results = [CheckResult(name, error) for name, error in errors.items()] + [
        result._replace(bot_file=bot.spec.source)
        for bot, result in zip(
            entrants, check_entrants(entrants, resolver, settings, network_rounds), strict=True
        )
    ]
    if rubric:
        grades = grade_bots(entrants, rubric, settings)
        for index, result in enumerate(results):
            grade = grades.get(result.bot) or grade_own_play(rubric, None)
            results[index] = result._replace(grade=grade.points, criteria=tuple(grade.criteria))
        if gradescope:
            message = results[0].problem or f"{results[0].bot_file} played. {results[0].note}"
            write_gradescope_results(expand_home(gradescope), grade, message.strip())
    return RowList(results)


def _play_contest_trials(
    entrants: list[Entrant], resolver: BotResolver, options: Options
) -> list[tuple[Entrant, str]]:
    with start_trial_matches(entrants, resolver.resolve_bot("random"), options) as trials:
        return [(bot, wait_for_result(trials[bot.name])) for bot in entrants]


def _resolve_bots(bots: Bots, resolver: BotResolver) -> tuple[list[Entrant], list[CheckResult]]:
    """Return the bots that load, and a failed result for each that does not."""
    failures: list[CheckResult] = []
    entrants = resolver.resolve_bots(
        bots, on_load_error=lambda bot, error: failures.append(CheckResult(str(bot), str(error)))
    )
    failures += [CheckResult(str(path), cause) for path, cause in resolver.load_errors.items()]
    return entrants, failures
