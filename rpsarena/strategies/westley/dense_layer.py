"""A dense layer, applied to every column of a matrix.

The arrays must be record fields, whose shapes are constants to the compiler. It then unrolls the
sum over a block of inputs, and vectorises the loop over the columns.
"""

import numpy as np

from rpsarena.core.kernel import kernel
from rpsarena.strategies.westley.phasors import Float32s


@kernel
def apply_layer(
    weights: Float32s, inputs: Float32s, biases: Float32s, outputs: Float32s, has_relu: bool
) -> None:
    """Set `outputs` to `biases + weights @ inputs`, and then apply ReLU if `has_relu`."""
    # A third of the inputs stays in a 32 KB L1 cache, and its weights in AVX2's 16 registers.
    # On Zen 3, one pass over 26 inputs takes 1.7 times as long.
    block_size = (len(inputs) + 2) // 3
    add_block(weights, inputs, 0, block_size, biases, outputs, False)
    add_block(weights, inputs, block_size, 2 * block_size, outputs, outputs, False)
    add_block(weights, inputs, 2 * block_size, len(inputs), outputs, outputs, has_relu)


@kernel
def add_block(
    weights: Float32s,
    inputs: Float32s,
    start: int,
    stop: int,
    partial_sums: Float32s,
    outputs: Float32s,
    has_relu: bool,
) -> None:
    """Set `outputs` to `partial_sums` plus the weighted sum of `inputs[start:stop]`."""
    for unit in range(len(outputs)):
        for column in range(outputs.shape[1]):
            total = partial_sums[unit, column]
            for row in range(start, stop):
                total += weights[unit, row] * inputs[row, column]
            outputs[unit, column] = max(total, np.float32(0)) if has_relu else total
