"""The result files in a run directory. docs/results.md describes them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rpsarena.analysis.accumulator import RESULT_LABELS, ResultAccumulator, classify_results
from rpsarena.analysis.match_rows import FAULT_SEPARATOR, MatchRow
from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.analysis.pairings import Pairing, build_pairing_columns
from rpsarena.analysis.results import Results
from rpsarena.analysis.standings import Standing
from rpsarena.core.arrays import create_ints
from rpsarena.core.files import TEMPORARY_NAME, translate_write_errors
from rpsarena.core.game import MOVE_LETTERS
from rpsarena.core.open_files import wait_until_closed
from rpsarena.core.outputs import is_output, remove_output
from rpsarena.core.records import FORFEITS, MatchColumns
from rpsarena.storage.csv_files import (
    CategoricalColumn,
    escape_formula,
    open_column_writer,
    quote_categories,
    write_csv,
)
from rpsarena.storage.results_json import build_results_document, write_json

Tables = Mapping[str, Sequence[Any]]  # by file name: rows that are named tuples or dicts

MATCH_KEY = ("bot_a", "bot_b", "repeat")
MOVE_TRANSLATION = bytes.maketrans(bytes(range(3)), MOVE_LETTERS.encode())
REPORT_NAME = "report.html"
REQUIRED_FILES = (
    *("results.json", "matches.csv", "pairs.csv", "standings.csv"),
    *("timings.csv", "histograms.csv"),
)
# Not every run writes these, so stale ones could contradict the new results.
OPTIONAL_FILES = (
    *("table2.csv", "table3.csv", "figures.csv", "claims.csv", "standings_without_forfeits.csv"),
    *("benchmark.csv", "opponents.csv", "verdict.csv", "gaps.csv", "trials.csv"),
    *("entrants.csv", "submissions.csv", "bracket.csv", "grades.csv", "feedback.zip"),
    *("knockout.html", "knockout-anonymous.html"),
)


def remove_derived_files(directory: Path, save_moves: bool) -> None:
    """Remove stale result files, which can be regenerated from the journal."""
    # If a spreadsheet holds one file open, the previous results must stay complete.
    for name in *REQUIRED_FILES, *OPTIONAL_FILES, "moves.csv":
        if name in REQUIRED_FILES or is_output(directory / name):
            wait_until_closed(directory / name)
    # results.json is removed first and written last, so it marks a consistent directory.
    remove_output(directory / "results.json")
    for path in filter(is_output, (directory / name for name in OPTIONAL_FILES)):
        remove_output(path)
    if not save_moves and is_output(directory / "moves.csv"):
        remove_output(directory / "moves.csv", keep_backup=True)
    with translate_write_errors(directory):
        for path in directory.iterdir():
            if TEMPORARY_NAME.fullmatch(path.name):  # left by a killed run
                path.unlink()


def write_and_yield_matches(
    directory: Path, graph: PairingGraph, batches: Iterable[MatchColumns]
) -> Iterator[MatchColumns]:
    """Write each of `batches` to matches.csv, then yield it."""
    names = quote_categories(graph.names)
    result_labels = quote_categories(RESULT_LABELS)
    with open_column_writer(directory / "matches.csv", MatchRow._fields) as write_columns:
        for matches in batches:
            fault_texts = [
                FAULT_SEPARATOR.join(map(str, faults)) for faults in matches.faults.values()
            ]
            fault_indices = create_ints(len(matches.repeat))
            fault_indices[list(matches.faults)] = 1 + np.arange(len(fault_texts))
            write_columns(
                *(CategoricalColumn(names, bots) for bots in graph.pairs[matches.pairing].T),
                matches.repeat + 1,
                *matches.records[:, :FORFEITS].T,
                matches.scores,
                CategoricalColumn(result_labels, classify_results(matches, graph.rules.tie_band)),
                CategoricalColumn(quote_categories(["", *fault_texts]), fault_indices),
            )
            yield matches


def write_moves(directory: Path, graph: PairingGraph, batches: Iterable[MatchColumns]) -> None:
    rows = (
        (
            *(graph.names[bot] for bot in graph.pairs[matches.pairing[row]]),
            repeat + 1,
            *map(_format_moves, matches.get_played_moves(row)),
        )
        for matches in batches
        for row, repeat in enumerate(matches.repeat.tolist())
    )
    write_csv(directory / "moves.csv", (*MATCH_KEY, "moves_a", "moves_b"), rows)


def _format_moves(moves: Any) -> str:
    return bytes(moves).translate(MOVE_TRANSLATION).decode()


def _write_pairs(directory: Path, accumulator: ResultAccumulator) -> None:
    names = quote_categories(accumulator.graph.names)
    with open_column_writer(directory / "pairs.csv", Pairing._fields) as write_columns:
        for a, b, *statistics in build_pairing_columns(accumulator.graph, accumulator.totals):
            write_columns(CategoricalColumn(names, a), CategoricalColumn(names, b), *statistics)


def write_summaries(directory: Path, results: Results, extra_tables: Tables) -> None:
    accumulator = results.accumulator
    _write_pairs(directory, accumulator)
    rankings = {"standings.csv": results.standings}
    if results.faults and results.has_every_pairing:
        rankings["standings_without_forfeits.csv"] = results.standings_without_forfeits
    for file_name, ranking in rankings.items():
        header = [*map(escape_formula, ranking[0]._fields if ranking else Standing._fields)]
        write_csv(directory / file_name, header, ranking)
    names = accumulator.graph.names
    histograms = accumulator.histograms
    match_counts = histograms.sum(axis=1)
    milliseconds = (1000 * accumulator.seconds / np.maximum(match_counts, 1)).round(4).tolist()
    timings = [(names[bot], milliseconds[bot]) for bot in np.flatnonzero(match_counts)]
    write_csv(directory / "timings.csv", ("bot", "ms_per_match"), timings)
    scores = accumulator.bin_centres.tolist()
    bins = (
        (names[bot], scores[index], histograms[bot, index])
        for bot, index in np.argwhere(histograms)
    )
    write_csv(directory / "histograms.csv", ("bot", "score", "matches"), bins)
    if results.paper:
        extra_tables = {
            "table2.csv": results.paper.build_table2(),
            "table3.csv": results.paper.build_table3(),
            **extra_tables,
        }
    for file_name, table in extra_tables.items():
        if table:
            rows = [row if isinstance(row, dict) else row._asdict() for row in table]
            write_csv(
                directory / file_name, [*map(escape_formula, rows[0])], map(dict.values, rows)
            )
    write_json(directory / "results.json", build_results_document(results))
