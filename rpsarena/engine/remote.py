"""The functions that run in a cluster's workers. `cluster.py` calls them by name."""

import hashlib
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version

from rpsarena import __version__
from rpsarena.config.builtin import PACKAGE_DIRECTORY
from rpsarena.core.errors import InputError
from rpsarena.core.records import SeriesResult
from rpsarena.engine.batches import Batch, play_batch
from rpsarena.engine.match_runner import MatchRunner
from rpsarena.engine.trial import play_trial
from rpsarena.engine.workers import RunnerCache
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.formats.registry import OPENSPIEL
from rpsarena.system.sandbox import list_unenforced_restrictions

_runners = RunnerCache()
_busy_threads: set[int] = set()
_lock = threading.Lock()
_loaded_digests: set[str] = set()


@cache
def describe_installation() -> str:
    """Return the version, source hash and Python version, which a worker must match."""
    paths = sorted(
        path.relative_to(PACKAGE_DIRECTORY)
        for path in PACKAGE_DIRECTORY.rglob("[!.]*")
        if path.is_file()
    )
    # Only a wheel has `builtin` here, and its definitions are sent with each batch.
    paths = [path for path in paths if {"__pycache__", "builtin"}.isdisjoint(path.parts)]
    digest = hashlib.sha256(b"".join((PACKAGE_DIRECTORY / path).read_bytes() for path in paths))
    python = "{}.{}".format(*sys.version_info)
    return f"rpsarena {__version__} (source {digest.hexdigest()[:8]}) on Python {python}"


@contextmanager
def _acquire_runner(rounds: int) -> Iterator[MatchRunner]:
    with _lock:
        _busy_threads.add(threading.get_ident())
    try:
        yield _runners.get_runner(rounds)
    finally:
        _busy_threads.discard(threading.get_ident())


def run_trial(entrant: Entrant, rounds: int) -> str:
    _require_sandbox(entrant)
    with _acquire_runner(rounds) as runner:
        return play_trial(runner, entrant)


def run_batch(batch: Batch) -> list[SeriesResult]:
    with _acquire_runner(batch.rounds) as runner:
        for bot in batch.entrants.values():
            if bot.spec.is_subprocess:
                _require_sandbox(bot)
            if bot.spec.is_subprocess and bot.digest not in _loaded_digests:
                _require_loadable(runner, bot)
                _loaded_digests.add(bot.digest)
        return play_batch(runner, batch)


def _require_loadable(runner: MatchRunner, bot: Entrant) -> None:
    """`bot` passed the preflight check, so a failure here is a worker error, not a forfeit."""
    if error := play_trial(runner, bot):
        raise InputError(f"{bot.name}: {error}")
    expected = bot.subprocess_spec.software_digest
    if bot.spec.format == OPENSPIEL and (actual := version("open_spiel")) != expected:
        raise InputError(f"version mismatch: expected OpenSpiel {expected}, got {actual}")


def _require_sandbox(bot: Entrant) -> None:
    """Require every restriction that the client enforces, since the results record those."""
    spec = bot.subprocess_spec
    unenforced = sorted({*list_unenforced_restrictions()} - {*spec.unenforced_restrictions})
    if unenforced and not spec.is_trusted:
        raise InputError(
            f"it cannot restrict bots' access to {unenforced[0]}. --trust runs them anyway"
        )


def close_runners() -> None:
    """Stop the fork servers, unless another run is using them."""
    with _lock:
        if not _busy_threads:
            _runners.close()
