"""Workers on a Dask cluster. Each batch includes its bots' files, so no shared disk is needed."""

import logging
import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from typing import Any

from rpsarena.core.errors import InputError, create_missing_extra_error
from rpsarena.core.records import SeriesResult
from rpsarena.engine.batches import Batch
from rpsarena.engine.remote import describe_installation
from rpsarena.loading.entrant import Entrant

log = logging.getLogger(__name__)

CONNECT_TIMEOUT_SECONDS = 10
THREAD_COUNT_TTL_SECONDS = 3
MAX_ATTEMPTS = 25  # after this many, assume that the batch itself crashes the workers


class ClusterWorkerPool:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, comm, utils, versions
        except ImportError:
            raise create_missing_extra_error("Dask", "distributed", "cluster") from None
        self._address = address
        self._thread_count = -1
        self._thread_count_time = -float("inf")
        self._remote_function = _create_remote_function(describe_installation())
        with ExitStack() as resources, self._translate_errors():
            # Dask would log, with tracebacks, what is reported here in one line.
            resources.enter_context(utils.silence_logging_cmgr(logging.CRITICAL))
            comm.resolve_address(address)  # fails at once, where a Client would take 20 s
            with warnings.catch_warnings(action="ignore", category=versions.VersionMismatchWarning):
                self._client = Client(
                    address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False
                )
            resources.callback(self._client.close, timeout=CONNECT_TIMEOUT_SECONDS)
            self._executor = self._client.get_executor(pure=False)
            self._close_remote_runners()
            self._resources = resources.pop_all()

    @property
    def worker_count(self) -> int:
        """Cached only briefly, since workers can join and leave during a run."""
        if time.monotonic() > self._thread_count_time + THREAD_COUNT_TTL_SECONDS:
            with self._translate_errors():
                thread_count = sum(self._client.nthreads().values())
            if thread_count == 0 and self._thread_count != 0:
                log.warning("Waiting for a worker to join %s.", self._address)
            self._thread_count = thread_count
            self._thread_count_time = time.monotonic()
        return max(1, self._thread_count)

    def precompile(self, entrants: Iterable[Entrant]) -> None:
        """Each worker compiles for its own processor."""

    def submit_batch(self, batch: Batch) -> Future[list[SeriesResult]]:
        return self._submit("run_batch", batch)

    def submit_trial(self, entrant: Entrant, rounds: int) -> Future[str]:
        _ = self.worker_count  # warns if the cluster has no worker
        return self._submit("run_trial", entrant, rounds)

    def close(self) -> None:
        with self._resources, suppress(Exception):
            if self._client.status == "running":
                self._close_remote_runners()

    def _close_remote_runners(self) -> None:
        """Stop every worker's fork servers. The call also checks each one's version."""
        for reply in self._client.run(
            self._remote_function, "close_runners", pickle.dumps(())
        ).values():
            _decode_reply(reply)

    def _submit(self, function: str, *arguments: object) -> Future[Any]:
        from distributed import KilledWorker

        result: Future[Any] = Future()
        attempts = count(1)

        @contextmanager
        def forward_errors() -> Iterator[None]:
            try:
                with self._translate_errors():
                    yield
            except InputError as error:
                result.set_exception(error)

        @forward_errors()
        def submit_attempt() -> None:
            future = self._executor.submit(self._remote_function, function, pickle.dumps(arguments))
            future.add_done_callback(handle_result)

        def handle_result(future: Future[Any]) -> None:
            with forward_errors():
                # Dask abandons a task once a few workers have exited while running it.
                if isinstance(future.exception(), KilledWorker) and next(attempts) < MAX_ATTEMPTS:
                    log.warning("Workers exited during a batch of matches. Resubmitting it.")
                    # A submission must not block Dask's event loop.
                    threading.Thread(target=submit_attempt, daemon=True).start()
                else:
                    result.set_result(_decode_reply(future.result()))

        submit_attempt()
        return result

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = (
                "lost the connection to the scheduler"
                if isinstance(error, CancelledError)
                else error
            )
            cause = str(cause) or type(error).__name__
            raise InputError(f"{self._address}: {str(cause).rstrip('.')}.") from None


def _create_remote_function(expected: str) -> Callable[[str, bytes], str | bytes]:
    """A closure is pickled by value, so it runs even where rpsarena is missing or differs."""

    def call_in_worker(function, arguments):  # type: ignore[no-untyped-def]
        import pickle
        import socket
        import traceback

        worker = f"a worker on {socket.gethostname()}"
        try:
            from rpsarena.engine import remote

            if (actual := remote.describe_installation()) != expected:
                return f"version mismatch: {worker} has {actual}, but this is {expected}"
            return pickle.dumps(getattr(remote, function)(*pickle.loads(arguments)))
        except Exception as error:
            if isinstance(error, ImportError) and (error.name or "").startswith("rpsarena"):
                return f"version mismatch: {worker} lacks {error.name}; install {expected}"
            if type(error).__name__ == "InputError":
                return f"{worker}: {error}"
            frame = traceback.extract_tb(error.__traceback__)[-1]
            cause = f"{type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})"
            return f"{worker} failed: {cause}"

    return call_in_worker


def _decode_reply(reply: str | bytes) -> Any:
    if isinstance(reply, str):
        raise InputError(reply)
    return pickle.loads(reply)
