"""The part of a bot's spec that its process needs. It is also imported on Python 3.8."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

PARENT_DIRECTORY = "__parent__"  # replaces ".." in the names of a bot's files
# Slow to import, and safe to fork afterwards.
PRELOADED_PACKAGES = {
    *("numpy", "scipy", "pandas", "sklearn", "xgboost", "lightgbm", "numba", "torch"),
    *("pyspiel", "cloudpickle"),
}
CREATE_BOT_PRELOAD = "rpsarena.players.components.preload"


class LoadStage(IntEnum):
    """How much of a bot has been loaded."""

    NONE = 0
    IMPORTS = 1  # installed packages only
    MODULE = 2
    INSTANCE = 3  # a `Bot`'s `__init__` has run


@dataclass(frozen=True)
class LaunchSpec:
    entry_file: str = ""  # in its working directory; for OpenSpiel, the bot's name
    entry_point: str | None = None  # the class or function, unless the loader chooses it
    is_format_guessed: bool = False
    adapter_source: str = ""
    imports: tuple[str, ...] = ()
    preloads: tuple[str, ...] = ()  # the imports from PRELOADED_PACKAGES
    helper_modules: dict[str, str] = field(default_factory=dict)  # the file of each local module
    package_depth: int = 0  # the highest level of its relative imports
    hidden_import_paths: tuple[str, ...] = ()  # removed from `sys.path`; the snapshot has copies
    command: tuple[str, ...] = ()
    python: str | None = None  # None for the current interpreter
    params: dict[str, Any] = field(default_factory=dict)
    parameter_keys: frozenset[str] | None = None  # what it reads from `params`; None for any
    uses_builtin_bots: bool = False  # it may call `create_bot`, so its hash covers them
    forbids_builtin_bots: bool = False  # as in a contest
    is_debugged: bool = False  # attached to the terminal, with no time limit
    enforces_kaggle_rules: bool = False  # reject all that Kaggle rejects
