"""Westley: a mixture of experts with a gating network, MDP planning and a risk budget.

docs/westley.md describes the design and has an ablation study.
"""

from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator, Field

from rpsarena.core.arrays import Ints, Records, create_ints
from rpsarena.core.kernel import kernel
from rpsarena.core.model import Model
from rpsarena.core.rng import Rng, draw_move
from rpsarena.strategies.support.choice import sample_move
from rpsarena.strategies.westley.ensemble import (
    EXPERT_GROUPS,
    INTERPOLATION_OFFSET,
    LAG_OFFSET,
    MATCHER_OFFSET,
    MDP_OFFSET,
    Ensemble,
    create_ensemble,
    reset_ensemble,
    update_correlations,
)
from rpsarena.strategies.westley.gating import (
    GatingNetwork,
    combine_forecasts,
    compute_features,
    create_gating_network,
    run_forward_pass,
)
from rpsarena.strategies.westley.history_matching import (
    Matchers,
    create_matchers,
    reset_matchers,
    update_matchers,
)
from rpsarena.strategies.westley.interpolation import (
    InterpolatedModels,
    create_interpolated_models,
    reset_interpolated_models,
    update_interpolated_models,
)
from rpsarena.strategies.westley.lag_features import create_window_counts, update_lag_features
from rpsarena.strategies.westley.mdp import Mdp, create_mdps, reset_mdps, update_mdps
from rpsarena.strategies.westley.meta_strategies import update_meta_strategies
from rpsarena.strategies.westley.ngrams import (
    NgramModels,
    create_ngram_models,
    reset_ngram_models,
    update_ngram_models,
)
from rpsarena.strategies.westley.phasors import compute_payoffs, compute_softmax, project_phasor
from rpsarena.strategies.westley.planning import (
    Planner,
    create_planner,
    estimate_future_payoffs,
    reset_planner,
)
from rpsarena.strategies.westley.risk_budget import (
    RiskBudget,
    choose_safe_policy,
    compute_expected_payoff,
    create_risk_budget,
)
from rpsarena.strategies.westley.stacking import (
    StackedModels,
    create_stacked_models,
    evaluate_stacked_models,
    reset_stacked_models,
    train_stacked_models,
)
from rpsarena.strategies.westley.streams import Stream, encode_last_round

Component = Literal[
    "counters", "matchers", "echoes", "maps", "blends", "followers", "mixers", "steering"
]
Components = Annotated[
    list[Component], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)
]


class Params(Model):
    sharpness: float = Field(
        100.0, ge=0, le=500, description="inverse temperature: 0 is random, 500 almost greedy"
    )
    without: Components = Field([], description="expert groups to mask; steering disables planning")


class State(NamedTuple):
    sharpness: float
    is_planning_enabled: bool
    symbols: Ints
    ngram_models: NgramModels
    matchers: Matchers
    window_counts: Ints
    mdps: Records[Mdp]
    interpolated_models: InterpolatedModels
    stacked_models: Records[StackedModels]
    ensemble: Records[Ensemble]
    gating_network: Records[GatingNetwork]
    planner: Planner
    risk_budget: Records[RiskBudget]


def create_state(params: Params, rounds: int) -> State:
    masked_groups = [name for name in params.without if name in EXPERT_GROUPS]
    return State(
        sharpness=params.sharpness,
        is_planning_enabled="steering" not in params.without,
        symbols=create_ints(len(Stream)),
        ngram_models=create_ngram_models(),
        matchers=create_matchers(rounds),
        window_counts=create_window_counts(),
        mdps=create_mdps(),
        interpolated_models=create_interpolated_models(),
        stacked_models=create_stacked_models(),
        ensemble=create_ensemble(),
        gating_network=create_gating_network(masked_groups),
        planner=create_planner(),
        risk_budget=create_risk_budget(),
    )


@kernel
def choose_move(n: int, mine: Ints, theirs: Ints, state: State, rng: Rng) -> int:
    if n == 0:
        reset_state(state)
        return draw_move(rng)
    update_experts(n, mine, theirs, state)
    ensemble = state.ensemble[0]
    network = state.gating_network[0]
    budget = state.risk_budget[0]
    compute_features(n, ensemble, network)
    run_forward_pass(network)
    payoffs = compute_payoffs(compute_softmax(combine_forecasts(ensemble, network)))
    if state.is_planning_enabled:
        payoffs += estimate_future_payoffs(n, payoffs, state.mdps, state.planner)
    budget.expected_score += compute_expected_payoff(budget.policy, theirs[n - 1])
    policy = choose_safe_policy(n, budget, payoffs, state.sharpness)
    rock_weight = 0.5 + project_phasor(policy, 0)
    paper_weight = 0.5 + project_phasor(policy, 1)
    scissors_weight = 0.5 + project_phasor(policy, 2)
    return sample_move(rock_weight, paper_weight, scissors_weight, rng)


@kernel
def reset_state(state: State) -> None:
    reset_ensemble(state.ensemble[0])
    reset_ngram_models(state.ngram_models)
    reset_matchers(state.matchers)
    reset_mdps(state.mdps)
    reset_interpolated_models(state.interpolated_models)
    reset_stacked_models(state.stacked_models[0])
    reset_planner(state.planner)
    state.window_counts[:] = 0
    state.risk_budget[0].expected_score = state.risk_budget[0].policy = 0


@kernel
def update_experts(n: int, mine: Ints, theirs: Ints, state: State) -> None:
    """Score the forecasts for round `n - 1`, and compute those for round `n`."""
    ensemble = state.ensemble[0]
    update_correlations(ensemble, mine[n - 1], theirs[n - 1])
    train_stacked_models(state.stacked_models[0], ensemble, mine[n - 1], theirs[n - 1])
    encode_last_round(n, mine, theirs, state.symbols)
    forecasts = ensemble.forecasts
    update_ngram_models(n, mine, theirs, state.symbols, state.ngram_models, forecasts)
    update_matchers(n, mine, theirs, state.symbols, state.matchers, forecasts[MATCHER_OFFSET:])
    update_lag_features(n, mine, theirs, state.window_counts, forecasts[LAG_OFFSET:])
    update_mdps(n, mine, theirs, state.mdps, forecasts[MDP_OFFSET:])
    update_interpolated_models(
        mine[n - 1], state.symbols, state.interpolated_models, forecasts[INTERPOLATION_OFFSET:]
    )
    update_meta_strategies(ensemble)
    evaluate_stacked_models(state.stacked_models[0], ensemble)
