"""Size-limited reads, atomic writes and the disk cache."""

import hashlib
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from rpsarena.core.errors import InputError
from rpsarena.core.open_files import wait_until_closed

PathLike = str | os.PathLike[str]

JOURNAL_NAME = "journal.sqlite"  # in a run's directory
IMAGE_SUFFIXES = (".png", ".svg", ".pdf")
TEMPORARY_SUFFIX = ".draft"
TEMPORARY_NAME = re.compile(r"\..+\.\d+-\d+\.draft")
CHECKSUM_BYTES = 32


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block succeeds."""
    writer_id = f"{os.getpid()}-{threading.get_ident()}"
    temporary_path = path.with_name(f".{path.name}.{writer_id}{TEMPORARY_SUFFIX}")
    try:
        yield temporary_path
        with temporary_path.open("r+b") as file:  # Windows syncs only a writable handle
            os.fsync(file.fileno())
        wait_until_closed(temporary_path)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def read_bytes_with_limit(path: Path, limit: int) -> bytes:
    """Read a user-specified file. Raise InputError if it is unreadable or exceeds `limit` bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{path}: the file exceeds the limit of {limit:,} bytes.")
    return content


@contextmanager
def translate_write_errors(path: Path) -> Iterator[None]:
    """Convert an OSError to an InputError that names the user-specified `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from None


def create_directory(directory: Path | None) -> None:
    if directory:
        with translate_write_errors(directory):
            directory.mkdir(parents=True, exist_ok=True)


def get_cache_directory() -> Path:
    return Path(os.environ.get("RPSARENA_CACHE") or user_cache_path("rpsarena"))


def get_cached(key: tuple[object, ...], compute: Callable[[], bytes]) -> bytes:
    """Return the cached bytes for `key`. Call `compute` on a miss or a checksum mismatch.

    `key[0]` is the prefix of the cache file's name.
    """
    directory = get_cache_directory()
    path = directory / f"{key[0]}-{hashlib.sha256(ascii(key).encode()).hexdigest()[:32]}"
    with suppress(OSError):
        entry = path.read_bytes()
        if hashlib.sha256(entry[CHECKSUM_BYTES:]).digest() == entry[:CHECKSUM_BYTES]:
            return entry[CHECKSUM_BYTES:]
    content = compute()
    # If the cache is not writable, every run recomputes the value, which is slow but correct.
    with suppress(OSError):
        directory.mkdir(parents=True, exist_ok=True)
        path.write_bytes(hashlib.sha256(content).digest() + content)
    return content
