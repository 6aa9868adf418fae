"""A schedule's view of the journal: its missing series, and its stored matches in order."""

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rpsarena.core.arrays import Ints
from rpsarena.core.records import (
    FORFEITS,
    RECORD_COLUMNS,
    RECORD_TYPE,
    WINS_A,
    WINS_B,
    Fault,
    MatchColumns,
    SeriesResult,
)
from rpsarena.storage.journal import Journal, parse_faults

PAIRING_BATCH_SIZE = MATCH_BATCH_SIZE = 20_000
ROUND_BATCH_SIZE = 10_000_000  # when moves are read too
SWAPPED_FORFEITS = np.array([0, 2, 1, 3])
REPEAT_BOUND = 1 << 32  # greater than any repeat


class Spans(NamedTuple):
    """Ranges of repeats, one row per stored series. An empty sentinel span ends each pairing."""

    pairing: Ints
    series_id: Ints
    first_repeat: Ints
    end_repeat: Ints
    covered_end: Ints  # the end of the pairing's earlier spans, or else the requested start
    requested_end: Ints


class MatchRepository:
    """`pairs` holds entrants' indices. `start` and `stop` bound each pairing's repeats."""

    def __init__(self, journal: Journal, bots: Sequence[tuple[str, str]], rounds: int) -> None:
        """`bots` has each entrant's name and digest."""
        self._journal = journal
        self._rounds = rounds
        self._ids = journal.register_bots(bots)
        names = [name for name, _ in bots]
        self._name_ranks = np.argsort(sorted(range(len(names)), key=names.__getitem__))

    def add_results(self, results: list[SeriesResult]) -> None:
        self._journal.add_results(results, self._ids)

    def find_missing_series(self, pairs: Ints, start: Ints, stop: Ints, with_moves: bool) -> Ints:
        """Return a row for each `Series` that is still to be played."""
        blocks = [np.zeros((0, 4), np.int64)]
        for spans in self._read_spans(pairs, start, stop, with_moves):
            gaps = np.minimum(spans.first_repeat, spans.requested_end) - spans.covered_end
            stored_pairs = self._sort_by_name(pairs[spans.pairing])
            blocks.append(np.column_stack([stored_pairs, spans.covered_end, gaps])[gaps > 0])
        return np.concatenate(blocks)

    def read_matches(
        self, pairs: Ints, start: Ints, stop: Ints, with_moves: bool
    ) -> Iterator[MatchColumns]:
        """Yield the stored matches, in batches of a bounded size."""
        batch_size = min(ROUND_BATCH_SIZE // (self._rounds if with_moves else 1), MATCH_BATCH_SIZE)
        for spans in self._read_spans(pairs, start, stop, with_moves):
            sizes = np.minimum(spans.end_repeat, spans.requested_end) - np.maximum(
                spans.first_repeat, spans.covered_end
            )
            if len(nonempty := np.flatnonzero(sizes > 0)) == 0:
                continue
            batch_indices = (sizes[nonempty].cumsum() - 1) // batch_size
            for rows in np.split(nonempty, np.flatnonzero(np.diff(batch_indices)) + 1):
                matches = self._load_matches(Spans(*(column[rows] for column in spans)), with_moves)
                sides = pairs[matches.pairing]
                _swap_sides(matches, np.flatnonzero(sides[:, 0] != self._sort_by_name(sides)[:, 0]))
                yield matches

    def _sort_by_name(self, pairs: Ints) -> Ints:
        """Return each pair in the order in which the journal stores it."""
        return np.take_along_axis(pairs, self._name_ranks[pairs].argsort(axis=1), axis=1)

    def _read_spans(
        self, pairs: Ints, start: Ints, stop: Ints, with_moves: bool
    ) -> Iterator[Spans]:
        ids = np.array(self._ids)
        requested_pairings = np.flatnonzero(stop > start)
        for offset in range(0, len(requested_pairings), PAIRING_BATCH_SIZE):
            pairings = requested_pairings[offset : offset + PAIRING_BATCH_SIZE]
            rows = self._journal.read_spans(ids[self._sort_by_name(pairs[pairings])], with_moves)
            sentinels = np.column_stack([np.arange(len(pairings)), *[stop[pairings]] * 3])
            rows = np.vstack([rows, sentinels])
            index, first, end, series_id = rows[np.lexsort(rows[:, 1::-1].T)].T
            # The offsets separate each pairing's running maximum from those before it.
            max_end = np.maximum.accumulate(index * REPEAT_BOUND + end)
            pairing = pairings[index]
            covered_end = np.maximum(
                np.append(0, max_end[:-1]) - index * REPEAT_BOUND, start[pairing]
            )
            yield Spans(pairing, series_id, first, end, covered_end, stop[pairing])

    def _load_matches(self, spans: Spans, with_moves: bool) -> MatchColumns:
        *seconds, fault_texts, record_blobs, move_blobs = zip(
            *self._journal.read_series(spans.series_id, with_moves), strict=True
        )
        sizes = spans.end_repeat - spans.first_repeat
        span_indices = np.repeat(np.arange(len(sizes)), sizes)
        offsets = sizes.cumsum() - spans.end_repeat  # from a repeat to its row
        repeat = np.arange(len(span_indices)) - offsets[span_indices]
        is_kept = (repeat >= spans.covered_end[span_indices]) & (
            repeat < spans.requested_end[span_indices]
        )
        kept_rows = is_kept.cumsum() - 1
        faults_by_row: dict[int, list[Fault]] = {}
        for index in (index for index, text in enumerate(fault_texts) if text):
            for fault in parse_faults(fault_texts[index]):
                if is_kept[row := offsets[index] + fault.repeat]:
                    faults_by_row.setdefault(int(kept_rows[row]), []).append(fault)
        moves = None
        if with_moves:
            flat_moves = np.frombuffer(b"".join(map(zlib.decompress, move_blobs)), np.uint8)
            moves = flat_moves.reshape(-1, 2, self._rounds)[is_kept]
        records = np.frombuffer(b"".join(record_blobs), RECORD_TYPE).reshape(-1, RECORD_COLUMNS)
        return MatchColumns(
            pairing=spans.pairing[span_indices[is_kept]],
            repeat=repeat[is_kept],
            records=records[is_kept],
            faults=faults_by_row,
            moves=moves,
            seconds=np.array(seconds).T[span_indices[is_kept]],
        )


def _swap_sides(matches: MatchColumns, rows: Ints) -> None:
    for array in (matches.records[:, WINS_A : WINS_B + 1], matches.moves, matches.seconds):
        if array is not None:
            array[rows] = array[rows, ::-1]
    matches.records[rows, FORFEITS] = SWAPPED_FORFEITS[matches.records[rows, FORFEITS]]
