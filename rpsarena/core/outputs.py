"""Overwrite protection for output files.

A file is replaced or deleted only if its checksum matches the one recorded when it was written. Any
other is first moved to `edited-N/`. The manifest of checksums is `.written.json` in a run's
directory, and is in the cache for any other directory.
"""

import filecmp
import hashlib
import json
import logging
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from rpsarena.core.files import (
    JOURNAL_NAME,
    get_cache_directory,
    translate_write_errors,
    write_atomically,
)
from rpsarena.core.open_files import wait_until_closed

log = logging.getLogger(__name__)

MANIFEST_NAME = ".written.json"
CHUNK_BYTES = 2**20


@contextmanager
def write_output(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block succeeds."""
    entry = _ManifestEntry(path)
    with translate_write_errors(path):
        with write_atomically(path) as temporary_path:
            yield temporary_path
            wait_until_closed(path)
            if os.path.lexists(path) and not (
                entry.is_unchanged() or _are_identical(path, temporary_path)
            ):
                entry.move_to_backup()
            checksum = _compute_checksum(temporary_path)
        entry.record_checksum(checksum)


def write_text_output(path: Path, text: str) -> None:
    """Write `text` in UTF-8, without translating its line ends."""
    with write_output(path) as temporary_path:
        temporary_path.write_bytes(text.encode(errors="replace"))


def is_output(path: Path) -> bool:
    """Return whether the manifest lists `path`, which may have been edited since."""
    return _ManifestEntry(path).checksum is not None


def remove_output(path: Path, keep_backup: bool = False) -> None:
    if not os.path.lexists(path):
        return
    wait_until_closed(path)
    entry = _ManifestEntry(path)
    with translate_write_errors(path):
        if entry.is_unchanged() and not keep_backup:
            path.unlink()
        else:
            entry.move_to_backup()
        entry.record_checksum(None)


class _ManifestEntry:
    def __init__(self, path: Path) -> None:
        self._path = path
        run_directories = (
            parent for parent in path.parents[:2] if (parent / JOURNAL_NAME).exists()
        )
        if run_directory := next(run_directories, None):
            self._root = run_directory
            self._manifest_path = run_directory / MANIFEST_NAME
        else:
            self._root = path.parent
            digest = hashlib.sha256(os.fsencode(path.parent.resolve())).hexdigest()
            self._manifest_path = get_cache_directory() / f"written-{digest[:32]}"
        self._name = path.relative_to(self._root).as_posix()
        self.checksum = self._read_manifest().get(self._name)

    def _read_manifest(self) -> dict[str, int]:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self._manifest_path.read_bytes()))
        return {}

    def record_checksum(self, checksum: int | None) -> None:
        checksums = self._read_manifest() | {self._name: checksum}
        # A lost manifest only causes an unnecessary backup.
        with suppress(OSError):
            self._manifest_path.parent.mkdir(parents=True, exist_ok=True)
            self._manifest_path.write_text(
                json.dumps({name: value for name, value in checksums.items() if value is not None})
            )

    def is_unchanged(self) -> bool:
        return (
            self.checksum is not None
            and self._path.is_file()
            and _compute_checksum(self._path) == self.checksum
        )

    def move_to_backup(self) -> None:
        if self._path.is_dir():
            raise IsADirectoryError(0, "it is a directory")
        backups = (self._root / f"edited-{number}" / self._name for number in count(1))
        backup = next(path for path in backups if not os.path.lexists(path))
        backup.parent.mkdir(parents=True, exist_ok=True)
        self._path.rename(backup)
        log.warning("The previous %s is kept as %s.", self._path, backup)


def _are_identical(path: Path, other_path: Path) -> bool:
    return path.is_file() and filecmp.cmp(path, other_path, shallow=False)


def _compute_checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
