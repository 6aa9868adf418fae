"""Classifies the files of a directory as bots, broken bots, and dependencies or unrelated files."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rpsarena.config.document import YAML_SUFFIXES, load_yaml
from rpsarena.config.tournament_file import BOT_SOURCE_KEYS
from rpsarena.core.errors import BotNotFoundError, InputError, suggest_correction
from rpsarena.core.model import normalize_key
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.formats.detection import guess_file_format, is_python_file
from rpsarena.loading.packaging.access import PROGRAM_SUFFIXES
from rpsarena.loading.packaging.archives import get_archive_suffix

OTHER_LANGUAGE_HINT = "Other languages need a YAML definition, such as `command: [node, bot.js]`."


@dataclass
class ScanResult:
    """Each scanned file is a key of exactly one field."""

    bots: dict[Path, list[Entrant]] = field(default_factory=dict)
    errors: dict[Path, str] = field(default_factory=dict)
    skip_reasons: dict[Path, str] = field(default_factory=dict)

    @property
    def entrants(self) -> list[Entrant]:
        return [bot for bots in self.bots.values() for bot in bots]


def scan_files(
    files: Sequence[Path], load_file: Callable[[Path], list[Entrant]], adapter: Path | None
) -> ScanResult:
    result = ScanResult()
    for path in files:
        try:
            if reason := _get_skip_reason(path, adapter):
                result.skip_reasons[path] = reason
            else:
                result.bots[path] = load_file(path)
        except BotNotFoundError:
            result.skip_reasons[path] = "it contains no bot"
        except InputError as error:
            result.errors[path] = str(error)
    files_by_real_path = {os.path.realpath(path): path for path in files}
    for bot_file, entrants in list(result.bots.items()):
        for spec in (bot.subprocess_spec for bot in entrants if bot.spec.is_subprocess):
            for name, original_path in spec.original_paths.items():
                path = files_by_real_path.get(os.path.realpath(original_path), bot_file)
                is_executed = name == spec.entry_file or f"./{name}" in spec.command
                if path != bot_file and (
                    is_executed or path not in result.bots or not _is_certain_bot(path, adapter)
                ):
                    result.bots.pop(path, None)
                    result.errors.pop(path, None)
                    verb = "run" if is_executed else "used"
                    result.skip_reasons[path] = f"it is {verb} by {bot_file.name}"
    return result


def _get_skip_reason(path: Path, adapter: Path | None) -> str:
    if path.suffix.lower() in YAML_SUFFIXES:
        keys = set(map(normalize_key, load_yaml(path)[0]))
        has_source_key = any(suggest_correction(key, BOT_SOURCE_KEYS, cutoff=0.85) for key in keys)
        is_definition = "bots" not in keys and (
            has_source_key or keys <= {"name", "description", "params"}
        )
        return "" if is_definition else "it is not a bot definition"
    if is_python_file(path) and adapter:
        return "it is the adapter" if path.samefile(adapter) else ""
    if is_python_file(path):
        return "" if guess_file_format(path).format_name else "it contains no bot in a known format"
    if path.suffix in PROGRAM_SUFFIXES:
        return f"it is not Python. {OTHER_LANGUAGE_HINT}"
    return "" if get_archive_suffix(path) else "it is not Python"


def _is_certain_bot(path: Path, adapter: Path | None) -> bool:
    """Return whether `path` is an entrant even if another bot imports it."""
    if not is_python_file(path):
        return True
    guess = guess_file_format(path)
    return guess.is_bot_subclass if adapter else guess.is_certain_bot
