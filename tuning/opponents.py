"""The split of RPSContest entries and recorded people into training and held-out sets."""

import hashlib
from pathlib import Path

from rpsarena.core.errors import InputError
from rpsarena.human.recorded.games import Person, read_people


def is_held_out(name: str) -> bool:
    return hashlib.sha256(name.encode()).digest()[0] % 2 == 1


def list_entries(directory: Path, held_out: bool) -> list[Path]:
    paths = [path for path in directory.glob("?*.py") if is_held_out(path.name) == held_out]
    if not paths:
        subset = "held-out" if held_out else "training"
        raise InputError(f"{directory}: no .py file of the {subset} set found.")
    return sorted(paths)


def load_training_people(path: Path) -> list[Person]:
    people = [person for person in read_people(path) if not is_held_out(person.name)]
    if not people:
        raise InputError(f"{path}: no person of the training set found.")
    return people
