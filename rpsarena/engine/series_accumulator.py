"""Collecting the matches of one series as a worker plays them."""

from collections.abc import Sequence

from rpsarena.core.arrays import Bytes
from rpsarena.core.records import Counts, Fault, Series, SeriesResult
from rpsarena.core.rng import derive_match_seeds
from rpsarena.loading.entrant import Entrant


class SeriesAccumulator:
    def __init__(self, series: Series, bots: tuple[Entrant, Entrant], run_seed: int) -> None:
        self.bots = bots
        self.digests = bots[0].digest, bots[1].digest
        self.has_subprocess = bots[0].spec.is_subprocess or bots[1].spec.is_subprocess
        self.next_repeat = series.first_repeat
        self.remaining_count = series.match_count
        self.faults: list[Fault] = []
        self._series = series
        self._run_seed = run_seed
        self._seconds = 0.0, 0.0
        self._records: list[bytes] = []
        self._moves: list[bytes] = []

    def derive_next_seeds(self, match_count: int) -> list[tuple[int, int]]:
        """Return the seeds of the next matches, by side."""
        repeats = range(self.next_repeat, self.next_repeat + match_count)
        name_a, name_b = (bot.name for bot in self.bots)
        seeds_a = derive_match_seeds(self._run_seed, name_a, name_b, repeats)
        seeds_b = derive_match_seeds(self._run_seed, name_b, name_a, repeats)
        return list(zip(seeds_a, seeds_b, strict=True))

    def add_matches(self, records: Counts, moves: Bytes, seconds: Sequence[float]) -> None:
        """`seconds` is by side, summed over these matches."""
        self._records.append(records.tobytes())
        self._moves.append(moves.tobytes())
        self._seconds = self._seconds[0] + seconds[0], self._seconds[1] + seconds[1]
        self.next_repeat += len(records)
        self.remaining_count -= len(records)

    def create_result(self, with_moves: bool) -> SeriesResult:
        match_count = self._series.match_count - self.remaining_count
        return SeriesResult(
            series=self._series._replace(match_count=match_count),
            records=b"".join(self._records),
            moves=b"".join(self._moves) if with_moves else None,
            faults=self.faults,
            seconds=self._seconds,
        )
