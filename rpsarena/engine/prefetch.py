"""Matches that are played before they are requested.

A lockstep batch of light bots costs nearly the same with few slots as with many. So a ranking,
which requests a few matches at a time, is faster if a batch includes those that it may need next.
"""

from collections.abc import Iterator

from rpsarena.core.arrays import Ints
from rpsarena.core.records import Series, SeriesResult


class PrefetchCache:
    """A cached match is written to the journal only when requested, so it affects no result."""

    def __init__(self) -> None:
        self._results: dict[Series, SeriesResult | None] = {}  # None until it is played

    def reserve_matches(self, candidates: Ints, requested: Ints) -> list[Series]:
        """Return the matches of `candidates` that are neither cached nor in `requested`."""
        requested_matches = set(_split_series(requested))
        matches = [
            match
            for match in _split_series(candidates)
            if match not in requested_matches and not self._results.get(match)
        ]
        self._results |= dict.fromkeys(matches)
        return matches

    def store_if_reserved(self, result: SeriesResult) -> bool:
        """Cache `result` if its match is reserved, and return whether it is."""
        if is_reserved := result.series in self._results:
            self._results[result.series] = result
        return is_reserved

    def take_results(self, requested: Ints) -> list[SeriesResult]:
        matches = _split_series(requested) if self._results else ()
        return [result for match in matches if (result := self._results.pop(match, None))]


def _split_series(rows: Ints) -> Iterator[Series]:
    for a, b, first_repeat, match_count in rows.tolist():
        yield from (Series(a, b, first_repeat + offset, 1) for offset in range(match_count))
