"""Reading a finished run back from its result files."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from pydantic import TypeAdapter

from rpsarena.analysis.comparison import OpponentGap, ScoreDifference, Verdict
from rpsarena.analysis.cross_table import CrossTable, Cycle
from rpsarena.analysis.knockout import KnockoutPairing
from rpsarena.analysis.metadata import ResultsDocument
from rpsarena.analysis.ranking.results import RankingRow
from rpsarena.analysis.roshambo import Estimate
from rpsarena.analysis.standings import Standing
from rpsarena.core.errors import InputError, suggest_correction
from rpsarena.storage.csv_files import escape_formula
from rpsarena.storage.evolution_files import read_evolution
from rpsarena.storage.pairs_file import read_pairs
from rpsarena.storage.read_errors import translate_read_errors
from rpsarena.storage.results_json import FORMAT_VERSION

if TYPE_CHECKING:
    from rpsarena.analysis.evolution.results import Evolution


@dataclass(frozen=True)
class StoredRun:
    metadata: ResultsDocument
    standings: list[Standing | RankingRow]
    standings_without_forfeits: list[Standing]
    cycles: list[Cycle]
    cross_table: CrossTable
    histograms: dict[str, dict[float, int]]
    ms_per_match: dict[str, float]
    difference: ScoreDifference | None  # the result of `compare`
    benchmark: list[Estimate]  # the result of `benchmark`
    bracket: list[KnockoutPairing]
    evolution: Evolution | None  # the result of `evolve`


def read_metadata(directory: Path) -> tuple[Path, ResultsDocument]:
    """Return a finished run's directory and parsed results.json. `directory` may be that file."""
    if directory.name == "results.json":
        directory = directory.parent
    if not directory.exists():
        hint = suggest_correction(str(directory), map(str, directory.parent.glob("*")))
        raise InputError(f"{directory}: no such directory.{hint}")
    if not (directory / "results.json").is_file():
        raise InputError(f"{directory}: not a finished run: it contains no results.json.")
    with translate_read_errors(directory / "results.json") as path:
        metadata = json.loads(path.read_bytes())
        if metadata["format_version"] > FORMAT_VERSION:
            raise InputError(f"{directory}: a newer rpsarena wrote this run. Please upgrade.")
        return directory, TypeAdapter(ResultsDocument).validate_python(metadata)


def read_run(directory: Path) -> StoredRun:
    directory, metadata = read_metadata(directory)
    with translate_read_errors(directory / "results.json"):
        command = metadata["command"]
        names_by_cell = {escape_formula(bot["name"]): bot["name"] for bot in metadata["bots"]}
        row_class = RankingRow if command == "rank" else Standing
        standings = parse_rows(row_class, metadata["standings"])
        forfeit_free = parse_rows(Standing, metadata.get("standings_without_forfeits", []))
        cycles = [Cycle(**cycle) for cycle in metadata["cycles"]]
    histograms: dict[str, dict[float, int]] = {name: {} for name in names_by_cell.values()}
    with translate_read_errors(directory / "histograms.csv") as path:
        for row in _read_rows(path):
            histograms[names_by_cell[row["bot"]]][float(row["score"])] = int(row["matches"])
        if not all(histograms[row.bot] for row in standings):
            raise ValueError("a ranked bot has no histogram rows")
    with translate_read_errors(directory / "timings.csv") as path:
        rows = _read_rows(path) if path.exists() else ()
        timings = {names_by_cell[row["bot"]]: float(row["ms_per_match"]) for row in rows}
    with translate_read_errors(directory / "pairs.csv") as path:
        cross_table = _read_cross_table(path, list(names_by_cell.values()))
    with translate_read_errors(directory / "benchmark.csv") as path:
        rows = _read_rows(path) if command == "benchmark" else ()
        estimates = [Estimate(row.pop("figure"), **_parse_floats(row)) for row in rows]
    with translate_read_errors(directory / "bracket.csv") as path:
        rows = _read_rows(path) if command == "contest" and path.exists() else ()
        bracket = [_parse_bracket_row(row, names_by_cell) for row in rows]
    return StoredRun(
        metadata=metadata,
        standings=standings,
        standings_without_forfeits=forfeit_free,
        cycles=cycles,
        cross_table=cross_table,
        histograms=histograms,
        ms_per_match=timings,
        difference=_read_difference(directory, names_by_cell) if command == "compare" else None,
        benchmark=estimates,
        bracket=bracket,
        evolution=read_evolution(directory, names_by_cell),
    )


def parse_rows(row_class: Any, rows: list[dict[str, Any]]) -> list[Any]:
    """Convert rows of results.json to the named tuple `row_class`, without their swept columns."""
    return [row_class(**{key: row[key] for key in row_class._fields if key in row}) for row in rows]


def _read_difference(directory: Path, names_by_cell: dict[str, str]) -> ScoreDifference:
    with translate_read_errors(directory / "gaps.csv") as path:
        rows = _read_rows(path) if path.exists() else ()
        gaps = [
            OpponentGap(names_by_cell[row.pop("opponent")], **_parse_floats(row)) for row in rows
        ]
    with translate_read_errors(directory / "verdict.csv") as path:
        (row,) = _read_rows(path)
        verdict = cast(Verdict, row.pop("verdict"))
        match_count = int(row.pop("matches"))
        return ScoreDifference(verdict, matches=match_count, gaps=gaps, **_parse_floats(row))


def _parse_bracket_row(row: dict[str, str], names_by_cell: dict[str, str]) -> KnockoutPairing:
    fields: dict[str, Any] = {key: names_by_cell[row[key]] for key in ("bot_a", "bot_b", "winner")}
    fields |= {key: int(row[key]) for key in ("score", "seed_a", "seed_b", "slot")}
    return KnockoutPairing(stage=row["stage"], **fields)


def _parse_floats(row: dict[str, str]) -> dict[str, float]:
    return {column: float(cell) for column, cell in row.items()}


def _read_cross_table(path: Path, names: list[str]) -> CrossTable:
    pairs, (mean, low, high) = read_pairs(
        path, names, ["mean_score", "mean_score_low", "mean_score_high"]
    )
    a, b = pairs.T
    means, margins = np.full((2, len(names), len(names)), np.nan)
    means[a, b] = mean
    means[b, a] = -mean
    margins[a, b] = margins[b, a] = np.maximum(high - mean, mean - low)
    return CrossTable(names, means, margins)


def _read_rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        yield from csv.DictReader(file)
