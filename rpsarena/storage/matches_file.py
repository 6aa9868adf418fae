"""Reading a run's matches back from matches.csv."""

import csv
import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import batched
from operator import itemgetter
from pathlib import Path

import numpy as np

from rpsarena.analysis.match_rows import FAULT_SEPARATOR, MatchRow
from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.analysis.pairings import ROW_BATCH_SIZE
from rpsarena.core.arrays import Ints
from rpsarena.core.errors import InputError
from rpsarena.core.records import RECORD_TYPE, Fault, MatchColumns
from rpsarena.storage.csv_files import escape_formula
from rpsarena.storage.read_errors import translate_read_errors

FORFEITS_BY_RESULT = {"b": 1, "a": 2, "neither": 3}  # of a match with a fault


class MatchesFile:
    """Each iteration streams the file, which must be as it was at construction."""

    def __init__(self, directory: Path, graph: PairingGraph) -> None:
        self._path = (directory / "matches.csv").absolute()
        self._graph = graph
        self._digest = self._compute_digest()

    def _compute_digest(self) -> bytes:
        with translate_read_errors(self._path), self._path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()

    def __iter__(self) -> Iterator[MatchColumns]:
        if self._compute_digest() != self._digest:
            raise InputError(
                f"{self._path}: the file has changed since these results were computed. "
                "load_results returns the current ones."
            )
        indices = {escape_formula(name): index for index, name in enumerate(self._graph.names)}
        key_weights = np.array([len(indices), 1])
        keys = self._graph.pairs @ key_weights
        order = keys.argsort()
        with (
            translate_read_errors(self._path),
            self._path.open(encoding="utf-8-sig", newline="") as file,
        ):
            reader = csv.reader(file)
            get_cells = itemgetter(*map(next(reader, []).index, MatchRow._fields))
            for rows in batched(map(get_cells, filter(None, reader)), ROW_BATCH_SIZE, strict=False):
                columns = list(zip(*rows, strict=True))
                row_keys = key_weights @ [
                    [*map(indices.__getitem__, names)] for names in columns[:2]
                ]
                pairings = order[keys.searchsorted(row_keys, sorter=order)]
                if (keys[pairings] != row_keys).any():
                    raise ValueError("a match's pairing is not in pairs.csv")
                yield self._parse_columns(columns[2:], pairings)

    def _parse_columns(self, columns: Sequence[tuple[str, ...]], pairings: Ints) -> MatchColumns:
        repeats, *counts, _, results, fault_cells = columns
        repeat = np.array(repeats, np.int64) - 1
        forfeits = [0] * len(pairings)
        faults = {}
        for row, cell in enumerate(fault_cells):
            if cell:
                forfeits[row] = FORFEITS_BY_RESULT[results[row]]
                pair = enumerate(self._graph.pairs[pairings[row]])
                bots = [self._graph.names[bot] for side, bot in pair if forfeits[row] >> side & 1]
                faults[row] = _parse_faults(cell.removeprefix("'"), bots, int(repeat[row]))
        records = np.array([*counts, forfeits], RECORD_TYPE).T
        return MatchColumns(pairings, repeat, records, faults)


def _parse_faults(text: str, bots: list[str], repeat: int) -> list[Fault]:
    """`text` has a fault for each of `bots`, in any order."""
    pattern = rf"({'|'.join(map(re.escape, bots))}): round (\d+): (.*)"
    match = re.fullmatch(FAULT_SEPARATOR.join([pattern] * len(bots)), text, re.DOTALL)
    if not match:
        raise ValueError(f"cannot parse the fault {text!r}")
    return [
        Fault(repeat, bot, int(round_number), cause)
        for bot, round_number, cause in batched(match.groups(), 3, strict=True)
    ]
