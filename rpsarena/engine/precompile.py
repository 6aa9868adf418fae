"""Compiling a run's kernels in parallel, before its first match."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from rpsarena.engine.match_runner import MatchRunner
from rpsarena.engine.round_loop import create_result_buffer, play_repeats
from rpsarena.jit.binding import NativeFunction
from rpsarena.loading.entrant import Entrant
from rpsarena.strategies import measure_source_size
from rpsarena.system.clock import create_native_clock
from rpsarena.system.cpu import count_usable_cores

MAX_COMPILERS = 8  # each takes a few hundred megabytes


def precompile_kernels(entrants: Iterable[Entrant]) -> None:
    """Each task binds a kernel, which compiles it unless it is in the cache."""
    source_sizes = {
        bot: measure_source_size(bot.spec.strategy) for bot in entrants if bot.spec.strategy
    }
    runner = MatchRunner(rounds=1, slot_count=1)
    # Tasks are popped from the end, and the longest should start first.
    tasks: list[Callable[[], object]] = [
        partial(runner.create_player, bot, 0)
        for bot in sorted(source_sizes, key=source_sizes.__getitem__)
    ]
    if len(source_sizes) > 1:
        arguments = runner.state, create_result_buffer(1, 0), create_native_clock()
        tasks.insert(0, partial(NativeFunction, play_repeats, *arguments))

    def run_tasks() -> None:
        with suppress(Exception):  # an error recurs when that kernel is needed
            while tasks:
                tasks.pop()()

    # Daemon threads, so that Ctrl-C need not wait for them.
    thread_count = min(count_usable_cores(), MAX_COMPILERS, len(tasks))
    threads = [threading.Thread(target=run_tasks, daemon=True) for _ in range(thread_count)]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        tasks.clear()
