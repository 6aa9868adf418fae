"""The table of matches."""

import pickle
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rpsarena.analysis.accumulator import RESULT_LABELS, classify_results
from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.core.records import FORFEITS, MatchColumns

FAULT_SEPARATOR = "; "


class MatchRow(NamedTuple):
    """A row of matches.csv, from `bot_a`'s side."""

    bot_a: str
    bot_b: str
    repeat: int  # 1-based
    wins_a: int
    wins_b: int
    draws: int
    score: int
    result: str  # one of RESULT_LABELS
    fault: str  # empty unless a bot forfeited


def build_match_rows(graph: PairingGraph, batches: Iterable[MatchColumns]) -> Iterator[MatchRow]:
    for matches in batches:
        pairs = graph.pairs[matches.pairing]
        results = classify_results(matches, graph.rules.tie_band).tolist()
        faults = (matches.faults.get(row, ()) for row in range(len(pairs)))
        yield from map(
            MatchRow,
            *([graph.names[bot] for bot in bots] for bots in pairs.T.tolist()),
            (matches.repeat + 1).tolist(),
            *matches.records[:, :FORFEITS].T.tolist(),
            matches.scores.tolist(),
            (RESULT_LABELS[result] for result in results),
            (FAULT_SEPARATOR.join(map(str, match_faults)) for match_faults in faults),
            strict=True,
        )


class CompressedMatches:
    """The matches of a run that has no directory, kept in memory."""

    def __init__(self) -> None:
        self._blobs: list[bytes] = []

    def add_matches(self, matches: MatchColumns) -> None:
        pickled_matches = pickle.dumps(matches._replace(moves=None, seconds=None))
        self._blobs.append(zlib.compress(pickled_matches, level=1))

    def __iter__(self) -> Iterator[MatchColumns]:
        return (pickle.loads(zlib.decompress(blob)) for blob in self._blobs)
