"""Workers on this machine. They are threads: matches run in native code, without the GIL."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Protocol

from rpsarena.core.arrays import create_ints
from rpsarena.core.records import SeriesResult
from rpsarena.engine.batches import Batch, play_batch
from rpsarena.engine.match_runner import MatchRunner
from rpsarena.engine.precompile import precompile_kernels
from rpsarena.engine.trial import play_trial
from rpsarena.loading.entrant import Entrant
from rpsarena.players.process.resources import MAX_IDLE_PROCESSES, MAX_PROCESSES, reserve_processes
from rpsarena.system.cpu import count_usable_cores

WAIT_INTERVAL_SECONDS = 0.2


def wait_for_result[Result](future: Future[Result]) -> Result:
    """On Windows, Ctrl-C does not interrupt a wait, so each wait is short."""
    while not wait([future], WAIT_INTERVAL_SECONDS).done and not future.cancelled():
        pass
    return future.result()


class WorkerPool(Protocol):
    @property
    def worker_count(self) -> int: ...

    def precompile(self, entrants: Iterable[Entrant]) -> None: ...

    def submit_batch(self, batch: Batch) -> Future[list[SeriesResult]]: ...

    def submit_trial(self, entrant: Entrant, rounds: int) -> Future[str]: ...

    def close(self) -> None:
        """Stop all play. A running batch may still return the matches that it had finished."""


class RunnerCache:
    """A `MatchRunner` for each thread."""

    def __init__(self) -> None:
        self.stop_flag = create_ints(1)
        self._runners: dict[int, MatchRunner] = {}

    def get_runner(self, rounds: int) -> MatchRunner:
        thread_id = threading.get_ident()
        if thread_id in self._runners and self._runners[thread_id].rounds != rounds:
            self._runners.pop(thread_id).close()
        if thread_id not in self._runners:
            self._runners[thread_id] = MatchRunner(rounds, self.stop_flag)
        return self._runners[thread_id]

    def close(self) -> None:
        while self._runners:
            self._runners.popitem()[1].close()


class LocalWorkerPool:
    def __init__(self, worker_count: int | None) -> None:
        self.worker_count = worker_count or count_usable_cores()
        reserve_processes((MAX_PROCESSES + MAX_IDLE_PROCESSES) * self.worker_count)
        self._runners = RunnerCache()
        self._executor = ThreadPoolExecutor(self.worker_count)

    def submit_task[Result](
        self, rounds: int, task: Callable[[MatchRunner], Result]
    ) -> Future[Result]:
        """Call `task` in a worker, with that worker's runner for matches of `rounds`."""
        return self._executor.submit(lambda: task(self._runners.get_runner(rounds)))

    def precompile(self, entrants: Iterable[Entrant]) -> None:
        precompile_kernels(entrants)

    def submit_batch(self, batch: Batch) -> Future[list[SeriesResult]]:
        return self.submit_task(batch.rounds, lambda runner: play_batch(runner, batch))

    def submit_trial(
        self, entrant: Entrant, rounds: int, opponent: Entrant | None = None
    ) -> Future[str]:
        return self.submit_task(rounds, lambda runner: play_trial(runner, entrant, opponent))

    def close(self) -> None:
        self._runners.stop_flag[0] = 1
        self._executor.shutdown(cancel_futures=True)
        self._runners.close()
