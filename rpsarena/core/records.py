"""Requests for matches, and their results. Repeats are 0-based here."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.arrays import Bytes, Floats, Ints

Counts = NDArray[np.int32]

# The columns of a match's record. FORFEITS is a bit mask: 1 for bot A, 2 for bot B.
WINS_A, WINS_B, DRAWS, FORFEITS = range(4)
RECORD_COLUMNS = 4
RECORD_TYPE = np.dtype("<i4")


class Series(NamedTuple):
    """Consecutive repeats of one pairing, where `a` and `b` are entrant indices."""

    a: int
    b: int
    first_repeat: int
    match_count: int


class Fault(NamedTuple):
    repeat: int
    bot: str
    round: int  # 1-based
    cause: str

    def __str__(self) -> str:
        return f"{self.bot}: round {self.round}: {self.cause}"


class SeriesResult(NamedTuple):
    series: Series
    records: bytes
    moves: bytes | None  # [match, side, round]; undefined for rounds that were not played
    faults: list[Fault]
    seconds: tuple[float, float]  # each bot's total over the series


class MatchColumns(NamedTuple):
    """Played matches of many pairings, as columns, in the order of the result files."""

    pairing: Ints
    repeat: Ints
    records: Counts  # [match, column]
    faults: dict[int, list[Fault]]  # by row
    moves: Bytes | None = None  # [match, side, round]
    seconds: Floats | None = None  # [match, side]

    @property
    def scores(self) -> Ints:
        return self.records[:, WINS_A].astype(np.int64) - self.records[:, WINS_B]

    def get_played_moves(self, row: int) -> Bytes:
        """Return the moves of match `row` as [side, round], up to its first fault."""
        assert self.moves is not None
        end = self.faults[row][0].round - 1 if row in self.faults else None
        return self.moves[row, :, :end]
