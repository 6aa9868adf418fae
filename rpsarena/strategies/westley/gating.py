"""The gating network, which weights and rotates each expert's forecast by its correlations.

All experts share the network's weights, and each has only its own hidden biases. The inputs are
performance statistics, never moves. tuning/westley.py trains the weights in gating_weights.npz.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from rpsarena.core.arrays import Records, create_records
from rpsarena.core.kernel import kernel
from rpsarena.strategies.westley.dense_layer import apply_layer
from rpsarena.strategies.westley.ensemble import (
    EXPERT_COUNT,
    EXPERT_GROUPS,
    TIMESCALE_COUNT,
    Ensemble,
)
from rpsarena.strategies.westley.phasors import (
    OPPONENT,
    SELF,
    Float32s,
    Phasors,
    multiply_phasors,
    scale_phasor,
)

WEIGHTS_PATH = Path(__file__).with_name("gating_weights.npz")

# Row offsets of an expert's features, all in [-1, 1]. These six have one row per timescale: the
# correlation with the opponent's moves, its magnitude, the closeness of that to the best expert's,
# and the correlation with westley's moves.
THEIR_REAL, THEIR_IMAG, MAGNITUDE, RELATIVE_MAGNITUDE, MY_REAL, MY_IMAG = range(
    0, 6 * TIMESCALE_COUNT, TIMESCALE_COUNT
)
CONFIDENCE = 6 * TIMESCALE_COUNT
TIME_DECAY = CONFIDENCE + 1
FEATURE_COUNT = TIME_DECAY + 1
HIDDEN_SIZE = 24
# An expert's outputs: one coefficient per timescale, a complex bias, and an attention logit.
BIAS_REAL, BIAS_IMAG, ATTENTION_LOGIT = range(TIMESCALE_COUNT, TIMESCALE_COUNT + 3)
OUTPUT_SIZE = ATTENTION_LOGIT + 1
# In the order of the arrays in WEIGHTS_PATH.
WEIGHT_SHAPES = {
    "expert_biases": (HIDDEN_SIZE, EXPERT_COUNT),
    "hidden_weights": (HIDDEN_SIZE, FEATURE_COUNT),
    "output_weights": (OUTPUT_SIZE, HIDDEN_SIZE),
}
ONE = np.float32(1)
TWO = np.float32(2)


class GatingNetwork(Protocol):
    expert_biases: Float32s
    hidden_weights: Float32s
    output_weights: Float32s
    expert_mask: Float32s  # [expert]: 0 if its group is in `without`, else 1
    features: Float32s  # [feature, expert]
    activations: Float32s  # [hidden unit, expert]
    outputs: Float32s  # [output, expert]
    rotated_forecasts: Phasors  # [expert]


def load_weights() -> dict[str, Float32s]:
    with np.load(WEIGHTS_PATH) as archive:
        return dict(zip(WEIGHT_SHAPES, archive.values(), strict=True))


def create_gating_network(masked_groups: Sequence[str]) -> Records[GatingNetwork]:
    shapes = WEIGHT_SHAPES | {
        "features": (FEATURE_COUNT, EXPERT_COUNT),
        "activations": (HIDDEN_SIZE, EXPERT_COUNT),
        "outputs": (OUTPUT_SIZE, EXPERT_COUNT),
        "expert_mask": (EXPERT_COUNT,),
    }
    fields = {name: ("f4", shape) for name, shape in shapes.items()}
    network = create_records(1, **fields, rotated_forecasts=("c8", (EXPERT_COUNT,)))
    for name, array in load_weights().items():
        network[name] = array
    network.expert_mask = 1
    for group in masked_groups:
        network.expert_mask[0, EXPERT_GROUPS[group]] = 0
    return network  # type: ignore[no-any-return]


@kernel
def compute_features(n: int, ensemble: Ensemble, network: GatingNetwork) -> None:
    """Normalise each correlation by its null standard deviation and map it into the unit disc."""
    features = network.features
    for timescale in range(TIMESCALE_COUNT):
        standard_error = ONE / np.sqrt(ensemble.sample_sizes[timescale] + ONE)
        for i in range(EXPERT_COUNT):
            null_std = np.sqrt(ensemble.null_variances[timescale, i] + ONE / TWO)
            for side, real_row, imag_row in (
                (SELF, MY_REAL, MY_IMAG),
                (OPPONENT, THEIR_REAL, THEIR_IMAG),
            ):
                correlation = ensemble.correlations[side, timescale, i]
                norm = np.sqrt(
                    correlation.real * correlation.real + correlation.imag * correlation.imag
                )
                scale = ONE / (TWO * null_std + norm)
                features[real_row + timescale, i] = correlation.real * scale
                features[imag_row + timescale, i] = correlation.imag * scale
            features[MAGNITUDE + timescale, i] = min(ONE, standard_error * norm / null_std)
        max_magnitude = np.float32(0)
        for i in range(EXPERT_COUNT):
            max_magnitude = max(max_magnitude, features[MAGNITUDE + timescale, i])
        for i in range(EXPERT_COUNT):
            gap = max_magnitude - features[MAGNITUDE + timescale, i]
            features[RELATIVE_MAGNITUDE + timescale, i] = standard_error / (standard_error + gap)
    for i in range(EXPERT_COUNT):
        forecast = ensemble.forecasts[i]
        features[CONFIDENCE, i] = np.sqrt(
            forecast.real * forecast.real + forecast.imag * forecast.imag
        )
        features[TIME_DECAY, i] = 5 / math.sqrt(25 + n)


@kernel
def run_forward_pass(network: GatingNetwork) -> None:
    activations = network.activations
    outputs = network.outputs
    apply_layer(network.hidden_weights, network.features, network.expert_biases, activations, True)
    outputs[:] = 0
    apply_layer(network.output_weights, activations, outputs, outputs, False)


@kernel
def combine_forecasts(ensemble: Ensemble, network: GatingNetwork) -> complex:
    """Return the opponent's move logits: the attention-weighted mean of the rotated forecasts."""
    features = network.features
    outputs = network.outputs
    # This loop is separate so that it is vectorised: the next one calls `exp`.
    for i in range(EXPERT_COUNT):
        real, imag = outputs[BIAS_REAL, i], outputs[BIAS_IMAG, i]
        for timescale in range(TIMESCALE_COUNT):
            real += outputs[timescale, i] * features[THEIR_REAL + timescale, i]
            imag += outputs[timescale, i] * features[THEIR_IMAG + timescale, i]
        network.rotated_forecasts[i] = multiply_phasors(complex(real, imag), ensemble.forecasts[i])
    weighted_sum = 0j
    total_attention = 1.0  # shrinks the result toward 0 when every expert has low attention
    for i in range(EXPERT_COUNT):
        attention = network.expert_mask[i] * np.exp(
            min(outputs[ATTENTION_LOGIT, i], np.float32(50))
        )
        weighted_sum += scale_phasor(network.rotated_forecasts[i], attention)
        total_attention += attention
    return scale_phasor(weighted_sum, 1 / total_attention)
