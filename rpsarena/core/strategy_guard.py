"""Ends a contest submission's process if it uses a built-in bot. It also runs on Python 3.8."""

from __future__ import annotations

import os
import sys
from typing import Any, Callable

BUILTIN_BOT_EVENT = "rpsarena.use_builtin_bot"  # an audit event
GUARD_VARIABLE = "RPSARENA_FORBID_BUILTIN_BOTS"  # carries the guard into child processes
VIOLATION = "uses a built-in bot, which a contest forbids"
STRATEGY_DIRECTORY = os.path.join(os.path.dirname(os.path.dirname(__file__)), "strategies", "")


def install_strategy_guard(report_violation: Callable[[], object]) -> None:
    """Unlike an exception, an audit hook that exits can be neither caught nor removed."""
    directory = os.path.join(os.path.realpath(STRATEGY_DIRECTORY), "")

    def check_event(event: str, arguments: tuple[Any, ...]) -> None:
        is_violation = event == BUILTIN_BOT_EVENT
        if event == "open" and isinstance(arguments[0], (str, bytes, os.PathLike)):
            path = os.path.realpath(os.fsdecode(arguments[0]))
            # `import rpsarena.strategies` is harmless, and most of the library does it.
            name = path[len(directory) :].replace(f"__pycache__{os.sep}", "")
            is_violation = path.startswith(directory) and not name.startswith("__init__.")
        if is_violation:
            report_violation()
            os._exit(1)

    sys.addaudithook(check_event)


def install_inherited_guard() -> None:
    """Guard a Python process that a submission has started, or that is its `command`."""
    if GUARD_VARIABLE in os.environ:
        install_strategy_guard(lambda: os.write(2, f"Error: it {VIOLATION}\n".encode()))
