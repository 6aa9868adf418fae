"""Interpolated n-gram experts.

They model an opponent that predicts westley's move by summing frequencies over all context orders.
"""

from typing import NamedTuple, Protocol

import numpy as np

from rpsarena.core.arrays import Ints, Records, create_records
from rpsarena.core.kernel import kernel
from rpsarena.strategies.westley.ngrams import PSEUDOCOUNT
from rpsarena.strategies.westley.phasors import (
    MOVE_PHASORS,
    Float32s,
    Phasors,
    compute_hardmax,
    compute_payoffs,
    scale_phasor,
)
from rpsarena.strategies.westley.streams import Stream

MAX_ORDERS = {Stream.THEIRS: 4, Stream.MINE: 8, Stream.JOINT: 4}
CONTEXT_SPECS = [
    (stream, i + 1) for stream, max_order in MAX_ORDERS.items() for i in range(max_order)
]
UNDECAYED, DECAYED = 0, 1
DECAY = 0.92
ALL_STREAMS = len(MAX_ORDERS)  # the index of the sum over all streams, after the per-stream sums
INTERPOLATED_MODEL_COUNT = 2 * (ALL_STREAMS + 1)


class Context(Protocol):
    stream: int
    alphabet_size: int
    key_count: int
    key: int
    cell_offset: int


class Cell(Protocol):
    move_sums: Phasors  # [UNDECAYED or DECAYED]: the sum of westley's moves after this key
    weights: Float32s


class InterpolatedModels(NamedTuple):
    contexts: Records[Context]
    cells: Records[Cell]


def create_interpolated_models() -> InterpolatedModels:
    contexts = create_records(len(CONTEXT_SPECS), **dict.fromkeys(Context.__annotations__, "u4"))
    for context, (stream, order) in zip(contexts, CONTEXT_SPECS, strict=True):
        context.stream = stream
        context.alphabet_size = stream.alphabet_size
        context.key_count = stream.alphabet_size**order
    contexts.cell_offset = np.cumsum(contexts.key_count) - contexts.key_count
    cells = create_records(
        int(contexts.key_count.sum()), move_sums=("c8", (2,)), weights=("f4", (2,))
    )
    return InterpolatedModels(contexts, cells)


@kernel
def reset_interpolated_models(state: InterpolatedModels) -> None:
    for context in state.contexts:
        context.key = 0
    for cell in state.cells:
        cell.move_sums[:] = cell.weights[:] = 0


@kernel
def update_interpolated_models(
    my_move: int, symbols: Ints, state: InterpolatedModels, forecasts: Phasors
) -> None:
    forecasts[:INTERPOLATED_MODEL_COUNT] = 0
    for context in state.contexts:
        last_cell = state.cells[context.cell_offset + context.key]
        extended_key = context.key * context.alphabet_size + symbols[context.stream]
        context.key = extended_key % context.key_count
        cell = state.cells[context.cell_offset + context.key]
        for i, decay in ((UNDECAYED, 1.0), (DECAYED, DECAY)):
            last_cell.move_sums[i] = (
                scale_phasor(last_cell.move_sums[i], decay) + MOVE_PHASORS[my_move]
            )
            last_cell.weights[i] = last_cell.weights[i] * decay + 1
            frequencies = scale_phasor(cell.move_sums[i], 1 / (cell.weights[i] + PSEUDOCOUNT))
            forecasts[2 * np.int64(context.stream) + i] += frequencies
            forecasts[2 * ALL_STREAMS + i] += frequencies
    for index in range(INTERPOLATED_MODEL_COUNT):
        forecasts[index] = compute_hardmax(
            compute_payoffs(forecasts[index]) if index % 2 == DECAYED else forecasts[index]
        )
