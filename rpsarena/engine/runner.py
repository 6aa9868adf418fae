"""The tournament runner. A match, a tournament and a benchmark are all schedules for it."""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import replace
from typing import Self

import numpy as np

from rpsarena.core.arrays import Floats, Ints, create_ints
from rpsarena.core.errors import Interrupted, format_list
from rpsarena.core.records import MatchColumns, Series, SeriesResult
from rpsarena.engine.batches import Batch, play_batch
from rpsarena.engine.cluster import ClusterWorkerPool
from rpsarena.engine.match_runner import MatchRunner
from rpsarena.engine.planner import BatchPlanner
from rpsarena.engine.prefetch import PrefetchCache
from rpsarena.engine.preflight import find_load_failures
from rpsarena.engine.progress import Progress
from rpsarena.engine.repository import MatchRepository
from rpsarena.engine.schedule import Schedule, build_pairs
from rpsarena.engine.spec import RunSpec
from rpsarena.engine.workers import LocalWorkerPool, WorkerPool
from rpsarena.loading.entrant import Entrant
from rpsarena.storage.recovery import open_journal
from rpsarena.storage.run_directory import claim_directory, get_default_directory

log = logging.getLogger(__name__)

type PendingBatches = dict[Future[list[SeriesResult]], list[Series]]


class TournamentRunner:
    """A context manager that owns a run's journal and workers.

    With `defers_pairing`, the schedule is empty until `set_pairs` is called.
    """

    def __init__(self, spec: RunSpec, defers_pairing: bool = False) -> None:
        options = spec.options
        self.played_count = self._scheduled_count = 0
        self._replaced_count = 0  # the scheduled matches of replaced challengers
        with ExitStack() as resources:
            self._pool: WorkerPool = (
                ClusterWorkerPool(options.scheduler)
                if options.scheduler
                else LocalWorkerPool(options.workers)
            )
            resources.callback(self._pool.close)
            failures = find_load_failures(
                spec.entrants, options.rounds, self._pool, spec.load_errors
            )
            spec = spec.without_entrants(failures)
            if options.save_moves and not options.out:
                options = replace(
                    options, out=get_default_directory(spec.name, spec.digest), fresh=True
                )
            self.directory = options.out and claim_directory(
                options.out, spec.command, options.fresh
            )
            bots = {(bot.name, bot.digest) for bot in spec.entrants}
            self._journal = open_journal(
                self.directory, options, bots, spec.pairing_count, resources
            )
            self.seed = self._journal.seed
            _log_changes(spec, self._journal.read_bot_ids())
            self._set_spec(spec, create_ints(0, 2) if defers_pairing else build_pairs(spec))
            self.progress = Progress(options.progress)
            resources.callback(self.progress.close)
            self._resources = resources.pop_all()
        if options.seed is None:
            note = "" if self._journal.is_new else " (the stored run's; --fresh draws another)"
            log.info("Seed: %d%s", self.seed, note)

    def _set_spec(self, spec: RunSpec, pairs: Ints) -> None:
        self.spec = spec
        self._is_precompiled = False
        self._prefetch_cache = PrefetchCache()
        self._repository = self._open_repository({})
        self._planner = BatchPlanner(spec.entrants, spec.options.rounds)
        self.set_pairs(pairs)

    def _open_repository(self, digests: Mapping[str, str]) -> MatchRepository:
        bots = [(bot.name, digests.get(bot.name, bot.digest)) for bot in self.spec.entrants]
        return MatchRepository(self._journal, bots, self.spec.options.rounds)

    def read_earlier_matches(self, name: str, digest: str) -> Iterator[MatchColumns]:
        """Yield the schedule's stored matches, with the bot `name` as it was with `digest`."""
        repository = self._open_repository({name: digest})
        return repository.read_matches(*self._get_repeat_ranges(0), with_moves=False)

    def set_pairs(self, pairs: Ints) -> None:
        """Restrict later calls of `play_matches` and `read_matches` to `pairs`."""
        self.schedule = Schedule.from_pairs(pairs, self.spec.options.matches)

    def withdraw_entrants(self, names: Collection[str]) -> None:
        """Remove the bots in `names` from the spec, and rebuild the schedule."""
        errors = {index: "" for index, bot in enumerate(self.spec.entrants) if bot.name in names}
        spec = replace(self.spec.without_entrants(errors), load_errors=self.spec.load_errors)
        self._set_spec(spec, build_pairs(spec))

    def replace_challengers(self, challengers: Sequence[Entrant]) -> None:
        """Continue a gauntlet with `challengers`, whose pairings are in the order given.

        They get no preflight check: one that cannot load forfeits its matches.
        """
        self._replaced_count += self._scheduled_count
        self._scheduled_count = 0
        spec = self.spec.with_challengers(challengers)
        pairs = build_pairs(spec)
        self._set_spec(spec, pairs[pairs[:, 0].argsort(kind="stable")])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> None:
        self._resources.close()
        if type(error) is KeyboardInterrupt:
            raise Interrupted(self.directory) from None

    @property
    def reused_count(self) -> int:
        return max(0, self._replaced_count + self._scheduled_count - self.played_count)

    def read_matches(
        self, with_moves: bool = False, first: int | Ints = 0
    ) -> Iterator[MatchColumns]:
        """Yield the schedule's stored matches, from repeat `first` on."""
        # A match that was played again to save its moves must be scored by those moves.
        with_moves |= self.spec.options.save_moves
        return self._repository.read_matches(*self._get_repeat_ranges(first), with_moves)

    def _get_repeat_ranges(self, first: int | Ints) -> tuple[Ints, Ints, Ints]:
        pairs, match_counts = self.schedule
        offset = self.spec.first_repeat
        return pairs, np.broadcast_to(first + offset, len(pairs)), match_counts + offset

    def play_matches(
        self,
        matches: int | Ints | None = None,
        with_moves: bool = False,
        expected_matches: int = 0,
        overall_progress: tuple[int, int] | None = None,
        forecast: Callable[[], Schedule] | None = None,
    ) -> None:
        """Schedule `matches` per pairing (by default the spec's), and play those not yet stored.

        For the progress bar, `expected_matches` is a pairing's final count, and `overall_progress`
        is a larger run's match count after this call, and its maximum. `forecast` gives the
        matches to prefetch.
        """
        self.schedule = Schedule.from_pairs(
            self.schedule.pairs, self.spec.options.matches if matches is None else matches
        )
        with_moves |= self.spec.options.save_moves
        total_count = int(self.schedule.match_counts.sum())
        self._scheduled_count = max(total_count, self._scheduled_count)
        missing_series = self._repository.find_missing_series(
            *self._get_repeat_ranges(0), with_moves
        )
        if results := self._prefetch_cache.take_results(missing_series):
            self._store_results(results)
            missing_series = self._repository.find_missing_series(
                *self._get_repeat_ranges(0), with_moves
            )
        if len(missing_series) == 0:
            return
        if not self._is_precompiled:
            self._pool.precompile(self.spec.entrants)
            self._is_precompiled = True
        self._planner.set_series(
            self._add_prefetch(missing_series, forecast) if forecast else missing_series
        )
        done_count = total_count - int(missing_series[:, 3].sum())
        extra_counts = np.maximum(expected_matches - self.schedule.match_counts, 0)
        later_counts: Ints | Floats = np.bincount(
            self.schedule.pairs.ravel(), extra_counts.repeat(2), len(self.spec.entrants)
        )
        if overall_progress:
            done_count += overall_progress[0] - total_count
            total_count = max(overall_progress)
            later_counts = self._planner.apportion_matches(total_count - overall_progress[0])
        total_count += int(extra_counts.sum())
        pending: PendingBatches = {}
        try:
            while self._submit_batches(pending, with_moves):
                finished_futures = wait(pending, timeout=0.5, return_when=FIRST_COMPLETED).done
                done_count += sum(self._store_batch(future, pending) for future in finished_futures)
                self.progress.update(
                    done_count,
                    total_count,
                    lambda: self._planner.estimate_remaining_seconds(later_counts),
                )
        except KeyboardInterrupt:
            self._pool.close()
            for future in list(pending):
                if future.done() and not future.cancelled() and not future.exception():
                    self._store_batch(future, pending)
            raise

    def _add_prefetch(self, missing_series: Ints, forecast: Callable[[], Schedule]) -> Ints:
        if not self._planner.can_prefetch:
            return missing_series
        pairs, match_counts = forecast()
        candidates = self._repository.find_missing_series(
            pairs, create_ints(len(pairs)), match_counts, self.spec.options.save_moves
        )
        matches = self._prefetch_cache.reserve_matches(
            self._planner.filter_cheap_series(candidates), missing_series
        )
        return np.vstack([missing_series, *matches])

    def play_first_match(self, runner: MatchRunner) -> None:
        """Play the first match of a single pairing on this thread, for `runner`'s observer."""
        bots = dict(enumerate(self.spec.entrants))
        a, b = sorted(bots, key=lambda index: bots[index].name)  # the journal's order
        series = [Series(a, b, self.spec.first_repeat, 1)]
        batch = Batch(series, bots, runner.rounds, self.seed, with_moves=True)
        self._repository.add_results(play_batch(runner, batch))
        self.played_count += 1

    def _submit_batches(self, pending: PendingBatches, with_moves: bool) -> bool:
        """Keep one batch queued for each busy worker. Return whether any is pending."""
        worker_count = self._pool.worker_count
        while len(pending) < 2 * worker_count and (
            series := self._planner.take_batch(worker_count)
        ):
            bots = {index: self.spec.entrants[index] for a, b, _, _ in series for index in (a, b)}
            batch = Batch(series, bots, self.spec.options.rounds, self.seed, with_moves)
            pending[self._pool.submit_batch(batch)] = series
        return bool(pending)

    def _store_batch(self, future: Future[list[SeriesResult]], pending: PendingBatches) -> int:
        series = pending.pop(future)
        results = future.result()
        self._planner.record_results(series, results)
        return self._store_results(
            [result for result in results if not self._prefetch_cache.store_if_reserved(result)]
        )

    def _store_results(self, results: list[SeriesResult]) -> int:
        self._repository.add_results(results)
        match_count = sum(result.series.match_count for result in results)
        self.played_count += match_count
        return match_count


def _log_changes(spec: RunSpec, stored_bots: Collection[tuple[str, str]]) -> None:
    """`stored_bots` holds names and digests."""
    stored_names = {name for name, _ in stored_bots}
    stored_versions = set(stored_bots)
    unstored_names = [
        bot.name for bot in spec.entrants if (bot.name, bot.digest) not in stored_versions
    ]
    for label, is_stored in (("Changed", True), ("New", False)):
        names = [name for name in unstored_names if (name in stored_names) == is_stored]
        if stored_bots and names:
            log.info("%s since the stored run: %s.", label, format_list(names))
    absent_names = sorted(stored_names - {bot.name for bot in spec.entrants})
    if absent_names and spec.command != "tune":  # its trials enter later
        log.info(
            "Kept in the journal, but not in this run's results: %s.", format_list(absent_names)
        )
