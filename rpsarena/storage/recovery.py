"""Opening a run directory's journal: validation, repair, and migration from schema version 1."""

import logging
import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import numpy as np

from rpsarena.config.options import Options
from rpsarena.core.errors import InputError
from rpsarena.core.files import JOURNAL_NAME, translate_write_errors, write_atomically
from rpsarena.core.records import FORFEITS, RECORD_COLUMNS, RECORD_TYPE
from rpsarena.core.rng import draw_seed
from rpsarena.storage.journal import (
    CACHE_KIBIBYTES,
    SCHEMA,
    SCHEMA_VERSION,
    Journal,
    Row,
    RunParameters,
    compute_checksum,
    open_database,
    parse_faults,
    translate_database_errors,
)
from rpsarena.storage.run_directory import (
    LOCK_NAME,
    OTHER_DIRECTORY_HINT,
    create_numbered_subdirectory,
    lock_directory,
    read_finished_run,
)

log = logging.getLogger(__name__)

# Corruption can raise any of these. For example, invalid UTF-8 raises a ValueError.
CORRUPTION_ERRORS = sqlite3.DatabaseError, ValueError, TypeError, MemoryError, zlib.error
ENVIRONMENT_ERROR_CODES = sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN


def open_journal(
    directory: Path | None,
    options: Options,
    bots: set[tuple[str, str]],
    pairing_count: int,
    resources: ExitStack,
) -> Journal:
    """Lock `directory` and open its journal. `bots` has the entrants' names and digests."""
    seed = draw_seed() if options.seed is None else options.seed
    parameters = RunParameters(*options.rules, seed=seed)
    if directory:
        _require_write_permission(directory)
        resources.enter_context(lock_directory(directory))
        if (directory / JOURNAL_NAME).exists():
            parameters = _repair_journal(directory, options, bots, pairing_count, parameters)
    path = directory and directory / JOURNAL_NAME
    return resources.enter_context(closing(Journal(path, parameters)))


def _require_write_permission(directory: Path) -> None:
    """Check access first: SQLite has one error code for a read-only file and a corrupt header."""
    for path in directory, *directory.glob(f"{JOURNAL_NAME}*"):
        if not os.access(path, os.R_OK | os.W_OK):
            raise InputError(
                f"{path}: cannot be written: Permission denied. {OTHER_DIRECTORY_HINT}"
            )


def _repair_journal(
    directory: Path,
    options: Options,
    bots: set[tuple[str, str]],
    pairing_count: int,
    default_parameters: RunParameters,
) -> RunParameters:
    """Rebuild the journal if it is corrupt or has an old schema. Return its parameters."""
    path = directory / JOURNAL_NAME
    finished_run = read_finished_run(directory)
    with translate_database_errors(directory), closing(_UnverifiedJournal(path)) as old_journal:
        version = old_journal.schema_version
        # One flipped bit can also raise the version, but a later version will have other tables.
        is_bit_flip = old_journal.has_current_schema and (version ^ SCHEMA_VERSION).bit_count() == 1
        if version > SCHEMA_VERSION and not is_bit_flip:
            raise InputError(f"{directory}: a newer rpsarena wrote this run. Please upgrade.")
        if old_journal.is_empty and not (directory / "matches.csv").exists():
            return default_parameters  # the run was stopped before it had stored anything
        journal_parameters = old_journal.read_parameters()
        stored_parameters = journal_parameters
        # Version 1 has no checksum for its parameters, so results.json is more reliable.
        if finished_run and (version == 1 or not journal_parameters):
            stored_parameters = finished_run.parameters
        if stored_parameters:
            _require_same_parameters(directory, stored_parameters, options)
        parameters = stored_parameters or default_parameters
        is_valid = old_journal.is_valid() and journal_parameters == stored_parameters
        if is_valid and version == SCHEMA_VERSION:
            return parameters
        if not is_valid:
            # The result files may now be the only record, so this run must reproduce them.
            if finished_run and not finished_run.is_subset(bots, pairing_count, options.matches):
                cause = (
                    f"{JOURNAL_NAME} is corrupt, and this run would replace the finished results"
                )
                raise InputError(f"{directory}: {cause}. {OTHER_DIRECTORY_HINT}")
            log.warning(
                "%s is corrupt. Its valid matches are kept, and the others will be played again. "
                "The original files are backed up in %s.",
                path,
                _back_up_files(directory, "damaged"),
            )
        else:
            log.warning(
                "Release 0.1.0 stored this run with another hash format for bots, so its matches "
                "are played again. The original files are backed up in %s.",
                _back_up_files(directory, "before-upgrade"),
            )
        with (
            translate_write_errors(directory),
            write_atomically(path) as temporary_path,
            closing(Journal(temporary_path, parameters)) as new_journal,
        ):
            new_journal.insert_rows("bots", old_journal.salvage_rows("bots", parameters))
            bot_ids = set(new_journal.read_bot_ids().values())
            chunks = old_journal.salvage_rows("chunks", parameters)
            new_journal.insert_rows(
                "chunks", (row for row in chunks if row[0] in bot_ids and row[1] in bot_ids)
            )
            old_journal.close()
            path.with_name(f"{JOURNAL_NAME}-wal").unlink(missing_ok=True)  # the old journal's log
    return parameters


def _require_same_parameters(directory: Path, stored: RunParameters, options: Options) -> None:
    requested = (*options.rules, options.seed)
    for name, stored_value, requested_value in zip(stored._fields, stored, requested, strict=True):
        if requested_value not in (None, stored_value):
            cause = f"the stored run has {name}={stored_value}, not {requested_value}"
            raise InputError(f"{directory}: {cause}. {OTHER_DIRECTORY_HINT}")


def _back_up_files(directory: Path, prefix: str) -> Path:
    backup_directory = create_numbered_subdirectory(directory, prefix)
    with translate_write_errors(directory):
        for path in directory.iterdir():
            if path.is_file() and path.name != LOCK_NAME:
                shutil.copy(path, backup_directory)
    return backup_directory


class _UnverifiedJournal:
    """A reader that tolerates corruption anywhere in the file."""

    def __init__(self, path: Path) -> None:
        self._db = open_database(path)
        self._is_corrupt = False
        self.schema_version = next(self._run_query("PRAGMA user_version"), (0,))[0]
        schema = {sql for (sql,) in self._run_query("SELECT sql FROM sqlite_master") if sql}
        self.has_current_schema = schema == {*SCHEMA}
        self.is_empty = not (schema or self._is_corrupt)

    def close(self) -> None:
        self._db.close()

    def _run_query(self, query: str) -> Iterator[Row]:
        """Yield the rows of `query`, up to the first unreadable one."""
        try:
            yield from self._db.execute(query)
        except CORRUPTION_ERRORS as error:
            if getattr(error, "sqlite_errorcode", None) in ENVIRONMENT_ERROR_CODES:
                raise
            self._is_corrupt = True

    def read_parameters(self) -> RunParameters | None:
        for row in self._run_query("SELECT * FROM run"):
            if self.schema_version == 1 or row[-1] == compute_checksum(row[:-1]):
                with suppress(*CORRUPTION_ERRORS):
                    return RunParameters(*map(int, row[:3]))
        return None

    def is_valid(self) -> bool:
        parameters = self.read_parameters()
        is_current = self.schema_version == SCHEMA_VERSION and self.has_current_schema
        if not parameters or not (self.schema_version == 1 or is_current):
            return False
        list(self._run_query(f"PRAGMA cache_size = -{CACHE_KIBIBYTES}"))
        is_intact = list(self._run_query("PRAGMA integrity_check(1)")) == [("ok",)]
        # SQLite treats a file with a corrupt header as read-only, which only a write detects.
        list(self._run_query(f"PRAGMA user_version = {self.schema_version}"))
        for table in "bots", "chunks":
            for _ in self._read_valid_rows(table, parameters, "ASC"):
                pass
        return is_intact and not self._is_corrupt

    def salvage_rows(self, table: str, parameters: RunParameters) -> Iterator[Row]:
        """Yield the valid rows of `table` without their checksums, possibly with duplicates."""
        list(self._run_query("PRAGMA writable_schema = ON"))  # lets SQLite read a truncated file
        yield from self._read_valid_rows(table, parameters, "ASC")
        if self._is_corrupt:
            yield from self._read_valid_rows(table, parameters, "DESC")  # past the corruption

    def _read_valid_rows(self, table: str, parameters: RunParameters, order: str) -> Iterator[Row]:
        salt = compute_checksum(parameters.row)
        has_checksums = self.schema_version != 1
        for row in self._run_query(f"SELECT * FROM {table} ORDER BY rowid {order}"):
            if has_checksums and row[-1] == compute_checksum(row[:-1], salt):
                yield row[:-1]
            elif not has_checksums and (table == "bots" or _is_consistent(row, parameters.rounds)):
                yield row
            else:
                self._is_corrupt = True


def _is_consistent(row: Row, rounds: int) -> bool:
    """Cross-check the columns of a `chunks` row of schema version 1, which has no checksum."""
    with suppress(*CORRUPTION_ERRORS):
        _, _, _, match_count, _, _, _, faults, record_blob, moves = row
        records = np.frombuffer(record_blob, RECORD_TYPE).reshape(match_count, RECORD_COLUMNS)
        round_counts = records[:, :FORFEITS].sum(axis=1)
        forfeits = records[:, FORFEITS]
        return bool(
            (records >= 0).all()
            and ((round_counts == rounds) | (forfeits == 3)).all()
            and len(parse_faults(faults)) == np.bitwise_count(forfeits).sum()
            and (moves is None or len(zlib.decompress(moves)) == 2 * rounds * match_count)
        )
    return False
