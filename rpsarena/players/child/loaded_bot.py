"""The result of a loader, and the steps that loaders share."""

from __future__ import annotations

import marshal
import os
import reprlib
import sys
from types import ModuleType
from typing import Any, Callable, Generator, NamedTuple, Sequence

from rpsarena.core.game import MOVE_SPELLINGS
from rpsarena.loading.launch_spec import PARENT_DIRECTORY
from rpsarena.players.child.config import ProcessConfig

# By request byte: the last round as (own move, opponent's move), or None in the first round.
LAST_MOVES = [*(divmod(request, 3) for request in range(9)), None]


class LoadedBot(NamedTuple):
    """`get_move(arguments[request])` returns the bot's next move."""

    get_move: Callable[[Any], Any]
    arguments: Sequence[object]
    note: str = ""  # which function the loader chose, where there were several

    @classmethod
    def from_generator(
        cls, moves: Generator[Any, Any, None], arguments: Sequence[object] = LAST_MOVES
    ) -> LoadedBot:
        next(moves)
        return cls(moves.send, arguments)


class IllegalMoveError(Exception):
    def __init__(self, move: object, expected: str) -> None:
        super().__init__(f"played {reprlib.repr(move)}, where {expected} is needed")


def normalize_move(move: object) -> str:
    """Return the upper-case letter for a letter or a word in any case."""
    letter = MOVE_SPELLINGS.get(move.strip().lower()) if isinstance(move, str) else None
    if not letter:
        raise IllegalMoveError(move, "R, P or S")
    return letter


def execute_code(config: ProcessConfig, namespace: dict[str, Any]) -> dict[str, Any]:
    if not config.bot.enforces_kaggle_rules:
        namespace["__file__"] = os.path.abspath(config.bot.entry_file)
    if config.bot.package_depth:
        namespace["__package__"] = _create_packages(config)
    if isinstance(config.code, str):
        exec(compile(config.code, config.bot.entry_file, "exec", dont_inherit=True), namespace)
    else:
        exec(marshal.loads(config.code), namespace)
    return namespace


def _create_packages(config: ProcessConfig) -> str:
    """Import the packages that the bot's relative imports refer to. Return the innermost's name."""
    name = ""
    for level in reversed(range(config.bot.package_depth)):
        name = f"{name}.__package__".lstrip(".")
        directory = os.path.join(config.working_directory, *[PARENT_DIRECTORY] * level)
        package = sys.modules[name] = ModuleType(name)
        package.__path__ = [directory]
        package.__package__ = name
        package.__file__ = os.path.join(directory, "__init__.py")
        if os.path.exists(package.__file__):
            with open(package.__file__, "rb") as file:
                exec(compile(file.read(), package.__file__, "exec"), vars(package))
    return name


def get_callable(namespace: dict[str, Any], name: str) -> Any:
    if not callable(namespace.get(name)):
        raise ImportError(f"it defines no function or class `{name}`")
    return namespace[name]


def list_own_functions(config: ProcessConfig, namespace: dict[str, Any]) -> list[str]:
    """Return the names of the functions that the bot's entry file defines."""
    return [
        name
        for name, value in namespace.items()
        if callable(value)
        and getattr(getattr(value, "__code__", None), "co_filename", "") == config.bot.entry_file
    ]
