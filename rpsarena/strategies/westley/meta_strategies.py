"""Meta-strategy experts: follow-the-leader and weighted majority over the history matchers.

Most strong bots use such a meta-strategy, so those scored against westley's moves model the
opponent. Those scored against the opponent's moves model its prediction of westley.
"""

from rpsarena.core.kernel import kernel
from rpsarena.strategies.westley.ensemble import (
    MATCHER_OFFSET,
    META_STRATEGY_OFFSET,
    TIMESCALE_COUNT,
    Ensemble,
)
from rpsarena.strategies.westley.history_matching import (
    ABSOLUTE_MATCHER_COUNT,
    LONGEST_MATCHER_COUNT,
)
from rpsarena.strategies.westley.phasors import (
    Phasors,
    compute_hardmax,
    compute_max_projection,
    compute_payoffs,
    multiply_phasors,
)


@kernel
def update_meta_strategies(ensemble: Ensemble) -> None:
    index = META_STRATEGY_OFFSET
    for side in range(2):
        for timescale in range(TIMESCALE_COUNT):
            correlations = ensemble.correlations[side, timescale, MATCHER_OFFSET:]
            for matcher_count in LONGEST_MATCHER_COUNT, ABSOLUTE_MATCHER_COUNT:
                forecasts = ensemble.forecasts[MATCHER_OFFSET:][:matcher_count]
                ensemble.forecasts[index] = follow_leader(forecasts, correlations)
                ensemble.forecasts[index + 1] = compute_weighted_majority(forecasts, correlations)
                index += 2


@kernel
def follow_leader(forecasts: Phasors, correlations: Phasors) -> complex:
    """Return the rotated forecast whose expert and rotation have the highest past payoff."""
    max_payoff = 0.0
    best_index = 0
    for index in range(len(forecasts)):
        payoff = compute_max_projection(compute_payoffs(correlations[index]))
        if payoff > max_payoff:
            max_payoff = payoff
            best_index = index
    rotation = compute_hardmax(compute_payoffs(correlations[best_index]))
    return multiply_phasors(forecasts[best_index], rotation)


@kernel
def compute_weighted_majority(forecasts: Phasors, correlations: Phasors) -> complex:
    votes = 0j
    for index in range(len(forecasts)):
        votes += multiply_phasors(forecasts[index], compute_payoffs(correlations[index]))
    return compute_hardmax(votes)
