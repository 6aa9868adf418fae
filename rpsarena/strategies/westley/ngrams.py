"""N-gram experts: the frequencies of each side's moves in the current context.

Those that forecast westley's own move model a frequency-counting opponent, so they also use the
statistics that such an opponent might use.
"""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from rpsarena.core.arrays import Ints, Records, create_records
from rpsarena.core.kernel import kernel
from rpsarena.strategies.westley.phasors import (
    MOVE_PHASORS,
    OPPONENT,
    SELF,
    Phasors,
    compute_hardmax,
    compute_payoffs,
    multiply_phasors,
    scale_phasor,
)
from rpsarena.strategies.westley.streams import MoveOrigin, Stream, get_origin_phasor

PSEUDOCOUNT = 0.7  # the weight of the uniform prior, in rounds


class Statistic(IntEnum):
    FREQUENCIES = 0
    MOST_FREQUENT = 1
    LEAST_FREQUENT = 2
    BEST_RESPONSE = 3


# The context lengths, in symbols, for each origin and stream.
ORDERS = {
    MoveOrigin.ROCK: {
        Stream.THEIRS: (0, 1, 2, 3, 4),
        Stream.MINE: (1, 2, 3, 4, 5),
        Stream.JOINT: (1, 2, 3),
        Stream.THEIRS_LAGGED: (1,),
        Stream.MINE_LAGGED: (1,),
        Stream.PARITY: (1,),
    },
    MoveOrigin.THEIR_LAST_MOVE: {
        Stream.THEIR_DELTA: (0, 1, 2, 3),
        Stream.OUTCOME: (1, 2),
        Stream.DELTA_AND_OUTCOME: (1, 2),
        Stream.PARITY: (1,),
    },
    MoveOrigin.MY_LAST_MOVE: {Stream.MY_DELTA: (0, 1, 2, 3), Stream.PARITY: (1,)},
}
CONTEXT_SPECS = [
    (origin, stream, order)
    for origin, streams in ORDERS.items()
    for stream, orders in streams.items()
    for order in orders
]


def _generate_variants(
    origin: MoveOrigin, stream: Stream, order: int
) -> Iterator[tuple[int, float, Statistic]]:
    """Yield the side, decay and statistic of each model of a context. Simple contexts get more."""
    is_absolute = origin == MoveOrigin.ROCK and stream <= Stream.JOINT
    decays = (1, 0.98, 0.95, 0.85, 0.6) if order == 0 else (1, 0.85)
    yield from ((OPPONENT, decay, Statistic.FREQUENCIES) for decay in decays)
    if is_absolute:
        yield from ((SELF, decay, Statistic.MOST_FREQUENT) for decay in decays)
    if is_absolute or order == 0:
        yield SELF, 1, Statistic.FREQUENCIES
    if (is_absolute and order <= 2) or order == 0:
        yield OPPONENT, 1, Statistic.MOST_FREQUENT
        yield OPPONENT, 1, Statistic.LEAST_FREQUENT
        yield SELF, 1, Statistic.BEST_RESPONSE


NGRAM_SPECS = [
    (context_index, *variant)
    for context_index, spec in enumerate(CONTEXT_SPECS)
    for variant in _generate_variants(*spec)
]


class Context(Protocol):
    origin: int
    stream: int
    alphabet_size: int
    key_count: int
    key: int
    last_key: int
    origin_phasor: complex
    last_moves: Phasors  # [side], relative to the origin of their round


class NgramModel(Protocol):
    context_index: int
    side: int
    decay: float
    statistic: int
    cell_offset: int


class Cell(Protocol):
    move_sum: complex
    weight: float


class NgramModels(NamedTuple):
    contexts: Records[Context]
    models: Records[NgramModel]
    cells: Records[Cell]


def create_ngram_models() -> NgramModels:
    integer_fields = dict.fromkeys(
        ("origin", "stream", "alphabet_size", "key_count", "key", "last_key"), "u4"
    )
    contexts = create_records(
        len(CONTEXT_SPECS), **integer_fields, origin_phasor="c8", last_moves=("c8", (2,))
    )
    for context, (origin, stream, order) in zip(contexts, CONTEXT_SPECS, strict=True):
        context.origin = origin
        context.stream = stream
        context.alphabet_size = stream.alphabet_size
        context.key_count = stream.alphabet_size**order
    models = create_records(
        len(NGRAM_SPECS),
        context_index="u4",
        side="u4",
        decay="f4",
        statistic="u4",
        cell_offset="u4",
    )
    cell_counts = contexts.key_count[[context_index for context_index, *_ in NGRAM_SPECS]]
    offsets = np.cumsum(cell_counts) - cell_counts
    models[:] = [(*spec, offset) for spec, offset in zip(NGRAM_SPECS, offsets, strict=True)]
    cells = create_records(int(cell_counts.sum()), move_sum="c8", weight="f4")
    return NgramModels(contexts, models, cells)


@kernel
def reset_ngram_models(state: NgramModels) -> None:
    for context in state.contexts:
        context.key = 0
        context.origin_phasor = 1
    for cell in state.cells:
        cell.move_sum = cell.weight = 0


@kernel
def update_ngram_models(
    n: int, mine: Ints, theirs: Ints, symbols: Ints, state: NgramModels, forecasts: Phasors
) -> None:
    for context in state.contexts:
        inverse_origin = context.origin_phasor.conjugate()
        context.last_moves[OPPONENT] = multiply_phasors(MOVE_PHASORS[theirs[n - 1]], inverse_origin)
        context.last_moves[SELF] = multiply_phasors(MOVE_PHASORS[mine[n - 1]], inverse_origin)
        context.origin_phasor = get_origin_phasor(n, mine, theirs, context.origin)
        context.last_key = context.key
        extended_key = context.key * context.alphabet_size + symbols[context.stream]
        context.key = extended_key % context.key_count
    for index, model in enumerate(state.models):
        context = state.contexts[model.context_index]
        cell = state.cells[model.cell_offset + context.last_key]
        cell.move_sum = scale_phasor(cell.move_sum, model.decay) + context.last_moves[model.side]
        cell.weight = cell.weight * model.decay + 1
        cell = state.cells[model.cell_offset + context.key]
        relative_forecast = compute_statistic(cell.move_sum, cell.weight, model.statistic)
        forecasts[index] = multiply_phasors(relative_forecast, context.origin_phasor)


@kernel
def compute_statistic(move_sum: complex, weight: float, statistic: int) -> complex:
    if statistic == Statistic.FREQUENCIES.value:
        return scale_phasor(move_sum, 1 / (weight + PSEUDOCOUNT))
    if statistic == Statistic.BEST_RESPONSE.value:
        return compute_hardmax(compute_payoffs(move_sum))
    return compute_hardmax(move_sum if statistic == Statistic.MOST_FREQUENT.value else -move_sum)
