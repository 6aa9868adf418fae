"""Play the matches that a rubric grades. `contest` and `check` share this."""

import math
from itertools import batched

import numpy as np

from rpsarena.analysis.accumulator import Totals
from rpsarena.api.finalize import play_and_accumulate
from rpsarena.classroom.grading.grades import Grade, grade_own_play
from rpsarena.classroom.grading.rubric import Rubric
from rpsarena.classroom.grading.thresholds import run_threshold_tests
from rpsarena.config.options import Options
from rpsarena.core.arrays import Ints, create_ints
from rpsarena.engine.runner import TournamentRunner
from rpsarena.engine.spec import create_run_spec
from rpsarena.loading.entrant import Entrant


def grade_bots(bots: list[Entrant], rubric: Rubric, options: Options) -> dict[str, Grade]:
    """Grade `bots` outside a contest."""
    if not bots:
        return {}
    with TournamentRunner(
        create_run_spec("check", bots, rubric.add_house_bots([]), options)
    ) as run:
        return grade_challengers(run, rubric)


def grade_challengers(run: TournamentRunner, rubric: Rubric) -> dict[str, Grade]:
    """Return each challenger's grade by name. The rubric's bots must follow the challengers."""
    entrants = run.spec.entrants
    challenger_count = run.spec.challenger_count
    pairs = run.schedule.pairs
    opponent_indices = [entrants.index(bot, challenger_count) for bot in rubric.bots]
    house_pairings = np.flatnonzero(pairs[:, 1] >= challenger_count).tolist()
    pairing_indices = {tuple(pairs[index].tolist()): index for index in house_pairings}
    pairings = [pairing_indices[a, b] for a in range(challenger_count) for b in opponent_indices]
    thresholds = [criterion.min_mean_score for criterion in rubric.settings.opponents] or [
        -math.inf
    ]

    def play_matches(indices: Ints, match_count: int) -> Totals:
        match_counts = create_ints(len(pairs))
        match_counts[indices] = match_count
        return play_and_accumulate(run, match_counts)

    results = run_threshold_tests(
        np.array(pairings),
        np.tile(thresholds, challenger_count),
        run.spec.options.rounds,
        play_matches,
    )
    return {
        bot.name: grade_own_play(rubric, list(bot_results))
        for bot, bot_results in zip(
            entrants, batched(results, len(opponent_indices), strict=True), strict=False
        )
    }
