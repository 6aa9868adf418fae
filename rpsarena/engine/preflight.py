"""Checks on the entrants of a run, before any match is played."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager

from rpsarena.config.options import Options
from rpsarena.core.errors import InputError, format_list
from rpsarena.engine.workers import LocalWorkerPool, WorkerPool, wait_for_result
from rpsarena.loading.entrant import Entrant
from rpsarena.system.cpu import count_usable_cores

log = logging.getLogger(__name__)

MAX_LOGGED_ERRORS = 10
PYTHON3_ADVICE = (
    "For Python 3, start the file with #!/usr/bin/env python3 "
    "or set `dialect: python3` in a definition"
)
TRIAL_WAIT_SECONDS = 2.0


def find_load_failures(
    entrants: Sequence[Entrant], rounds: int, pool: WorkerPool, earlier_errors: Sequence[str]
) -> dict[int, str]:
    """Return the errors, by index in `entrants`. Raise if a failed entrant is not optional."""
    specs = {
        index: bot.subprocess_spec for index, bot in enumerate(entrants) if bot.spec.is_subprocess
    }
    if scripts := [spec.entry_file for spec in specs.values() if spec.has_ambiguous_dialect]:
        log.info(
            "Read as Python 2, as on RPSContest: %s. %s.", format_list(scripts, 3), PYTHON3_ADVICE
        )
    log_unenforced_restrictions(entrants)
    trials = {
        index: pool.submit_trial(entrants[index], rounds)
        for index, spec in specs.items()
        if not spec.is_debugged
    }
    failures: dict[int, str] = {}
    errors = list(earlier_errors)
    for index, trial in trials.items():
        if error := wait_for_result(trial):
            failures[index] = f"{specs[index].source}: {error}"
            if not entrants[index].is_optional:
                raise InputError(failures[index])
            if specs[index].requires_trial_move:
                log.info("Skipped %s, which is not a bot: %s", specs[index].source, error)
            else:
                errors.append(failures[index])
    for error in errors[:MAX_LOGGED_ERRORS]:
        log.warning("Left out %s", error)
    if len(errors) > MAX_LOGGED_ERRORS:
        log.warning("Left out %d more, which results.json lists.", len(errors) - MAX_LOGGED_ERRORS)
    return failures


def log_unenforced_restrictions(entrants: Sequence[Entrant]) -> None:
    for restrictions in {bot.spec.unenforced_restrictions for bot in entrants} - {()}:
        log.warning("This machine cannot restrict bots' access to: %s.", "; ".join(restrictions))


@contextmanager
def start_trial_matches(
    entrants: Sequence[Entrant], opponent: Entrant, options: Options
) -> Iterator[dict[str, Future[str]]]:
    """Yield futures of `play_trial` by entrant name, once all are done or the wait times out."""
    # With extra threads, a bot that hangs does not delay the trials behind it.
    with closing(LocalWorkerPool(2 * (options.workers or count_usable_cores()))) as pool:
        pool.precompile([opponent])
        trials = {bot.name: pool.submit_trial(bot, options.rounds, opponent) for bot in entrants}
        wait(trials.values(), timeout=TRIAL_WAIT_SECONDS)
        yield trials
