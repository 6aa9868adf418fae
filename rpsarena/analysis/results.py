"""The results of a run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from rpsarena.analysis.accumulator import FaultCount, ResultAccumulator
from rpsarena.analysis.cross_table import CrossTable, Cycle, find_cycles
from rpsarena.analysis.match_rows import MatchRow, build_match_rows
from rpsarena.analysis.metadata import RunMetadata
from rpsarena.analysis.pairings import Pairing, build_pairings
from rpsarena.analysis.paper import Reproduction
from rpsarena.analysis.standings import Standing, compute_standings
from rpsarena.analysis.swept_rows import extend_row
from rpsarena.config.tournament_file import PublishedResults
from rpsarena.core.html_tables import RowList, render_html_table
from rpsarena.core.records import MatchColumns

MAX_CYCLES = 5


@dataclass(frozen=True)
class Results:
    metadata: RunMetadata
    accumulator: ResultAccumulator
    match_batches: Iterable[MatchColumns]  # it can be iterated repeatedly
    published: PublishedResults | None = None
    folder: Path | None = None
    played_count: int = 0  # matches; the others were reused from the journal

    def __repr__(self) -> str:
        counts = f"{len(self.accumulator.graph.names)} bots, {self.matches} matches"
        return f"<{type(self).__name__}: {counts}, seed={self.seed}>"

    @property
    def seed(self) -> int:
        return self.metadata["seed"]

    @property
    def matches(self) -> int:
        return int(self.accumulator.totals.match_counts.sum())

    @property
    def faults(self) -> dict[str, FaultCount]:
        return self.accumulator.faults

    @property
    def left_out(self) -> list[str]:
        """The load error of each bot of a directory or glob that was left out."""
        return list(self.metadata["left_out"])

    @property
    def has_every_pairing(self) -> bool:
        return True

    @cached_property
    def standings(self) -> list[Standing]:
        """The rows in the order of the open ranking."""
        return self._add_swept_columns(
            compute_standings(self.accumulator.graph, self.accumulator.totals)
        )

    @cached_property
    def standings_without_forfeits(self) -> list[Standing]:
        if not self.has_every_pairing:
            return []
        return self._add_swept_columns(compute_standings(*self.accumulator.exclude_forfeits()))

    def _add_swept_columns(self, rows: list[Any]) -> list[Any]:
        """Return `rows` with a field for each parameter that a sweep has set."""
        bots = {bot["name"]: bot for bot in self.metadata["bots"]}
        swept_params = [bots[row.bot].get("swept", {}) for row in rows]
        keys = list(dict.fromkeys(key for params in swept_params for key in params))
        if not keys:
            return RowList(rows)
        names = tuple(f"param_{key}" if key in rows[0]._fields else key for key in keys)
        return RowList(
            extend_row(type(row), names, (*row, *map((bots[row.bot]["params"] | swept).get, keys)))
            for row, swept in zip(rows, swept_params, strict=True)
        )

    def _repr_html_(self) -> str:
        rows = self.standings
        swept = " ".join(rows[0]._fields[len(Standing._fields) :])
        return render_html_table(
            rows,
            f"open_rank bot {swept} mean_score mean_score_low mean_score_high win_rate forfeits",
        )

    def iter_matches(self) -> Iterator[MatchRow]:
        """Yield the rows of matches.csv, even if the run has no directory."""
        return build_match_rows(self.accumulator.graph, self.match_batches)

    def pairings(self) -> Iterator[Pairing]:
        return build_pairings(self.accumulator.graph, self.accumulator.totals)

    @cached_property
    def cross_table(self) -> CrossTable:
        return CrossTable.from_totals(self.accumulator.graph, self.accumulator.totals)

    @cached_property
    def cycles(self) -> list[Cycle]:
        graph = self.accumulator.graph
        is_complete = graph.is_round_robin and self.has_every_pairing
        return find_cycles(graph, self.accumulator.totals, MAX_CYCLES) if is_complete else []

    @cached_property
    def paper(self) -> Reproduction | None:
        """The comparison with the published results, if the config has any."""
        return Reproduction(self.accumulator, self.published) if self.published else None
