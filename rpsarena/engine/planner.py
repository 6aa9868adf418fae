"""Splitting the missing matches into batches of about equal duration."""

import time
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from rpsarena.core.arrays import Floats, Ints, create_ints
from rpsarena.core.records import Series, SeriesResult
from rpsarena.core.rng import derive_key
from rpsarena.engine import lockstep
from rpsarena.engine.match_runner import MAX_SLOTS, limit_slot_count
from rpsarena.loading.entrant import Entrant
from rpsarena.players.process.resources import MAX_IDLE_PROCESSES, MAX_PROCESSES

TARGET_SECONDS = 0.2
LIGHT_MATCH_SECONDS = 0.0003  # for a trivial bot in lockstep
SERIES_OVERHEAD_SECONDS = 50e-6
EXCHANGE_SECONDS = 10e-6  # with one process, in one round
SHUFFLED_BLOCK_SIZE = 64
MAX_ROUNDS_PER_BATCH = 20_000_000  # bounds the moves that one batch holds


class BatchPlanner:
    """Sizes batches by each bot's mean time per match in the results so far."""

    def __init__(self, entrants: Sequence[Entrant], rounds: int) -> None:
        self._is_subprocess = np.array([bot.spec.is_subprocess for bot in entrants])
        self._can_share = np.array([bot.spec.can_share for bot in entrants])
        self._max_slot_count = limit_slot_count(rounds, MAX_SLOTS)
        self._max_match_count = max(1, MAX_ROUNDS_PER_BATCH // rounds)
        self._total_seconds = [0.0] * len(entrants)
        self._played_counts = [0] * len(entrants)
        self._start_time = 0.0
        self._exchange_seconds = EXCHANGE_SECONDS * rounds
        # Above MAX_IDLE_PROCESSES bots, prefetched matches would need extra processes.
        self.can_prefetch = 0 < self._is_subprocess.sum() <= MAX_IDLE_PROCESSES

    def set_series(self, missing_series: Ints) -> None:
        """`missing_series` has a row for each `Series`."""
        self._start_time = self._start_time or time.monotonic()
        # In a shuffled order most bots are timed early, and the slow ones are not all last.
        keys = derive_key(np.uint64(0), np.arange(len(missing_series)))  # type: ignore[arg-type]
        missing_series = missing_series[np.argsort(keys)]
        is_lockstep = self._uses_lockstep(missing_series[:, 0], missing_series[:, 1])
        self._queue: Iterator[Ints] = chain(
            _sort_by_locality(missing_series[~is_lockstep], SHUFFLED_BLOCK_SIZE),
            _sort_by_locality(missing_series[is_lockstep], 1),
        )
        self._requeued_series: list[Series] = []
        self._planned_count = int(missing_series[:, 3].sum())
        self._remaining_counts = np.bincount(
            missing_series[:, :2].ravel(), missing_series[:, 3].repeat(2), len(self._total_seconds)
        ).tolist()

    def _uses_lockstep(self, a: Any, b: Any) -> Any:
        """`a` and `b` are entrants' indices, or arrays of them."""
        has_subprocess = self._is_subprocess[a] | self._is_subprocess[b]
        return self._can_share[a] & self._can_share[b] & has_subprocess

    def filter_cheap_series(self, series: Ints) -> Ints:
        """Keep the rows in lockstep whose bots' moves cost less than exchanging them."""
        played_counts = np.array(self._played_counts)
        is_cheap = np.array(self._total_seconds) < self._exchange_seconds * played_counts
        a, b = series[:, :2].T
        cheap_series: Ints = series[self._uses_lockstep(a, b) & is_cheap[a] & is_cheap[b]]
        return cheap_series

    def take_batch(self, worker_count: int) -> list[Series]:
        if not (first := self._pop_series()):
            return []
        self._requeued_series.append(first)
        if self._uses_lockstep(first.a, first.b):
            count_per_worker = -(-self._planned_count // worker_count)
            return self._take_lockstep_batch(min(self._max_slot_count, count_per_worker))
        batch: list[Series] = []
        remaining_seconds = TARGET_SECONDS
        capacity = self._max_match_count
        while remaining_seconds > 0 and capacity > 0 and (series := self._pop_series()):
            # Until a bot's cost is known, assume that one of its matches fills a batch.
            match_seconds = self._estimate_match_seconds(series, TARGET_SECONDS)
            if batch and match_seconds > remaining_seconds:
                self._requeued_series.append(series)
                break
            match_count = max(
                1, min(series.match_count, capacity, int(remaining_seconds / match_seconds))
            )
            batch.append(series._replace(match_count=match_count))
            self._requeue_remainder(series, match_count)
            remaining_seconds -= match_count * match_seconds + SERIES_OVERHEAD_SECONDS
            capacity -= match_count
        return batch

    def _take_lockstep_batch(self, capacity: int) -> list[Series]:
        """Of the next series that fit, take the prefix with the most matches per process.

        Matches in lockstep are cheaper together, so only a long series is split.
        """
        batch: list[Series] = []
        bots: set[int] = set()
        matches_per_bot: list[float] = []
        remaining_seconds = lockstep.TARGET_SECONDS
        slot_count = 0
        while series := self._pop_series():
            # If an untimed bot exceeds this estimate, the worker drops some slots.
            match_seconds = self._estimate_match_seconds(series, LIGHT_MATCH_SECONDS)
            fitting_count = min(capacity - slot_count, remaining_seconds / match_seconds)
            bots.update(series[:2])
            if batch and (fitting_count < series.match_count or len(bots) > MAX_PROCESSES):
                self._requeued_series.append(series)
                break
            is_short = series.match_count < 1.5 * fitting_count
            match_count = series.match_count if is_short else max(1, int(fitting_count))
            batch.append(series._replace(match_count=match_count))
            self._requeue_remainder(series, match_count)
            remaining_seconds -= match_count * match_seconds
            slot_count += match_count
            matches_per_bot.append(slot_count / len(bots))
        # If all the remaining series fit, they stay together.
        series_count = len(batch) - int(np.argmax(matches_per_bot[::-1])) if series else len(batch)
        self._requeued_series += reversed(batch[series_count:])
        return batch[:series_count]

    def record_results(self, batch: list[Series], results: list[SeriesResult]) -> None:
        """Update the costs, and requeue the matches of `batch` that were not played."""
        # In reverse, because `_requeued_series` is a stack.
        for series, result in zip(batch[::-1], results[::-1], strict=True):
            self._requeue_remainder(series, result.series.match_count)
            for bot, seconds in zip(series[:2], result.seconds, strict=True):
                self._total_seconds[bot] += seconds
                self._played_counts[bot] += result.series.match_count
                self._remaining_counts[bot] -= result.series.match_count

    def apportion_matches(self, match_count: int) -> Floats:
        """Return each bot's share of `match_count`, in the proportions of the current series."""
        shares: Floats = np.array(self._remaining_counts) * match_count / self._planned_count
        return shares

    def estimate_remaining_seconds(self, later_counts: Ints | Floats) -> float:
        """`later_counts` is each bot's number of matches after the current series."""
        played_counts = np.array(self._played_counts)
        costs = np.array(self._total_seconds) / np.maximum(played_counts, 1)
        costs[played_counts == 0] = costs.sum() / max(1, np.count_nonzero(played_counts))
        # This ratio accounts for the number of workers, and for time that no bot is charged.
        wall_time_ratio = (time.monotonic() - self._start_time) / (sum(self._total_seconds) or 1)
        return wall_time_ratio * float((costs * (later_counts + self._remaining_counts)).sum())

    def _estimate_match_seconds(self, series: Series, default: float) -> float:
        """`default` is the cost of a bot that has not played yet."""
        count_a = self._played_counts[series.a]
        count_b = self._played_counts[series.b]
        seconds_a = self._total_seconds[series.a] / count_a if count_a else default
        return seconds_a + (self._total_seconds[series.b] / count_b if count_b else default)

    def _pop_series(self) -> Series | None:
        if self._requeued_series:
            return self._requeued_series.pop()
        row = next(self._queue, None)
        return None if row is None else Series(*row.tolist())

    def _requeue_remainder(self, series: Series, taken_count: int) -> None:
        if taken_count < series.match_count:
            a, b, first_repeat, match_count = series
            self._requeued_series.append(
                Series(a, b, first_repeat + taken_count, match_count - taken_count)
            )


def _sort_by_locality(series: Ints, block_size: int) -> Ints:
    """Order `series` so that any slice has few bots, whose players can then be reused.

    This is the Z-order curve through the matrix of pairings, with the busiest bots first. Within
    each square of `block_size` bots a side, the series keep their order.
    """
    ranks = np.argsort(np.argsort(-np.bincount(series[:, :2].ravel()), kind="stable"))
    a, b = ranks[series[:, :2].T] // block_size
    spread_bits = create_ints(len(ranks))  # each index with a 0 after each of its bits
    for bit in range(len(ranks).bit_length()):
        spread_bits |= (np.arange(len(ranks)) >> bit & 1) << 2 * bit
    keys = spread_bits[np.minimum(a, b)] | spread_bits[np.maximum(a, b)] << 1
    sorted_series: Ints = series[np.argsort(keys, kind="stable")]
    return sorted_series
