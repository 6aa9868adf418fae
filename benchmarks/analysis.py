"""The analysis of a round robin of thousands of bots, with simulated scores."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import rpsarena
from benchmarks.commands import benchmark_command
from benchmarks.harness import Peers, print_result, time_function
from rpsarena.analysis.accumulator import ResultAccumulator
from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.analysis.pairings import ROW_BATCH_SIZE
from rpsarena.core.game import Rules
from rpsarena.core.records import MatchColumns
from rpsarena.storage import result_files


def simulate_matches(graph: PairingGraph) -> Iterator[MatchColumns]:
    """Yield one match a pairing. A score has a transitive term, a cyclic term and noise."""
    rng = np.random.default_rng(1)
    skills, x, y = rng.normal(0, [[100], [8], [8]], (3, len(graph.names)))
    for start in range(0, len(graph.pairs), ROW_BATCH_SIZE):
        a, b = graph.pairs[start : start + ROW_BATCH_SIZE].T
        means = skills[a] - skills[b] + x[a] * y[b] - y[a] * x[b]
        scores = rng.normal(means, 30).clip(-600, 600).astype(int)
        wins = rng.integers(150, 200, len(a)) + np.maximum([scores, -scores], 0)
        zeros = np.zeros_like(scores)
        records = np.column_stack([*wins, graph.rules.rounds - wins.sum(axis=0), zeros])
        yield MatchColumns(start + np.arange(len(a)), zeros, records, {})


def write_run(directory: Path, bot_count: int) -> None:
    """Do what a tournament does after its last match."""
    metadata = rpsarena.run_tournament(["rock", "copy"]).metadata
    names = metadata["config"]["bots"] = [f"entry-{index}" for index in range(bot_count)]
    metadata["bots"] = [metadata["bots"][0] | {"name": name} for name in names]
    pairs = np.column_stack(np.triu_indices(bot_count, 1))
    graph = PairingGraph(names, bot_count, pairs, Rules(1000, 50))
    accumulator = ResultAccumulator(graph)
    for matches in result_files.write_and_yield_matches(directory, graph, simulate_matches(graph)):
        accumulator.add_matches(matches)
    result_files.write_summaries(directory, rpsarena.Results(metadata, accumulator, []), {})


def run_benchmarks(_: Peers) -> None:
    for bot_count in 500, 2000, 5000:
        with tempfile.TemporaryDirectory() as directory:
            seconds = time_function(partial(write_run, Path(directory), bot_count), 1)
            print_result(f"standings and result files, {bot_count:,} bots", seconds)
            api_call = partial(rpsarena.write_report, directory)
            benchmark_command("  report", ["report", directory], api_call, repeat_count=1)
            seconds = time_function(partial(rpsarena.load_results, directory), 1)
            print_result("  load_results", seconds)
