"""evolution.csv, and the settings that it was computed with."""

import csv
import json
from pathlib import Path
from typing import TYPE_CHECKING

from rpsarena.storage.csv_files import write_csv
from rpsarena.storage.read_errors import translate_read_errors
from rpsarena.storage.results_json import write_json

if TYPE_CHECKING:
    from rpsarena.analysis.evolution.results import Evolution


def write_evolution(directory: Path, evolution: Evolution) -> None:
    settings = {
        "population_size": evolution.population_size,
        "selection_intensity": evolution.selection_intensity,
    }
    write_json(directory / "evolution.json", settings)
    write_csv(directory / "evolution.csv", evolution.rows[0]._fields, evolution.rows)


def read_evolution(directory: Path, names_by_cell: dict[str, str]) -> Evolution | None:
    if not ((directory / "evolution.csv").exists() and (directory / "evolution.json").exists()):
        return None
    from rpsarena.analysis.evolution.results import Evolution, EvolutionRow

    with (
        translate_read_errors(directory / "evolution.csv") as path,
        path.open(encoding="utf-8-sig", newline="") as file,
    ):
        rows = [
            EvolutionRow(
                names_by_cell[row.pop("bot")], **{key: float(cell) for key, cell in row.items()}
            )
            for row in csv.DictReader(file)
        ]
    with translate_read_errors(directory / "evolution.json") as path:
        return Evolution(rows, **json.loads(path.read_bytes()))
