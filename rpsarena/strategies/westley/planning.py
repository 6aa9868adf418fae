"""Planning: value iteration on the MDPs, to reach states in which the opponent is exploitable.

A state's reward is the best-response payoff against the opponent's moves in that state, minus the
ensemble's mean payoff. Two states per MDP are updated each round. A move's future value is added to
its immediate payoff, so westley may accept a loss now to reach a better state.
"""

import math
from typing import NamedTuple

import numpy as np

from rpsarena.core.arrays import Floats, Records, create_floats
from rpsarena.core.kernel import kernel
from rpsarena.strategies.westley.mdp import MAX_STATE_COUNT, MDP_SPECS, Mdp
from rpsarena.strategies.westley.phasors import (
    MOVE_PHASORS,
    Float32s,
    compute_max_projection,
    compute_payoffs,
    compute_squared_norm,
    multiply_phasors,
    project_phasor,
    scale_phasor,
)

DISCOUNT = 0.85
ADVANTAGE_WEIGHT = 2.0  # compensates for the short horizon, and for the shrinkage below
SHRINKAGE_Z_SCORE = 1.3  # the opponent's mean move is shrunk toward 0 by this many standard errors
# A smaller advantage is mostly noise, and acting on it would make westley more predictable.
ADVANTAGE_THRESHOLD = 0.035
SELF_LOOP_PSEUDOCOUNT = np.float32(2)  # the prior is that a move leaves the state unchanged


class Planner(NamedTuple):
    values: Float32s  # [MDP, state]
    baseline: Floats  # the running mean of the best-response payoff against the ensemble's forecast


def create_planner() -> Planner:
    return Planner(np.zeros((len(MDP_SPECS), MAX_STATE_COUNT), np.float32), create_floats(1))


@kernel
def reset_planner(planner: Planner) -> None:
    planner.values[:] = planner.baseline[:] = 0


@kernel
def estimate_future_payoffs(
    n: int, payoffs: complex, mdps: Records[Mdp], planner: Planner
) -> complex:
    """Return the moves' future advantages as a phasor, from the MDP where they differ most."""
    planner.baseline[0] += (compute_max_projection(payoffs) - planner.baseline[0]) / n
    max_advantage = 0j
    for index, mdp in enumerate(mdps):
        # Odd rounds sweep all states. Even rounds update `state + 1`, a frequent successor.
        other_state = n // 2 % mdp.state_count if n % 2 else min(mdp.state + 1, mdp.state_count - 1)
        for state in other_state, mdp.state:
            advantage = apply_bellman_update(state, mdp, planner.values[index], planner.baseline[0])
        if compute_squared_norm(advantage) > compute_squared_norm(max_advantage):
            max_advantage = multiply_phasors(advantage, MOVE_PHASORS[mdp.origin_move])
    norm = math.sqrt(compute_squared_norm(max_advantage) + 1e-9)
    return scale_phasor(max_advantage, ADVANTAGE_WEIGHT * max(0.0, 1 - ADVANTAGE_THRESHOLD / norm))


@kernel
def apply_bellman_update(state: int, mdp: Mdp, values: Float32s, baseline: float) -> complex:
    """Update `values[state]`. Return the moves' discounted future values as a phasor."""
    if mdp.visit_counts[state] == 0:
        return 0j
    sample_size = mdp.visit_counts[state] + 1
    forecast = scale_phasor(mdp.their_move_sums[state], 1 / sample_size)
    squared_norm = compute_squared_norm(forecast)
    relative_error = math.sqrt((1 - squared_norm) / (sample_size * squared_norm + 1e-9))
    shrinkage = SHRINKAGE_Z_SCORE * relative_error
    payoffs = scale_phasor(compute_payoffs(forecast), max(0.0, 1 - shrinkage))
    max_value = -math.inf
    advantage = 0j
    for move in range(3):
        value_sum = SELF_LOOP_PSEUDOCOUNT * values[state]
        transition_count = SELF_LOOP_PSEUDOCOUNT
        for next_state in range(mdp.state_count):
            value_sum += mdp.transition_counts[state, move, next_state] * values[next_state]
            transition_count += mdp.transition_counts[state, move, next_state]
        future_value = DISCOUNT * value_sum / transition_count
        move_value = future_value + project_phasor(payoffs, move) - compute_max_projection(payoffs)
        max_value = max(max_value, move_value)
        advantage += scale_phasor(MOVE_PHASORS[move], future_value * 2 / 3)
    values[state] = max(0.0, compute_max_projection(payoffs) - baseline) + max_value
    return advantage
