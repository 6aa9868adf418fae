"""Run a class contest, from the downloaded submissions to the grades."""

import hashlib
import math
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from rpsarena.api.contest_matches import play_contest, play_pairings_excluding
from rpsarena.api.finalize import (
    choose_run_directory,
)
from rpsarena.classroom.grading.gradebook import plan_gradebook
from rpsarena.classroom.grading.rubric import read_rubric
from rpsarena.classroom.results import Contest
from rpsarena.classroom.roster import collect_owner_keys, read_roster
from rpsarena.classroom.similarity import find_duplicate_code
from rpsarena.classroom.students import Entry, create_students
from rpsarena.classroom.submissions.download import open_download
from rpsarena.classroom.submissions.loading import load_submissions
from rpsarena.classroom.teacher_files import remove_teacher_files
from rpsarena.config.options import RunOptions
from rpsarena.config.validation import parse_options, validate_integer
from rpsarena.core import limits
from rpsarena.core.errors import InputError, format_list
from rpsarena.core.files import PathLike
from rpsarena.core.paths import expand_home
from rpsarena.engine.preflight import start_trial_matches
from rpsarena.engine.runner import TournamentRunner
from rpsarena.engine.spec import create_run_spec
from rpsarena.engine.workers import wait_for_result
from rpsarena.loading.entrant import Entrant, assign_unique_names
from rpsarena.loading.resolver import BotResolver, Bots
from rpsarena.reporting.html.feedback import write_feedback
from rpsarena.reporting.html.knockout import write_knockout_pages
from rpsarena.storage.run_directory import RESULTS_DIRECTORY

MATCHES_PER_STUDENT = 300  # by default; more would barely narrow a mean's interval
MIN_MATCHES_PER_PAIRING = 2


def contest(
    submissions: PathLike,
    roster: PathLike | None = None,
    with_bots: Bots = (),
    *,
    knockout: int | None = None,
    grading: PathLike | None = None,
    entry: str | None = None,
    name_column: str | None = None,
    id_column: str | None = None,
    keep: bool = False,
    **options: Unpack[RunOptions],
) -> Contest:
    """Play a round robin of a class's submissions. Each also plays the house bots `with_bots`.

    `grading` is a rubric file, whose opponents are house bots too. `entry` is the bot in each
    submission, as FILE, :NAME or FILE:NAME. The two columns are headers of `roster`.
    With `keep` and no `out`, the run is stored under results/, as the command does.
    """
    settings = parse_options(RunOptions, options)
    source = expand_home(submissions)
    if knockout is not None:
        knockout = validate_integer("knockout", knockout, limits.MAX_BOTS, min_value=2)
    resolver = BotResolver(settings)
    if (name_column or id_column) and not roster:
        raise InputError("--name-column and --id-column require --roster.")
    class_roster = (
        read_roster(expand_home(roster), name_column or "", id_column or "") if roster else None
    )
    house_bots = resolver.resolve_bots(with_bots)
    rubric = gradebook = None
    if grading:
        rubric = read_rubric(expand_home(grading), resolver, settings.rounds)
        house_bots = rubric.add_house_bots(house_bots)
        if roster and class_roster:
            gradebook = plan_gradebook(expand_home(roster), class_roster, rubric)
    teacher_paths = filter(
        None, [roster, grading, settings.adapter, settings.out, RESULTS_DIRECTORY]
    )
    with open_download(source, collect_owner_keys(class_roster or [])) as download:
        student_files = remove_teacher_files(
            download, map(expand_home, teacher_paths), house_bots, class_roster
        )
        for submission in student_files:
            submission.entry = entry or ""
        students = create_students(student_files, class_roster)
        entries = list(dict.fromkeys(student.entry for student in students if student.entry))
        bots = _load_bots(entries, resolver, source)
    if not options.get("matches"):
        opponent_count = max(1, len(bots) + len(house_bots) - 1)
        match_count = max(MIN_MATCHES_PER_PAIRING, math.ceil(MATCHES_PER_STUDENT / opponent_count))
        settings = replace(settings, matches=min(settings.matches, match_count))
    # On a name collision, the house bot is renamed, not the student's.
    all_bots = [*bots, *(replace(bot, is_optional=False) for bot in house_bots)]
    house_bots = list(assign_unique_names(all_bots)[len(bots) :])
    with start_trial_matches(bots, resolver.resolve_bot("random"), settings) as trials:
        active_bots = _filter_by_trials(bots, trials, entries, len(house_bots), source)
        pool = [*active_bots, *house_bots] if house_bots else None
        spec = create_run_spec("contest", active_bots, pool, settings)
        spec = replace(spec, name=source.name or "contest")
        if keep and not settings.out:
            # The digest excludes the bots, so that a late entry joins the same run.
            key = repr((source.resolve(), settings.rules, settings.seed)).encode()
            digest = hashlib.sha256(key).hexdigest()
            spec = spec.with_options(out=choose_run_directory(spec, digest))
        with TournamentRunner(spec) as run:
            passed_names = {
                name for name, trial in trials.items() if trial.done() and not trial.result()
            }
            play_pairings_excluding(run, set(trials) - passed_names)
            for trial in trials.values():
                wait_for_result(trial)
            active_bots = _filter_by_trials(bots, trials, entries, len(house_bots), source)
            run.withdraw_entrants(set(trials) - {bot.name for bot in active_bots})
            house_names = [bot.name for bot in house_bots]
            duplicates = find_duplicate_code(bots)
            result = play_contest(run, students, house_names, duplicates, knockout, rubric)
            if run.directory:
                write_feedback(result, run.directory)
                write_knockout_pages(result, run.directory)
                if rubric:
                    result.write_grades(run.directory / "grades.csv", gradebook)
            return result


def _load_bots(entries: list[Entry], resolver: BotResolver, source: Path) -> list[Entrant]:
    """Return the bots that load, and record each entry's selected file or error."""
    matched_entries = [entry for entry in entries if not entry.is_unmatched]
    results = load_submissions([entry.submission for entry in matched_entries], resolver, source)
    bots = []
    for entry in matched_entries:
        bot, entry.error, entry.bot_file, entry.other_bots = results[entry.submission.key]
        if bot:
            bots.append(replace(bot, name=entry.name))
    return bots


def _filter_by_trials(
    bots: list[Entrant],
    trials: dict[str, Future[str]],
    entries: list[Entry],
    house_bot_count: int,
    source: Path,
) -> list[Entrant]:
    """Return the bots that have not failed their trial so far, and record the others' errors."""
    errors = {name: trial.result() for name, trial in trials.items() if trial.done()}
    for entry in entries:
        entry.error = errors.get(entry.name) or entry.error
    active_bots = [bot for bot in bots if not errors.get(bot.name)]
    if not active_bots or len(active_bots) + house_bot_count < 2:
        causes = [f"{entry.name}: {entry.error.rstrip('.')}" for entry in entries if entry.error]
        raise InputError(
            f"{source}: fewer than two bots can play. {format_list(causes, 5)}".strip()
        )
    return active_bots
