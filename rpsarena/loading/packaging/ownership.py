"""Identifies the files in a bot's directory that a path literal in its source must not expose.

The result does not depend on the list of entrants, so a bot gets the same files in every run.
"""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from rpsarena.config.document import YAML_SUFFIXES, load_yaml
from rpsarena.config.tournament_file import BOT_SOURCE_KEYS
from rpsarena.core import limits
from rpsarena.core.errors import InputError
from rpsarena.core.files import JOURNAL_NAME
from rpsarena.core.model import normalize_key
from rpsarena.core.paths import expand_glob
from rpsarena.core.spreadsheets import open_sheets
from rpsarena.loading.formats.detection import guess_file_format, is_python_file

SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
PERSONAL_COLUMN = re.compile(r"student|e-?mail|surname|(full|first|last).?name|grade\b", re.I)


def is_run_output(file: Path) -> bool:
    """Detect a run's output, whose seed would let a bot predict its opponents' moves."""
    return os.path.exists(Path(os.path.realpath(file)).with_name(JOURNAL_NAME))


def is_roster(file: Path) -> bool:
    """Return whether `file` is a table of people, such as a gradebook."""

    def count_personal_columns(row: list[str]) -> int:
        return sum(bool(PERSONAL_COLUMN.match(cell.strip())) for cell in row)

    if file.suffix.lower() in SPREADSHEET_SUFFIXES:
        with (
            suppress(InputError),
            open_sheets(file, limits.MAX_ROSTER_BYTES, count_personal_columns) as sheets,
        ):
            return any(count_personal_columns(sheet.header) for sheet in sheets)
    return False


class OwnershipChecker:
    def __init__(self, bot_file: Path | None) -> None:
        """A definition that refers to `bot_file` is that bot's own, so it claims no files."""
        self._bot_file = bot_file and os.path.realpath(bot_file)
        self._claimed_paths: dict[Path, set[str]] = {}  # by the definitions' directory

    def is_foreign(self, file: Path) -> bool:
        """Return whether `file` is another entrant, belongs to one, or is a tournament file."""
        if is_python_file(file):
            with suppress(InputError):
                return guess_file_format(file).format_name is not None or self._is_claimed(file)
            return True  # a bot with a syntax error is still an entrant
        if file.suffix.lower() in YAML_SUFFIXES:
            return not _read_definition(file).keys().isdisjoint([*BOT_SOURCE_KEYS, "bots"])
        return file.suffix.lower() in (".ipynb", ".pyc") or self._is_claimed(file)

    def _is_claimed(self, file: Path) -> bool:
        """Return whether a definition in the directory of `file`, or its parent, refers to it."""
        for directory in file.absolute().parents[:2]:
            if directory not in self._claimed_paths:
                claims = map(_find_claimed_paths, directory.glob("*.y*ml"))
                foreign_claims = (paths for paths in claims if self._bot_file not in paths)
                self._claimed_paths[directory] = set().union(*foreign_claims)
            if os.path.realpath(file) in self._claimed_paths[directory]:
                return True
        return False


def _read_definition(path: Path) -> dict[str, Any]:
    with suppress(InputError):
        return {normalize_key(key): value for key, value in load_yaml(path)[0].items()}
    return {}


def _find_claimed_paths(definition_file: Path) -> set[str]:
    directory = definition_file.parent
    patterns: list[object] = [definition_file.name]
    for value in map(_read_definition(definition_file).get, ("file", "command", "files")):
        patterns += value if isinstance(value, list) else [value, *str(value).split()]
    names = (name for pattern in patterns for name in expand_glob(str(pattern), directory))
    return {os.path.realpath(directory / name) for name in names}
