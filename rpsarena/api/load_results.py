"""Load the results of a stored run."""

from pathlib import Path
from typing import cast

import numpy as np

from rpsarena.analysis.accumulator import ResultAccumulator
from rpsarena.analysis.metadata import RunMetadata
from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.analysis.ranking.results import Ranking, RankingRow
from rpsarena.analysis.results import Results
from rpsarena.config.tournament_file import PublishedResults
from rpsarena.core.arrays import Floats
from rpsarena.core.files import PathLike
from rpsarena.core.game import Rules
from rpsarena.core.paths import expand_home
from rpsarena.storage.matches_file import MatchesFile
from rpsarena.storage.pairs_file import read_pairs
from rpsarena.storage.read_errors import translate_read_errors
from rpsarena.storage.stored_run import parse_rows, read_metadata


def load_results(directory: PathLike) -> Results:
    """Return the results of the finished run in `directory`; for a run of `rank`, a `Ranking`.

    This reads only the result files. It runs no bot, and writes nothing.
    """
    path, document = read_metadata(expand_home(directory))
    metadata_keys = RunMetadata.__annotations__
    metadata = cast(
        RunMetadata, {key: value for key, value in document.items() if key in metadata_keys}
    )
    graph, match_counts = _read_pairings(path, metadata)
    matches_file = MatchesFile(path, graph)
    accumulator = ResultAccumulator(graph)
    with translate_read_errors(path / "matches.csv"):
        for matches in matches_file:
            accumulator.add_matches(matches)
        if not np.array_equal(accumulator.totals.match_counts, match_counts):
            raise ValueError("the match counts differ from those of pairs.csv")
    with translate_read_errors(path / "results.json"):
        published_data = metadata.get("published")
        published = PublishedResults.model_validate(published_data) if published_data else None
        results = Results(metadata, accumulator, matches_file, published, path)
        if "ranking" in metadata:
            return Ranking(**vars(results), rows=parse_rows(RankingRow, document["standings"]))
    return results


def _read_pairings(directory: Path, metadata: RunMetadata) -> tuple[PairingGraph, Floats]:
    """Return the run's graph, and each pairing's match count."""
    config = metadata["config"]
    with translate_read_errors(directory / "results.json"):
        names = [bot["name"] for bot in metadata["bots"]]
        pool = tuple(map(names.index, config["against"])) if config["against"] else None
    with translate_read_errors(directory / "pairs.csv") as path:
        pairs, (match_counts,) = read_pairs(path, names, ["matches"])
    rules = Rules(config["rounds"], config["tie_band"])
    return PairingGraph(names, len(config["bots"]), pairs, rules, pool), match_counts
