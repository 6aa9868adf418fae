"""Moves and probability distributions over moves as phasors (complex numbers).

The three moves are the cube roots of unity, and a forecast is their probability-weighted mean: its
magnitude is 1 for a certain move and 0 for the uniform distribution. Multiplying by the phasor of
move m rotates a forecast by m moves, so one complex weight covers all three rotations.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.kernel import kernel

Phasors = NDArray[np.complex64]
Float32s = NDArray[np.float32]  # twice as many as float64 fit in a SIMD register

OPPONENT, SELF = 0, 1  # the side whose move is forecast
CUBE_ROOT_OF_UNITY = complex(-0.5, math.sqrt(3) / 2)
MOVE_PHASORS = np.array([1, CUBE_ROOT_OF_UNITY, CUBE_ROOT_OF_UNITY.conjugate()], np.complex64)
TIE_TOLERANCE = 1e-3


@kernel
def project_phasor(phasor: complex, move: int) -> float:
    """Return the scalar projection of `phasor` onto the phasor of `move`."""
    return float(phasor.real * MOVE_PHASORS[move].real + phasor.imag * MOVE_PHASORS[move].imag)


@kernel
def compute_max_projection(phasor: complex) -> float:
    return max(project_phasor(phasor, 0), project_phasor(phasor, 1), project_phasor(phasor, 2))


@kernel
def compute_squared_norm(phasor: complex) -> float:
    return phasor.real * phasor.real + phasor.imag * phasor.imag


@kernel
def scale_phasor(phasor: complex, factor: float) -> complex:
    return complex(phasor.real * factor, phasor.imag * factor)


@kernel
def multiply_phasors(first: complex, second: complex) -> complex:
    """Return `first * second` without the operator's NaN checks, which prevent vectorisation."""
    return complex(
        first.real * second.real - first.imag * second.imag,
        first.real * second.imag + first.imag * second.real,
    )


@kernel
def compute_hardmax(phasor: complex) -> complex:
    """Return the phasor of the move with the largest projection, or the mean of tied moves."""
    threshold = compute_max_projection(phasor) - TIE_TOLERANCE
    rock = project_phasor(phasor, 0) > threshold
    paper = project_phasor(phasor, 1) > threshold
    scissors = project_phasor(phasor, 2) > threshold
    total = complex(rock - 0.5 * (paper + scissors), CUBE_ROOT_OF_UNITY.imag * (paper - scissors))
    return scale_phasor(total, 0.5 if rock + paper + scissors > 1 else 1.0)


@kernel
def compute_payoffs(forecast: complex) -> complex:
    """Return a phasor whose projections are proportional to the payoffs against `forecast`."""
    return complex(-forecast.imag, forecast.real)


@kernel
def compute_softmax(logits: complex) -> complex:
    """Return the distribution whose logit for each move is the projection of `logits` onto it."""
    max_logit = compute_max_projection(logits)
    weighted_sum = 0j
    total_weight = 0.0
    for move in range(3):
        weight = math.exp(project_phasor(logits, move) - max_logit)
        weighted_sum += scale_phasor(MOVE_PHASORS[move], weight)
        total_weight += weight
    return scale_phasor(weighted_sum, 1 / total_weight)
