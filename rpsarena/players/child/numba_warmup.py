"""Compiling a bot's Numba functions in its zygote, before any match has called them.

A fork of the zygote plays a warm-up match. When Numba is about to compile, the fork reports the
function and its argument types, and exits. The zygote compiles that, and forks again. No other
state of a warm-up reaches the zygote.
"""

from __future__ import annotations

import gc
import os
import pickle
import random
import sys
import time
from contextlib import suppress
from types import CodeType, ModuleType
from typing import Any, Iterator

from rpsarena.core.game import MOVE_LETTERS
from rpsarena.players.child.loaded_bot import LoadedBot
from rpsarena.players.child.protocol import FIRST_ROUND

MAX_ROUNDS = 1000
MAX_SECONDS = 1
MAX_COMPILATIONS = 100


def precompile_functions() -> NumbaWarmup | None:
    """Return a `NumbaWarmup` in each fork, which must play it, and None in the zygote."""
    if "numba" not in sys.modules:
        return None
    from numba.core.dispatcher import Dispatcher

    for _ in range(MAX_COMPILATIONS):
        functions = {
            id(value): value for value in gc.get_objects() if issubclass(type(value), Dispatcher)
        }
        read_fd, write_fd = os.pipe()
        pid = os.fork()
        if pid == 0:
            return NumbaWarmup(functions, write_fd)
        os.close(write_fd)
        with open(read_fd, "rb") as pipe:
            report = pipe.read()
        os.waitpid(pid, 0)
        try:
            function_id, types, constants = pickle.loads(report)
            function = functions[function_id]
            # Numba freezes globals as it compiles, so they must be what a match would have then.
            if constants != _pickle_constants(function) or types in function.signatures:
                break
            function.compile(types)
        except Exception:
            break  # nothing is left to compile, or the match will get the same error itself
    return None


class NumbaWarmup:
    def __init__(self, functions: dict[int, Any], write_fd: int) -> None:
        from numba.core import event

        class CompileListener(event.Listener):  # type: ignore[misc]
            def on_start(self, compile_event: Any) -> None:
                function = compile_event.data["dispatcher"]
                types = tuple(compile_event.data["args"])
                with suppress(Exception), open(write_fd, "wb") as pipe:
                    if id(function) in functions:
                        pickle.dump((id(function), types, _pickle_constants(function)), pipe)
                os._exit(0)

            def on_end(self, compile_event: Any) -> None:
                pass

        event.register("numba:compile", CompileListener())
        # Discard the warm-up's output and errors.
        os.closerange(3, write_fd)
        os.closerange(write_fd + 1, 1024)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(1, 2)

    def play_match(self, bot: LoadedBot, rounds: int) -> None:
        """This never returns."""
        rng = random.Random(0)
        request = FIRST_ROUND
        deadline = time.monotonic() + MAX_SECONDS
        with suppress(BaseException):
            for _ in range(min(rounds, MAX_ROUNDS)):
                move = MOVE_LETTERS.index(bot.get_move(bot.arguments[request]))
                request = 3 * move + rng.randrange(3)
                if time.monotonic() > deadline:
                    break
        os._exit(0)


def _pickle_constants(function: Any) -> list[bytes]:
    """Return the globals that `function` reads, including through other Numba functions."""
    constants = []
    dispatchers = [function]
    for dispatcher in dispatchers:
        python_function = dispatcher.py_func
        names = _list_names(python_function.__code__)
        values = [python_function.__globals__.get(name) for name in names]
        values += [cell.cell_contents for cell in python_function.__closure__ or ()]
        for value in values:
            if hasattr(value, "py_func"):
                if value not in dispatchers:
                    dispatchers.append(value)
            elif not (callable(value) or isinstance(value, ModuleType)):
                constants.append(pickle.dumps(value))
    return constants


def _list_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _list_names(constant)
