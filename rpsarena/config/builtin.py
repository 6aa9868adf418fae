"""The built-in bot definitions and tournament configs."""

import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from rpsarena.core.strategy_guard import BUILTIN_BOT_EVENT

PACKAGE_DIRECTORY = Path(__file__).parents[1]
# bots/ and configs/ are inside the package in a wheel, and beside it in a checkout.
DATA_DIRECTORY = (
    PACKAGE_DIRECTORY / "builtin"
    if (PACKAGE_DIRECTORY / "builtin").is_dir()
    else PACKAGE_DIRECTORY.parent
)


def get_natural_sort_key(name: object) -> list[str]:
    """Return a key that sorts markov2 before markov10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(name))]


@cache
def _index_yaml_files(subdirectory: str) -> dict[str, Path]:
    paths = (DATA_DIRECTORY / subdirectory).glob("*.yaml")
    return {path.stem: path for path in sorted(paths, key=get_natural_sort_key)}


def get_builtin_bots() -> dict[str, Path]:
    sys.audit(BUILTIN_BOT_EVENT)
    return _index_yaml_files("bots")


def get_builtin_configs() -> dict[str, Path]:
    return _index_yaml_files("configs")


@cache
def load_builtin_definition(name: str) -> dict[str, Any]:
    return dict(yaml.safe_load(get_builtin_bots()[name].read_bytes()))


def load_builtin_definitions() -> dict[str, dict[str, Any]]:
    return {name: load_builtin_definition(name) for name in get_builtin_bots()}


def list_bots() -> dict[str, str]:
    """Return a one-line description of each built-in bot, by name."""
    return {name: load_builtin_definition(name)["description"] for name in get_builtin_bots()}


def normalize_builtin_name(name: str) -> str:
    """Convert `GAiRPS` to `gairps`, and `beat_last` to `beat-last`."""
    return name.strip().lower().replace("_", "-")
