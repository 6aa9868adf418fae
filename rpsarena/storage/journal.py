"""The append-only SQLite database of a run directory's finished matches.

A match is keyed by both bots' names and digests and its repeat; the rules and the seed apply to the
whole journal. Pairs are stored in the order of their names. SQLite does not detect a changed value,
so every row ends in a checksum, which `recovery` verifies before a journal is used.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rpsarena.core.arrays import Ints
from rpsarena.core.errors import InputError
from rpsarena.core.records import Fault, SeriesResult

SCHEMA_VERSION = 2  # version 1 had no checksums
TABLES = {
    "run": "rounds INTEGER, tie_band INTEGER, seed TEXT, checksum INTEGER",
    "bots": "id INTEGER PRIMARY KEY, name TEXT, digest TEXT, checksum INTEGER",
    # A row for each played series.
    "chunks": """a INTEGER, b INTEGER, first INTEGER, matches INTEGER, has_moves INTEGER,
        seconds_a REAL, seconds_b REAL, faults TEXT, records BLOB, moves BLOB, checksum INTEGER,
        UNIQUE (a, b, first, has_moves)""",
}
SCHEMA = [f"CREATE TABLE {name} ({columns})" for name, columns in TABLES.items()]
CACHE_KIBIBYTES = 65_536  # series are read in another order than they were written
IN_USE_MESSAGE = "another run is using this directory. Wait for it to end, or give another --out."

Row = tuple[Any, ...]


class RunParameters(NamedTuple):
    """The parameters that all the matches of a journal share."""

    rounds: int
    tie_band: int
    seed: int

    @property
    def row(self) -> Row:
        return self.rounds, self.tie_band, str(self.seed)  # a seed may not fit SQLite's integers


def parse_faults(text: str | None) -> list[Fault]:
    return [Fault(*fields) for fields in json.loads(text)] if text else []


def compute_checksum(row: Row, salt: int = 0) -> int:
    """Return a CRC-32 of `row`. `salt` is the `run` row's checksum, which binds it to the seed."""
    scalars = []
    blobs = b""
    for cell in row:
        if type(cell) is bytes:
            blobs += cell
        else:
            scalars.append(cell)
    return zlib.crc32(ascii(scalars).encode() + blobs, salt)


@contextmanager
def translate_database_errors(location: Path | str) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"{location}: {IN_USE_MESSAGE}") from None
        note = "The matches stored so far are kept."
        raise InputError(f"{location}: cannot be written: {error}. {note}") from None


def open_database(path: Path | None) -> sqlite3.Connection:
    """Connect to `path`, or to a temporary file if it is None."""
    database = sqlite3.connect(path or "", timeout=0.2)
    database.execute("PRAGMA locking_mode = EXCLUSIVE")  # released on close or process exit
    return database


class Journal:
    """A journal that is new or has been validated."""

    def __init__(self, path: Path | None, parameters: RunParameters) -> None:
        self._location = path.parent if path else "the temporary directory"
        self.seed = parameters.seed
        self._salt = compute_checksum(parameters.row)
        with translate_database_errors(self._location):
            self._db = open_database(path)
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.execute("PRAGMA synchronous = NORMAL")
            self._db.execute(f"PRAGMA cache_size = -{CACHE_KIBIBYTES}")
            with self._db:
                self._db.execute("BEGIN EXCLUSIVE")
                self.is_new = self._db.execute("PRAGMA user_version").fetchone() == (0,)
                if self.is_new:
                    for statement in (*SCHEMA, f"PRAGMA user_version = {SCHEMA_VERSION}"):
                        self._db.execute(statement)
                    self._db.execute(
                        "INSERT INTO run VALUES (?, ?, ?, ?)", (*parameters.row, self._salt)
                    )

    def close(self) -> None:
        self._db.close()

    def insert_rows(self, table: str, rows: Iterable[Row]) -> None:
        """Append a checksum to each of `rows`, and insert those that are not in `table`."""
        with translate_database_errors(self._location), self._db:
            placeholders = ", ".join("?" for _ in self._db.execute(f"PRAGMA table_info({table})"))
            values = ((*row, compute_checksum(row, self._salt)) for row in rows)
            self._db.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({placeholders})", values)

    def read_bot_ids(self) -> dict[tuple[str, str], int]:
        """Return the ids, keyed by name and digest."""
        with translate_database_errors(self._location):
            return {
                row[1:]: row[0] for row in self._db.execute("SELECT id, name, digest FROM bots")
            }

    def register_bots(self, bots: Sequence[tuple[str, str]]) -> list[int]:
        """Return the id of each name and digest in `bots`, inserting the new ones."""
        ids = self.read_bot_ids()
        new_ids = dict(
            zip((bot for bot in bots if bot not in ids), count(max(ids.values(), default=0) + 1))
        )
        self.insert_rows("bots", ((bot_id, *bot) for bot, bot_id in new_ids.items()))
        ids |= new_ids
        return [ids[bot] for bot in bots]

    def add_results(self, results: Iterable[SeriesResult], bot_ids: Sequence[int]) -> None:
        """Store `results`. `bot_ids` maps a series' bot indices to the journal's ids."""
        rows = (
            (
                *(bot_ids[a], bot_ids[b], first_repeat, match_count, int(moves is not None)),
                *map(float, seconds),
                json.dumps(faults) if faults else None,
                records,
                moves and zlib.compress(moves, 1),
            )
            for (a, b, first_repeat, match_count), records, moves, faults, seconds in results
            if match_count
        )
        self.insert_rows("chunks", rows)

    def read_spans(self, id_pairs: Ints, with_moves: bool) -> Ints:
        """Return a row per series: its index in `id_pairs`, start repeat, stop repeat and id.

        Series overlap where matches were played again to store their moves.
        """
        # One long string is read several times as fast as the same data in rows.
        query = """
            SELECT group_concat(printf('%d,%d,%d,%d', key, first, first + matches, chunks.rowid))
            FROM json_each(?) CROSS JOIN chunks
            ON a = value >> 32 AND b = value & 0xFFFFFFFF AND has_moves >= ?"""
        keys = str((id_pairs @ [1 << 32, 1]).tolist())
        with translate_database_errors(self._location):
            (text,) = self._db.execute(query, (keys, with_moves)).fetchone()
        return np.fromstring(text or "", np.int64, sep=",").reshape(-1, 4)

    def read_series(self, series_ids: Ints, with_moves: bool) -> list[Row]:
        """Return a row per series: each bot's seconds per match, faults, records and zlib moves."""
        query = f"""
            SELECT seconds_a / matches, seconds_b / matches, faults, records,
                {"moves" if with_moves else "NULL"}
            FROM json_each(?) CROSS JOIN chunks ON chunks.rowid = value ORDER BY key"""
        with translate_database_errors(self._location):
            return self._db.execute(query, (str(series_ids.tolist()),)).fetchall()
