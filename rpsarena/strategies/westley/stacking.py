"""Stacking experts: online logistic regressions on the forecasts of all other experts.

They combine signals that are too weak in any single expert.
"""

import math
from typing import Any, Protocol

from rpsarena.core.arrays import Floats, Ints, Records, create_records
from rpsarena.core.kernel import kernel
from rpsarena.strategies.westley.ensemble import (
    EPSILON,
    STACKED_MODEL_COUNT,
    STACKING_OFFSET,
    Ensemble,
)
from rpsarena.strategies.westley.phasors import (
    MOVE_PHASORS,
    OPPONENT,
    SELF,
    Float32s,
    compute_softmax,
    compute_squared_norm,
    multiply_phasors,
    scale_phasor,
)

# Each model's side, learning rate and decay.
MODEL_SPECS = [
    (OPPONENT, 0.01, 1),
    (OPPONENT, 0.04, 1),
    (OPPONENT, 0.05, 0.99),
    (OPPONENT, 0.1, 0.93),
    (SELF, 0.05, 0.97),
]
# The models are the lanes of one SIMD vector, so their sequential sums are computed in parallel.
LANE_COUNT = 8
REAL, IMAG = 0, 1


class StackedModels(Protocol):
    weights: Float32s  # [expert, REAL or IMAG, model]
    steps: Float32s  # [REAL or IMAG, model]
    logits: Float32s  # [REAL or IMAG, model]
    decays: Float32s  # [model]
    learning_rates: Float32s  # [model]
    sides: Ints  # [model]
    squared_error_sums: Floats  # [model]: reduces the step size, as in AdaGrad


def create_stacked_models() -> Records[StackedModels]:
    models = create_records(
        1,
        weights=("f4", (STACKING_OFFSET, 2, LANE_COUNT)),
        steps=("f4", (2, LANE_COUNT)),
        logits=("f4", (2, LANE_COUNT)),
        decays=("f4", (LANE_COUNT,)),
        learning_rates=("f4", (LANE_COUNT,)),
        sides=("i8", (LANE_COUNT,)),
        squared_error_sums=("f8", (LANE_COUNT,)),
    )
    for model, spec in enumerate(MODEL_SPECS):
        models.sides[0, model], models.learning_rates[0, model], models.decays[0, model] = spec
    return models  # type: ignore[no-any-return]


@kernel
def reset_stacked_models(models: StackedModels) -> None:
    models.weights[:] = models.squared_error_sums[:] = 0


@kernel
def train_stacked_models(
    models: StackedModels, ensemble: Ensemble, my_move: int, their_move: int
) -> None:
    error_sums = models.squared_error_sums
    for model in range(STACKED_MODEL_COUNT):
        target = MOVE_PHASORS[my_move if models.sides[model] == SELF else their_move]
        error = target - ensemble.forecasts[STACKING_OFFSET + model]
        error_sums[model] = models.decays[model] * error_sums[model] + compute_squared_norm(error)
        step_size = models.learning_rates[model] / math.sqrt(10 + error_sums[model])
        store_phasor(models.steps, model, scale_phasor(error, step_size))
    for i in range(STACKING_OFFSET):
        conjugate = ensemble.forecasts[i].conjugate()
        for model in range(LANE_COUNT):
            decayed = scale_phasor(load_phasor(models.weights[i], model), models.decays[model])
            delta: Any = multiply_phasors(load_phasor(models.steps, model), conjugate)
            store_phasor(models.weights[i], model, decayed + delta + EPSILON)


@kernel
def evaluate_stacked_models(models: StackedModels, ensemble: Ensemble) -> None:
    models.logits[:] = 0
    for i in range(STACKING_OFFSET):
        forecast = ensemble.forecasts[i]
        for model in range(LANE_COUNT):
            term = multiply_phasors(load_phasor(models.weights[i], model), forecast)
            store_phasor(models.logits, model, load_phasor(models.logits, model) + term)
    for model in range(STACKED_MODEL_COUNT):
        logits = complex(load_phasor(models.logits, model))
        ensemble.forecasts[STACKING_OFFSET + model] = compute_softmax(logits)


@kernel
def load_phasor(parts: Float32s, index: int) -> complex:
    return complex(parts[REAL, index], parts[IMAG, index])


@kernel
def store_phasor(parts: Float32s, index: int, phasor: complex) -> None:
    parts[REAL, index] = phasor.real
    parts[IMAG, index] = phasor.imag
