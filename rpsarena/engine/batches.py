"""Playing a batch: the series that are submitted to a worker as one task."""

import time
from collections import deque
from contextlib import nullcontext
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from rpsarena.core.records import Series, SeriesResult
from rpsarena.core.rng import derive_pairing_key
from rpsarena.engine.lockstep_batch import LockstepBatch
from rpsarena.engine.match_runner import MatchRunner
from rpsarena.engine.round_loop import create_result_buffer, play_repeats
from rpsarena.engine.series_accumulator import SeriesAccumulator
from rpsarena.jit.binding import NativeFunction
from rpsarena.loading.entrant import Entrant
from rpsarena.system.clock import create_native_clock
from rpsarena.system.cpu import pin_to_free_core

# After this, a batch returns its finished matches, which bounds the effect of a low cost estimate.
MAX_BATCH_SECONDS = 0.5
MAX_BUFFERED_ROUNDS = 2_000_000
MAX_BUFFERED_MATCHES = 20_000


class Batch(NamedTuple):
    """A self-contained task for a local or remote worker."""

    series: list[Series]
    entrants: dict[int, Entrant]  # by their indices in `series`
    rounds: int
    seed: int
    with_moves: bool
    stops_at_fault: bool = False


def play_batch(runner: MatchRunner, batch: Batch) -> list[SeriesResult]:
    """Return the finished matches of each series, which may be none."""
    accumulators = [
        SeriesAccumulator(series, (batch.entrants[series.a], batch.entrants[series.b]), batch.seed)
        for series in batch.series
    ]
    has_subprocess = any(series.has_subprocess for series in accumulators)
    with pin_to_free_core() if has_subprocess else nullcontext():
        _BatchExecutor(runner, batch).play_series(deque(accumulators))
    return [series.create_result(batch.with_moves) for series in accumulators]


class _BatchExecutor:
    def __init__(self, runner: MatchRunner, batch: Batch) -> None:
        self._runner = runner
        self._seed = batch.seed
        self._stops_at_fault = batch.stops_at_fault
        self._saved_rounds = batch.rounds if batch.with_moves else 0
        max_match_count = max(series.match_count for series in batch.series)
        capacity = min(max_match_count, MAX_BUFFERED_MATCHES, MAX_BUFFERED_ROUNDS // batch.rounds)
        self._buffer = create_result_buffer(max(1, capacity), self._saved_rounds)

    @cached_property
    def _repeat_loop(self) -> NativeFunction:
        return NativeFunction(play_repeats, self._runner.state, self._buffer, create_native_clock())

    def play_series(self, queue: deque[SeriesAccumulator]) -> None:
        deadline = time.monotonic() + MAX_BATCH_SECONDS
        finished_count = 0
        while queue and not self._runner.is_stopped:
            if finished_count and time.monotonic() > deadline:
                break
            if self._stops_at_fault and queue[0].faults:
                break
            if not (series := queue[0]).remaining_count:
                queue.popleft()
            elif series.has_subprocess or self._runner.observer:
                batch = LockstepBatch(self._runner, series, islice(queue, 1, None))
                finished_count += batch.play_matches(self._saved_rounds)
            else:
                finished_count += self._play_compiled(series)

    def _play_compiled(self, series: SeriesAccumulator) -> int:
        """Return the number of finished matches."""
        state = self._runner.state
        buffer = self._buffer
        for side, bot in enumerate(series.bots):
            function = self._runner.get_player(bot, side).get_move_function(0)
            state.move_functions[0, side] = function.address, function.arguments_address
            opponent_name = series.bots[1 - side].name
            buffer.pairing_keys[side] = derive_pairing_key(self._seed, bot.name, opponent_name)
        buffer.first_repeat[0] = series.next_repeat
        state.nanoseconds[0] = 1
        repeat_loop = self._repeat_loop
        start = time.perf_counter()
        match_count = repeat_loop(min(series.remaining_count, len(buffer.records)))
        elapsed = time.perf_counter() - start
        seconds = (state.nanoseconds[0] * (elapsed / state.nanoseconds[0].sum())).tolist()
        series.add_matches(buffer.records[:match_count], buffer.moves[:match_count], seconds)
        return match_count
