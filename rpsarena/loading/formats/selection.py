"""Selects a file's format and entry point, from the user's settings and the detected format."""

import ast
import re
from pathlib import Path

from rpsarena.core.errors import BotLoadError, format_list, suggest_correction
from rpsarena.loading.formats.detection import STDIN_ACCESS, FormatGuess, FormatName
from rpsarena.loading.formats.registry import FORMATS, FREECODECAMP, KAGGLE
from rpsarena.system.shell import PYTHON_COMMAND


def select_entry_point(
    path: Path,
    text: str,
    guess: FormatGuess,
    format_name: FormatName | None,
    entry_point: str | None,
) -> tuple[FormatName, str | None]:
    """Return the format and the entry point, which is None if the format's loader selects it."""
    if entry_point:
        if not re.search(rf"\b{re.escape(entry_point)}\b", text):
            names = list(guess.candidates)
            hint = suggest_correction(entry_point, names) or format_entry_point_hint(path, names)
            raise BotLoadError(f"{path}: the file defines no '{entry_point}'.{hint}")
        detected_format = guess.candidates.get(entry_point) or guess.format_name
        format_name = format_name or detected_format or KAGGLE.name
        if FORMATS[format_name].runs_each_round:
            raise BotLoadError(
                f"{path}: an RPSContest script has no entry point. Remove ':{entry_point}'."
            )
        return format_name, entry_point
    bot_format = FORMATS[format_name or guess.format_name or _select_fallback_format(path, text)]
    names = [name for name in guess.candidates if guess.candidates[name] == bot_format.name]
    has_implicit_entry = bot_format.has_default_entry or bot_format.runs_each_round
    if has_implicit_entry or (bot_format is FREECODECAMP and guess.is_certain) or not names:
        return bot_format.name, None
    if len(names) > 1:
        hint = format_entry_point_hint(path, names)
        raise BotLoadError(f"{path}: the file contains several bots.{hint}")
    return bot_format.name, names[0]


def _select_fallback_format(path: Path, text: str) -> FormatName:
    """Assume Kaggle's format, in which any function of up to two arguments can be an agent."""
    if STDIN_ACCESS.search(text):
        raise BotLoadError(
            f"{path}: the file reads standard input, so run it as a command. "
            f"Write a YAML definition with `command: [{PYTHON_COMMAND}, {path.name}]`."
        )
    functions = [node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)]
    if functions:
        parameters = functions[-1].args
        if len(parameters.args) - len(parameters.defaults) <= 2:
            return KAGGLE.name
    elif re.search(r"\b(def|lambda)\b", text):
        return KAGGLE.name
    raise BotLoadError(
        f"{path}: the file contains no bot in a known format. For a course's own interface, pass "
        "--adapter; `rpsarena new` writes a starter bot."
    )


def format_entry_point_hint(path: Path, names: list[str]) -> str:
    return f" Specify one of {format_list(names, 30)}, as in {path}:{names[-1]}" if names else ""
