"""Converts an entrant to a definition that loads from any directory."""

import inspect
import os
from pathlib import Path, PurePosixPath
from typing import Any

from rpsarena.config.document import YAML_SUFFIXES, ConfigLocation, load_yaml
from rpsarena.core.model import normalize_key
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.params import NAME_WITH_PARAMS
from rpsarena.loading.specs import CompiledBotSpec


def export_definition(bot: Entrant, source: object) -> dict[str, Any] | None:
    """`source` is what `bot` was resolved from. Return None for a class with no importable file."""
    spec = bot.spec
    if isinstance(spec, CompiledBotSpec):
        return {"name": bot.name, "strategy": spec.strategy, "params": spec.params}
    if bot.origin and bot.origin.was_found:
        source = bot.origin.bot
    if not (definition := _read_definition(source)):
        return None
    settings = {"python": spec.python, "time_limit": spec.time_limit, "params": spec.params}
    return (
        {"name": bot.name} | definition | {key: value for key, value in settings.items() if value}
    )


def _read_definition(source: Any) -> dict[str, Any] | None:
    location = ConfigLocation()
    if isinstance(source, str | os.PathLike):
        text = os.fspath(source)
        if (match := NAME_WITH_PARAMS.fullmatch(text)) and not os.path.exists(text):
            text = match[1]
        entry = {}
        if not location.resolve_path(text).is_file():
            text, _, entry["entry"] = text.rpartition(":")
        path = location.resolve_path(text)
        data = {"file": text}
        if path.suffix.lower() in YAML_SUFFIXES:
            data, location = load_yaml(path)
        source = data | entry
    elif isinstance(source, type):
        source = {"strategy": source}
    definition = {normalize_key(key): value for key, value in source.items() if value is not None}
    for key in "name", "description", "params", "sweep":
        definition.pop(key, None)
    if bot_class := definition.pop("strategy", None):
        # Importing the main script would run the tuning again.
        module = inspect.getmodule(bot_class)
        file = getattr(module, "__file__", None)
        if not file or bot_class.__module__ == "__main__" or "." in bot_class.__qualname__:
            return None
        definition |= {"file": file, "entry": bot_class.__name__}
    definition["file"] = _make_absolute(str(definition["file"]), location)
    if patterns := definition.get("files"):
        patterns = patterns if isinstance(patterns, list) else [patterns]
        roots = (_make_absolute(_get_root(str(pattern)), location) for pattern in patterns)
        definition["files"] = list(dict.fromkeys(roots))
    return definition


def _make_absolute(path: str, location: ConfigLocation) -> str:
    return Path(os.path.abspath(location.resolve_path(path))).as_posix()


def _get_root(pattern: str) -> str:
    """Reduce `data/a.bin` to `data`: a definition copies an external path under its base name."""
    parts = PurePosixPath(pattern.replace("\\", "/")).parts or (".",)
    is_external = Path(pattern).anchor or parts[0] == "~" or ".." in parts
    return pattern if is_external else parts[0]
