"""A retest of a race's winner on new matches, which are free of selection bias."""

from collections.abc import Iterator

import numpy as np

from rpsarena.analysis.ranking.estimates import MeanEstimates, estimate_means
from rpsarena.analysis.ranking.race import INITIAL_DEPTH, Race
from rpsarena.analysis.ranking.sample import MatchPlan
from rpsarena.core.arrays import Ints
from rpsarena.core.records import MatchColumns

BUDGET_FRACTION = 0.1
MIN_MATCHES = 30


def compute_retest_budget(budget: int, opponent_count: int) -> int:
    """Return the matches to reserve: at least two per opponent, if a third of `budget` suffices."""
    two_pass_count = 2 * opponent_count if 6 * opponent_count <= budget else 0
    return max(int(BUDGET_FRACTION * budget), two_pass_count, INITIAL_DEPTH)


def retest_winner(race: Race, budget: int) -> tuple[MeanEstimates, MatchPlan]:
    """Return the winner's new estimate, and the combined plan of the race and the retest."""
    race_plan = race.sample.played_plan
    winner = race.order[0]
    sample = race.sample.create_retest_sample(winner)
    depth = max(race.depths[winner], 2 * len(sample.opponent_order), MIN_MATCHES)
    depths = np.array([min(budget, depth)])
    plan = sample.build_plan(depths)
    offsets = race_plan.get_match_counts(plan.keys)

    def play_new_repeats(pairs: Ints, start: Ints, stop: Ints) -> Iterator[MatchColumns]:
        return race.play_matches(pairs, offsets + start, offsets + stop)

    sample.play_plan(plan, play_new_repeats)
    combined_plan = MatchPlan.from_requests(
        np.append(race_plan.keys, plan.keys),
        np.append(race_plan.match_counts, offsets + plan.match_counts),
    )
    return estimate_means(sample, depths), combined_plan
