"""A zygote is a bot's process that stops after the slow part of loading, and is copied per match.

A copy must play exactly as a new process would, so loading must not have drawn a random number or
read the clock. The worker checks the rest: no threads, open files, shared memory or written files.
"""

from __future__ import annotations

import gc
import os
import random
import sys
import time
from typing import Any, Callable

from rpsarena.loading.launch_spec import LoadStage
from rpsarena.players.child import seeding
from rpsarena.players.child.loaded_bot import LoadedBot
from rpsarena.players.child.numba_warmup import NumbaWarmup, precompile_functions
from rpsarena.players.child.protocol import ZYGOTE_READY
from rpsarena.players.child.slot import Slot
from rpsarena.system.posix.child import enable_stack_dumps, wait_for_start, wait_to_be_copied

CLOCK_NAMES = [
    name + unit
    for name in ("time", "monotonic", "perf_counter", "process_time")
    for unit in ("", "_ns")
]


class ZygoteSlot(Slot):
    def __init__(self, host: Any) -> None:
        super().__init__(host.config.seed)
        self._host = host
        self._target_stage = host.config.zygote_stage
        self._warmup: NumbaWarmup | None = None
        self._has_read_clock = False
        self._clocks = {name: getattr(time, name) for name in CLOCK_NAMES}
        vars(time).update({name: self._wrap_clock(clock) for name, clock in self._clocks.items()})
        self.record_random_state()

    def _wrap_clock(self, clock: Callable[[], Any]) -> Callable[[], Any]:
        def read_clock() -> Any:
            path = sys._getframe(1).f_code.co_filename
            directory = self._host.config.working_directory
            self._has_read_clock |= not os.path.isabs(path) or path.startswith(directory)
            return clock()

        return read_clock

    def record_random_state(self, *generators: random.Random) -> None:
        self._generators = generators
        self._recorded_states = self._get_random_states()

    def _get_random_states(self) -> list[Any]:
        own_states = [generator.getstate() for generator in self._generators]
        return seeding.get_generator_states() + own_states

    def reach_stage(self, stage: LoadStage) -> bool:
        if not self._target_stage:
            return False  # this is already a copy
        if self._has_read_clock or self._get_random_states() != self._recorded_states:
            os._exit(stage)  # the worker may retry with an earlier stage
        if stage < self._target_stage:
            return False
        self._target_stage = LoadStage.NONE
        vars(time).update(self._clocks)
        self._warmup = precompile_functions()
        if not self._warmup:
            self._wait_for_match()
        return True

    def _wait_for_match(self) -> None:
        """Return only in a copy."""
        host = self._host
        gc.freeze()
        os.write(host.channels.replies, ZYGOTE_READY)
        host.attach_channels(wait_to_be_copied(host.channels, host.config.working_directory))
        os.close(host.channels.config)
        wait_for_start(host.channels)
        enable_stack_dumps(host.channels)
        self.seed = host.config.seed
        seeding.seed_all_generators(self.seed)

    def finish_loading(self, bot: LoadedBot) -> LoadedBot:
        if self._warmup:
            self._warmup.play_match(bot, self._host.config.rounds)
        return bot
