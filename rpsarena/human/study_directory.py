"""The rules of a study's directory, which `study` and `play --study` may share."""

import csv
import hashlib
import json
from collections.abc import Container, Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from rpsarena.core.errors import InputError
from rpsarena.core.files import create_directory, get_cache_directory
from rpsarena.human.recorded.cells import make_key, parse_condition
from rpsarena.human.recorded.files import STUDY_SESSION_DIRECTORY
from rpsarena.storage.csv_files import escape_formula
from rpsarena.storage.run_directory import lock_directory

DESIGN_FILE_NAME = "design"
CONDITION_KEY_PREFIX = "conditions."  # in the design

type StudyGames = dict[Path, dict[str, str]]  # the first row of each game, the latest game first


def hash_participant(participant: str) -> str:
    """Return the name of the id's record. All spellings of an id have the same one."""
    return hashlib.sha256(make_key(participant).encode(errors="replace")).hexdigest()[:32]


def has_session_record(participant: str, directory: Path) -> bool:
    """Return whether the server has registered `participant`, who may since have withdrawn."""
    return (directory / STUDY_SESSION_DIRECTORY / f"{hash_participant(participant)}.json").exists()


def lock_participant(participant: str, directory: Path) -> AbstractContextManager[None]:
    """Exclude other processes from starting this id's game. The lock file is in the cache."""
    key = hashlib.sha256(ascii((directory.resolve(), make_key(participant))).encode()).hexdigest()
    create_directory(lock_path := get_cache_directory() / f"participant-{key[:32]}")
    return lock_directory(lock_path, f"{participant} is playing in another terminal.")


def read_design(directory: Path) -> dict[str, Any]:
    """Return the settings with which the server last ran in `directory`, if it has."""
    path = directory / STUDY_SESSION_DIRECTORY / DESIGN_FILE_NAME
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except OSError, ValueError, TypeError:
        raise InputError(f"{path}: the study's design is unreadable or corrupt.") from None


def read_study_games(directory: Path, ignored_names: Container[str] = ()) -> StudyGames:
    """Return the games that have a condition, except the files in `ignored_names`."""
    games = {}
    for path in directory.glob("game-*.csv"):
        if path.name not in ignored_names:
            with (
                suppress(OSError, csv.Error),
                path.open(encoding="utf-8-sig", errors="replace", newline="") as file,
            ):
                if "condition" in (row := next(csv.DictReader(file, restval=""), {})):
                    games[path] = row
    return dict(sorted(games.items(), reverse=True))


def find_study_game(participant: str, games: StudyGames) -> Path | None:
    key = make_key(escape_formula(participant))
    paths = (path for path, row in games.items() if make_key(row.get("player", "")) == key)
    return next(paths, None)


def list_stored_conditions(directory: Path, games: StudyGames) -> set[str]:
    """Return the conditions of `games` and of the server's design."""
    keys = (key for key in read_design(directory) if key.startswith(CONDITION_KEY_PREFIX))
    names = {key.removeprefix(CONDITION_KEY_PREFIX) for key in keys}
    return names | {row["condition"] for row in games.values()}


def validate_condition_name(name: str, other_names: Iterable[str]) -> None:
    """Raise InputError if `people` would read `name` as missing, or as another spelling."""
    if not (key := make_key(parse_condition(name))):
        raise InputError(f"`people` would read '{name}' as a missing value. Rename the condition.")
    spellings = {other for other in other_names if make_key(other) == key}
    if spellings and spellings.isdisjoint([name, escape_formula(name)]):
        raise InputError(
            f"`people` would read '{name}' as the condition '{min(spellings)}'. Use the "
            "same spelling or a distinct name."
        )
