"""The division of a budget of matches into waves and a retest."""

from typing import NamedTuple

from rpsarena.core.errors import InputError

WAVE_SIZE = 16  # independent of the worker count, so that the trials are too
MAX_WAVE_COUNT = 16  # the surrogate's cost is cubic in the number of trials
MIN_WAVE_COUNT = 2
MIN_WAVE_SIZE = 4
MIN_MATCHES_PER_TRIAL = 3
MAX_REQUIRED_OPPONENTS = 8  # of a larger pool, a wave may play a sample
FINALIST_COUNTS = 8, 4, 2
FINAL_SHARE = 0.2
RETEST_SHARE = 0.15
MIN_RETEST_REPEATS = 2


class Wave(NamedTuple):
    trial_count: int
    matches_per_trial: int  # a multiple of the opponent count, or less than it
    is_final: bool = False  # replays the best trials, by successive halving


class BudgetPlan(NamedTuple):
    waves: list[Wave]
    retest_repeats: int  # for the winner and for the defaults, against each opponent
    match_count: int


def plan_budget(budget: int, opponent_count: int) -> BudgetPlan:
    """Raise InputError if `budget` is too small for a pool of `opponent_count`."""
    min_matches = min(opponent_count, MAX_REQUIRED_OPPONENTS)

    def round_down_match_count(match_count: float) -> int:
        step = opponent_count if match_count >= opponent_count else 1
        return int(match_count // step * step)

    matches_per_repeat = 2 * opponent_count
    min_search_count = MIN_WAVE_COUNT * MIN_WAVE_SIZE * min_matches
    if budget < (min_budget := MIN_RETEST_REPEATS * matches_per_repeat + min_search_count):
        raise InputError(
            f"budget: must be at least {min_budget:,} for a pool of {opponent_count:,}, "
            f"got {budget:,}."
        )
    retest_repeats = max(MIN_RETEST_REPEATS, int(RETEST_SHARE * budget / matches_per_repeat))
    remaining_count = budget - retest_repeats * matches_per_repeat
    final_waves = []
    for trial_count in FINALIST_COUNTS:
        matches = round_down_match_count(
            FINAL_SHARE * remaining_count / len(FINALIST_COUNTS) / trial_count
        )
        if matches >= min_matches:
            final_waves.append(Wave(trial_count, matches, is_final=True))
    remaining_count -= sum(wave.trial_count * wave.matches_per_trial for wave in final_waves)

    preferred_matches = min(MIN_MATCHES_PER_TRIAL, remaining_count // (4 * WAVE_SIZE))
    matches = max(
        min_matches, preferred_matches, -(-remaining_count // (MAX_WAVE_COUNT * WAVE_SIZE))
    )
    if matches > opponent_count:
        matches += -matches % opponent_count
    trial_count = remaining_count // matches
    wave_count = max(MIN_WAVE_COUNT, -(-trial_count // WAVE_SIZE))
    sizes = [len(range(index, trial_count, wave_count)) for index in range(wave_count)]
    unused_count = remaining_count - trial_count * matches
    waves = [*(Wave(size, matches) for size in sizes), *final_waves]
    return BudgetPlan(waves, retest_repeats, budget - unused_count)
