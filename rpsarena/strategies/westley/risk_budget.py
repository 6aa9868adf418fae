"""The risk budget: westley risks only its expected winnings so far, plus a small loss bound.

After Ganzfried and Sandholm 2015, "Safe opponent exploitation". docs/westley.md has the proof.
A policy is a mixed strategy for one round, as a phasor. The uniform policy is 0.
"""

import math
from typing import Protocol

from rpsarena.core.arrays import Records, create_records
from rpsarena.core.kernel import kernel
from rpsarena.strategies.westley.phasors import (
    compute_payoffs,
    compute_softmax,
    project_phasor,
    scale_phasor,
)

INITIAL_LOSS_BOUND = 16.0
LOSS_BOUND_GROWTH = 0.2
PAYOFF_SCALE = 2 / math.sqrt(3)  # points per unit length of a payoff phasor
# As in Kelly betting, a lower balance risks less on a small edge, so it seldom reaches 0.
SHARPNESS_PER_POINT = 2.0


class RiskBudget(Protocol):
    expected_score: float  # the summed expected payoffs against the opponent's actual moves
    policy: complex  # of the latest round


def create_risk_budget() -> Records[RiskBudget]:
    return create_records(1, expected_score="f8", policy="c16")  # type: ignore[no-any-return]


@kernel
def compute_loss_bound(rounds: int) -> float:
    """Return westley's maximum expected loss in `rounds` rounds."""
    return INITIAL_LOSS_BOUND + LOSS_BOUND_GROWTH * math.sqrt(rounds)


@kernel
def compute_expected_payoff(policy: complex, their_move: int) -> float:
    return -PAYOFF_SCALE * project_phasor(compute_payoffs(policy), their_move)


@kernel
def choose_safe_policy(n: int, budget: RiskBudget, payoffs: complex, sharpness: float) -> complex:
    """Return the softmax of `payoffs`, scaled until the balance covers its worst-case loss."""
    balance = max(0.0, budget.expected_score + compute_loss_bound(n + 1))
    policy = compute_softmax(scale_phasor(payoffs, min(sharpness, SHARPNESS_PER_POINT * balance)))
    max_loss = -min(
        compute_expected_payoff(policy, 0),
        compute_expected_payoff(policy, 1),
        compute_expected_payoff(policy, 2),
    )
    budget.policy = scale_phasor(policy, balance / max_loss) if max_loss > balance else policy
    return budget.policy
