"""Play a contest's round robin, knockout and graded matches, and collect the results."""

from collections import defaultdict
from contextlib import suppress
from functools import partial

import numpy as np

from rpsarena.analysis.knockout import play_knockout
from rpsarena.analysis.patterns import Pattern, find_patterns
from rpsarena.analysis.results import Results
from rpsarena.analysis.standings import compute_standings
from rpsarena.api.finalize import (
    build_pairing_graph,
    finalize_run,
    play_and_accumulate,
)
from rpsarena.api.grading import grade_challengers
from rpsarena.api.knockout import play_knockout_stage
from rpsarena.classroom.grading.rubric import Rubric
from rpsarena.classroom.results import Contest, add_contest_metadata
from rpsarena.classroom.students import Student
from rpsarena.core.arrays import Bytes, Floats
from rpsarena.core.errors import InputError
from rpsarena.engine.runner import TournamentRunner
from rpsarena.storage.result_files import Tables
from rpsarena.storage.stored_run import read_metadata

MAX_STORED_ROUNDS = 200_000_000  # up to this, moves are stored, so patterns need no second pass
PATTERN_OPPONENT_COUNT = 3


def play_pairings_excluding(run: TournamentRunner, excluded_names: set[str]) -> None:
    is_included = np.array([bot.name not in excluded_names for bot in run.spec.entrants])
    is_playable = is_included[run.schedule.pairs].all(axis=1)
    match_counts = np.where(is_playable, run.spec.options.matches, 0)
    run.play_matches(match_counts, with_moves=_can_store_moves(run))


def _can_store_moves(run: TournamentRunner) -> bool:
    options = run.spec.options
    return run.spec.pairing_count * options.matches * options.rounds <= MAX_STORED_ROUNDS


def play_contest(
    run: TournamentRunner,
    students: list[Student],
    house_names: list[str],
    duplicates: dict[str, list[str]],
    knockout: int | None,
    rubric: Rubric | None,
) -> Contest:
    run.play_matches(with_moves=_can_store_moves(run))
    graph = build_pairing_graph(run)
    totals = play_and_accumulate(run, run.spec.options.matches)
    seeded_bots = [row.bot for row in compute_standings(graph, totals)][: knockout or 0]
    lead_paths: list[list[int]] = []

    def play_stage(name_pairs: list[tuple[str, str]]) -> list[int]:
        paths = play_knockout_stage(run, name_pairs)
        lead_paths.extend(paths)
        return [path[-1] for path in paths]

    bracket = play_knockout(seeded_bots, play_stage)
    mean_scores = graph.build_matrix(totals.mean_scores, np.inf)[: graph.challenger_count]
    patterns_by_bot = _find_exploited_patterns(run, mean_scores)
    own_grades = grade_challengers(run, rubric) if rubric else {}
    run.play_matches()  # restore the round robin's schedule, which the standings are based on

    def build_contest(results: Results) -> Contest:
        return Contest(
            results,
            students,
            house_names,
            duplicates,
            patterns_by_bot,
            bracket,
            lead_paths,
            rubric,
            own_grades,
        )

    def build_tables(results: Results) -> Tables:
        result = build_contest(results)
        return {
            "entrants.csv": result.entrants,
            "submissions.csv": result.submissions,
            "bracket.csv": bracket,
        }

    previous_run = None
    with suppress(InputError):
        previous_run = read_metadata(run.directory)[1] if run.directory else None
    add_metadata = partial(
        add_contest_metadata,
        students=students,
        title=rubric.settings.assignment if rubric else None,
        previous_run=previous_run,
    )
    return build_contest(
        finalize_run(run, build_tables, with_report=True, convert_results=add_metadata)
    )


def _find_exploited_patterns(
    run: TournamentRunner, mean_scores: Floats
) -> dict[str, list[Pattern]]:
    """Find the patterns of each student's bot against the opponents that beat it by the most."""
    pairs = run.schedule.pairs
    worst_opponents = np.argsort(mean_scores, kind="stable")[:, :PATTERN_OPPONENT_COUNT]
    is_selected = np.zeros((len(run.spec.entrants),) * 2, bool)  # [bot, opponent]
    np.put_along_axis(is_selected[: len(mean_scores)], worst_opponents, True, axis=1)
    match_counts = np.asarray(is_selected[pairs, pairs[:, ::-1]].any(axis=1), np.int64)
    run.play_matches(match_counts, with_moves=True)
    histories = defaultdict[int, list[Bytes]](list)
    for matches in run.read_matches(with_moves=True):
        for row, (a, b) in enumerate(pairs[matches.pairing].tolist()):
            moves = matches.get_played_moves(row)
            if is_selected[a, b]:
                histories[a].append(moves)
            if is_selected[b, a]:
                histories[b].append(moves[::-1])
    return {
        run.spec.entrants[index].name: find_patterns(moves) for index, moves in histories.items()
    }
