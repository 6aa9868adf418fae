"""The ensemble of experts: their forecasts, and each one's correlation with the actual moves.

A correlation is the exponentially decayed sum of each move times the conjugate of its forecast.
Its magnitude measures the expert's predictive power, and its phase is the rotation that would have
made the forecasts correct.
"""

from typing import Protocol

import numpy as np

from rpsarena.core.arrays import Records, create_records
from rpsarena.core.kernel import kernel
from rpsarena.strategies.westley.history_matching import MATCHER_COUNT
from rpsarena.strategies.westley.interpolation import INTERPOLATED_MODEL_COUNT
from rpsarena.strategies.westley.lag_features import LAG_FEATURE_COUNT
from rpsarena.strategies.westley.mdp import EXPERT_MDP_SPECS
from rpsarena.strategies.westley.ngrams import NGRAM_SPECS
from rpsarena.strategies.westley.phasors import (
    MOVE_PHASORS,
    OPPONENT,
    SELF,
    Float32s,
    Phasors,
    multiply_phasors,
    scale_phasor,
)

DECAYS = np.array([0.5, 0.85, 0.97, 0.998], np.float32)  # [timescale]
TIMESCALE_COUNT = len(DECAYS)
META_STRATEGY_COUNT = 2 * TIMESCALE_COUNT * 4  # four per side and timescale
STACKED_MODEL_COUNT = 5
EPSILON = np.float32(1e-12)  # keeps decaying sums out of the subnormal numbers, which are slow

MATCHER_OFFSET = len(NGRAM_SPECS)
LAG_OFFSET = MATCHER_OFFSET + MATCHER_COUNT
MDP_OFFSET = LAG_OFFSET + LAG_FEATURE_COUNT
INTERPOLATION_OFFSET = MDP_OFFSET + len(EXPERT_MDP_SPECS)
META_STRATEGY_OFFSET = INTERPOLATION_OFFSET + INTERPOLATED_MODEL_COUNT
STACKING_OFFSET = META_STRATEGY_OFFSET + META_STRATEGY_COUNT
EXPERT_COUNT = STACKING_OFFSET + STACKED_MODEL_COUNT
# The keys are public: they are values of the `without` parameter.
EXPERT_GROUPS = {
    "counters": slice(0, MATCHER_OFFSET),
    "matchers": slice(MATCHER_OFFSET, LAG_OFFSET),
    "echoes": slice(LAG_OFFSET, MDP_OFFSET),
    "maps": slice(MDP_OFFSET, INTERPOLATION_OFFSET),
    "blends": slice(INTERPOLATION_OFFSET, META_STRATEGY_OFFSET),
    "followers": slice(META_STRATEGY_OFFSET, STACKING_OFFSET),
    "mixers": slice(STACKING_OFFSET, EXPERT_COUNT),
}


class Ensemble(Protocol):
    forecasts: Phasors  # [expert]
    correlations: Phasors  # [side, timescale, expert]
    null_variances: Float32s  # [timescale, expert]: of the correlation with uniformly random moves
    sample_sizes: Float32s  # [timescale]: the effective number of rounds in a correlation


def create_ensemble() -> Records[Ensemble]:
    return create_records(  # type: ignore[no-any-return]
        1,
        forecasts=("c8", (EXPERT_COUNT,)),
        correlations=("c8", (2, TIMESCALE_COUNT, EXPERT_COUNT)),
        null_variances=("f4", (TIMESCALE_COUNT, EXPERT_COUNT)),
        sample_sizes=("f4", (TIMESCALE_COUNT,)),
    )


@kernel
def reset_ensemble(ensemble: Ensemble) -> None:
    ensemble.forecasts[:] = ensemble.correlations[:] = 0
    ensemble.null_variances[:] = ensemble.sample_sizes[:] = 0


@kernel
def update_correlations(ensemble: Ensemble, my_move: int, their_move: int) -> None:
    for timescale in range(TIMESCALE_COUNT):
        decay = DECAYS[timescale]
        ensemble.sample_sizes[timescale] = decay * decay * ensemble.sample_sizes[timescale] + 1
        for i in range(EXPERT_COUNT):
            conjugate = ensemble.forecasts[i].conjugate()
            for side, move in ((OPPONENT, their_move), (SELF, my_move)):
                decayed_sum = scale_phasor(ensemble.correlations[side, timescale, i], decay)
                ensemble.correlations[side, timescale, i] = (
                    decayed_sum + multiply_phasors(MOVE_PHASORS[move], conjugate) + EPSILON
                )
            squared_norm = conjugate.real * conjugate.real + conjugate.imag * conjugate.imag
            decayed_variance = decay * decay * ensemble.null_variances[timescale, i]
            ensemble.null_variances[timescale, i] = decayed_variance + squared_norm + EPSILON
