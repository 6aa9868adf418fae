"""Choosing and locking a run directory without overwriting unrelated files."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from rpsarena.core.errors import InputError, normalize_name
from rpsarena.core.files import JOURNAL_NAME, create_directory, translate_write_errors
from rpsarena.storage.journal import IN_USE_MESSAGE, RunParameters

RESULTS_DIRECTORY = Path("results")
LOCK_NAME = ".lock"
OTHER_DIRECTORY_HINT = "Give another --out, or add --fresh to start a new directory beside it."
IGNORED_NAMES = ("thumbs.db", "desktop.ini", "lost+found")


def get_default_directory(name: str, digest: str) -> Path:
    slug = re.sub(r"[^\w-]+", "-", normalize_name(name)).strip("-")[:50] or "tournament"
    return RESULTS_DIRECTORY / f"{slug}-{digest[:8]}"


def find_unfinished_directory(directory: Path) -> Path:
    """Return the first of `directory`, `directory`-2, ... that has no results.json."""
    paths = _generate_numbered_paths(directory)
    return next(path for path in paths if not (path / "results.json").exists())


def create_numbered_subdirectory(directory: Path, prefix: str) -> Path:
    """Create the first of `prefix`-1, `prefix`-2, ... that does not exist."""
    paths = (directory / f"{prefix}-{number}" for number in count(1))
    create_directory(subdirectory := next(path for path in paths if not os.path.lexists(path)))
    return subdirectory


def _generate_numbered_paths(directory: Path) -> Iterator[Path]:
    base = directory if directory.name not in ("", "..") else directory.resolve()
    yield directory
    yield from (base.with_name(f"{base.name}-{number}") for number in count(2))


def claim_directory(directory: Path, command: str, fresh: bool) -> Path:
    """Create or reopen `directory`. With `fresh`, use the first unused of it, `directory`-2, ..."""
    with translate_write_errors(directory):
        if fresh and _list_entries(directory):
            paths = _generate_numbered_paths(directory)
            directory = next(path for path in paths if not os.path.lexists(path))
        entries = _list_entries(directory)
        if entries and JOURNAL_NAME not in entries:
            cause = f"the output directory contains {entries[0]} and no {JOURNAL_NAME}"
            raise InputError(f"{directory}: {cause}. {OTHER_DIRECTORY_HINT}")
        if (finished_run := read_finished_run(directory)) and finished_run.command != command:
            cause = f"the output directory contains results of `rpsarena {finished_run.command}`"
            raise InputError(f"{directory}: {cause}. {OTHER_DIRECTORY_HINT}")
        directory.mkdir(parents=True, exist_ok=True)
    return directory


@contextmanager
def lock_directory(directory: Path, message: str = "") -> Iterator[None]:
    """Exclude other runs. Unlike SQLite's lock, this one outlasts the replacement of a journal."""
    # The operating system releases a native lock when its process dies; a soft lock could go stale.
    from filelock import FileLock, Timeout

    lock = FileLock(directory / LOCK_NAME, blocking=False, fallback_to_soft=False)
    with suppress(OSError):  # some network file systems have no flock; SQLite's lock remains
        try:
            lock.acquire()
        except Timeout:
            raise InputError(message or f"{directory}: {IN_USE_MESSAGE}") from None
    try:
        yield
    finally:
        lock.release()


class FinishedRun(NamedTuple):
    """The run that results.json describes."""

    command: str
    parameters: RunParameters
    matches_per_pairing: int
    bots: set[tuple[str, str]]  # names and digests
    pairing_count: int

    def is_subset(
        self, bots: set[tuple[str, str]], pairing_count: int, matches_per_pairing: int
    ) -> bool:
        is_adaptive = self.command in ("compare", "rank")  # these choose their own match counts
        return (
            bots >= self.bots
            and pairing_count >= self.pairing_count
            and (matches_per_pairing >= self.matches_per_pairing or is_adaptive)
        )


def read_finished_run(directory: Path) -> FinishedRun | None:
    with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
        metadata = json.loads((directory / "results.json").read_bytes())
        config = metadata["config"]
        bots = {(bot["name"], bot["hash"]) for bot in metadata["bots"]}
        parameters = RunParameters(*(config[name] for name in RunParameters._fields))
        return FinishedRun(
            metadata["command"], parameters, config["matches"], bots, metadata["pairs_total"]
        )
    return None


def _list_entries(directory: Path) -> list[str]:
    names = os.listdir(directory) if directory.exists() else []
    return sorted(name for name in names if name[0] != "." and name.lower() not in IGNORED_NAMES)
