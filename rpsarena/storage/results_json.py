"""results.json: a run's metadata and summary tables."""

import json
from itertools import islice
from pathlib import Path
from typing import Any

from rpsarena.analysis.results import Results
from rpsarena.core.outputs import write_text_output

FORMAT_VERSION = 1
MAX_PAIRS_IN_JSON = 10_000


def build_results_document(results: Results) -> dict[str, Any]:
    document: dict[str, Any] = {
        **results.metadata,
        "standings": [row._asdict() for row in results.standings],
        "pairs": [row._asdict() for row in islice(results.pairings(), MAX_PAIRS_IN_JSON)],
        "pairs_total": len(results.accumulator.graph.pairs),
        "cycles": [cycle._asdict() for cycle in results.cycles],
        "faults": [
            {"bot": bot, "matches": count.matches, "first": str(count.first)}
            for bot, count in results.faults.items()
        ],
    }
    if results.faults:
        rows = results.standings_without_forfeits
        document["standings_without_forfeits"] = [row._asdict() for row in rows]
    return document


def write_json(path: Path, document: object) -> None:
    write_text_output(path, json.dumps(document, indent=1, default=repr) + "\n")
