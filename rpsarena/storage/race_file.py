"""race.json: each bot's depth in a finished ranking, so that a new bot changes no other depth."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rpsarena.storage.results_json import write_json

RACE_FILE_NAME = "race.json"


class StoredRace(NamedTuple):
    question: object  # the top and the pool, which a race must share to continue this one
    budget: int
    depths: dict[str, int]  # keyed by each bot's name and digest


def write_race(directory: Path, race: StoredRace) -> None:
    write_json(directory / RACE_FILE_NAME, race._asdict())


def read_race(directory: Path | None, question: object) -> StoredRace:
    """Return the stored race for `question`, or an empty one: the journal still has the matches."""
    if directory:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            document = json.loads((directory / RACE_FILE_NAME).read_bytes())
            if document["question"] == question:
                budget = int(document["budget"])
                depths = {bot: min(int(depth), budget) for bot, depth in document["depths"].items()}
                return StoredRace(question, budget, depths)
    return StoredRace(question, 0, {})
