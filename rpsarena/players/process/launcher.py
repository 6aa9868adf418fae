"""Starting a bot's process: from a fork server, or from a zygote if the bot is slow to load."""

import re
from dataclasses import dataclass, replace

from rpsarena.core.arrays import Ints
from rpsarena.core.errors import BotLoadError
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.launch_spec import LoadStage
from rpsarena.loading.specs import SubprocessBotSpec
from rpsarena.players.child.config import ProcessConfig
from rpsarena.players.process.build import get_built_files
from rpsarena.players.process.profile import BOT_PROFILES
from rpsarena.players.process.resources import MAX_IDLE_PROCESSES
from rpsarena.players.process.server import BotServer
from rpsarena.players.process.zygote import Zygote
from rpsarena.system.cpu import copy_affinity
from rpsarena.system.sandbox import SandboxMode
from rpsarena.system.worker import (
    HAS_ZYGOTES,
    Process,
    is_near_open_file_limit,
)

# Limits per worker.
MAX_SERVERS = 6
MAX_ZYGOTES = 40
MAX_ZYGOTE_BYTES = 2 * 2**30
MAX_IDLE_PROCESS_BYTES = 2**30

ZYGOTE_SEED = 0x5EED_7E3F_1A7E  # an unlikely seed, so a bot's own `seed` call is detected
DATE_CALL = re.compile(rb"\.(now|utcnow|today)\(")  # a zygote cannot intercept these
SLOW_LOAD_SECONDS = 0.02


@dataclass
class SharedProcess:
    """A process that plays one bot's slots in successive lockstep batches."""

    process: Process
    key: tuple[str, int]  # the bot's digest, and the rounds
    total_slot_count: int = 0  # over its lifetime
    max_slot_count: int = 0  # in one batch
    base_bytes: int = 0  # before its first slot
    resident_bytes: int = 0


class Launcher:
    def __init__(self, stop_flag: Ints) -> None:
        self._stop_flag = stop_flag
        # All three are in LRU order, oldest first.
        self._servers: dict[tuple[tuple[str, ...], bool], BotServer] = {}
        self._zygotes: list[Zygote] = []
        self._idle_processes: list[SharedProcess] = []

    def get_zygote_stage(self, bot: Entrant) -> LoadStage:
        """Return how far a zygote should load `bot`, or NONE if it is faster without one."""
        spec = bot.subprocess_spec
        profile = BOT_PROFILES[bot.digest]
        if spec.sandbox_mode is SandboxMode.UNPRIVILEGED:
            return LoadStage.NONE  # its copies could not open the pipes that we create
        # A copy's fault is retried, and a zygote may load twice; both would call a service again.
        if spec.is_debugged or spec.service_access or not HAS_ZYGOTES:
            return LoadStage.NONE
        stage = min(profile.zygote_stage, spec.format.max_zygote_stage)
        if spec.python:
            return stage  # otherwise every process would start that interpreter
        is_slow = profile.load_seconds > SLOW_LOAD_SECONDS or "numba" in spec.preloads
        return stage if is_slow and stage > LoadStage.IMPORTS else LoadStage.NONE

    def start_process(self, bot: Entrant, config: ProcessConfig) -> Process:
        _require_service_access(bot.subprocess_spec, config)
        while not self._stop_flag[0] and (stage := self.get_zygote_stage(bot)):
            zygote_config = config._replace(seed=ZYGOTE_SEED, zygote_stage=stage)
            if zygote := self._find_zygote(bot) or self._create_zygote(bot, zygote_config):
                if process := zygote.start_copy(config):
                    return process
                BOT_PROFILES[bot.digest].zygote_stage = LoadStage.NONE
        spec = bot.subprocess_spec
        if spec.build:
            spec = replace(
                spec, files=get_built_files(bot, self._get_server(spec), self._stop_flag)
            )
        return self._get_server(spec).start_process(spec, config)

    def acquire_shared_process(self, bot: Entrant, config: ProcessConfig) -> SharedProcess:
        key = bot.digest, config.rounds
        for shared in self._idle_processes:
            if shared.key == key and shared.process.server.is_alive:
                self._idle_processes.remove(shared)
                copy_affinity(0, shared.process.pid)
                return shared
        spec = bot.subprocess_spec
        return SharedProcess(self._get_server(spec).start_process(spec, config), key)

    def release_shared_process(self, shared: SharedProcess) -> None:
        self._idle_processes.append(shared)
        while self._idle_processes and (
            len(self._idle_processes) > MAX_IDLE_PROCESSES
            or sum(idle.resident_bytes for idle in self._idle_processes) > MAX_IDLE_PROCESS_BYTES
            or is_near_open_file_limit()
        ):
            self._idle_processes.pop(0).process.kill()

    def _get_server(self, spec: SubprocessBotSpec) -> BotServer:
        key = () if spec.python else spec.preloads, spec.is_trusted
        server = self._servers.pop(key, None)
        if server and not server.is_alive:
            for zygote in self._list_idle_zygotes():
                if zygote.server is server:
                    self._remove_zygote(zygote)
            server.close()
            server = None
        idle_keys = [key for key, other in self._servers.items() if not other.process_count]
        if len(self._servers) >= MAX_SERVERS and idle_keys:
            self._servers.pop(idle_keys[0]).close()
        self._servers[key] = server or BotServer(*key)
        return self._servers[key]

    def _list_idle_zygotes(self) -> list[Zygote]:
        return [zygote for zygote in self._zygotes if zygote.is_idle]

    def _find_zygote(self, bot: Entrant) -> Zygote | None:
        for zygote in self._list_idle_zygotes():
            if zygote.digest == bot.digest:
                if zygote.is_alive:
                    self._zygotes.remove(zygote)
                    self._zygotes.append(zygote)
                    return zygote
                self._remove_zygote(zygote)
        return None

    def _create_zygote(self, bot: Entrant, config: ProcessConfig) -> Zygote | None:
        """On failure, lower the stage in the bot's profile and return None."""
        spec = bot.subprocess_spec
        profile = BOT_PROFILES[bot.digest]
        sources = (content for name, content in spec.files.items() if name.endswith(".py"))
        if config.zygote_stage > LoadStage.IMPORTS and any(map(DATE_CALL.search, sources)):
            profile.zygote_stage = LoadStage.IMPORTS
            return None
        zygote = Zygote(bot, self._get_server(spec), config)
        if (stage := zygote.wait_until_loaded(self._stop_flag)) < config.zygote_stage:
            profile.zygote_stage = stage
            return None
        for idle_zygote in self._list_idle_zygotes():
            total_bytes = sum(other.resident_bytes for other in (*self._zygotes, zygote))
            is_full = len(self._zygotes) >= MAX_ZYGOTES or total_bytes > MAX_ZYGOTE_BYTES
            if is_full or is_near_open_file_limit():
                self._remove_zygote(idle_zygote)
        self._zygotes.append(zygote)
        return zygote

    def _remove_zygote(self, zygote: Zygote) -> None:
        self._zygotes.remove(zygote)
        zygote.close()

    def close(self) -> None:
        while self._idle_processes:
            self._idle_processes.pop().process.kill()
        while self._zygotes:
            self._remove_zygote(self._zygotes[-1])
        while self._servers:
            self._servers.popitem()[1].close()


def _require_service_access(spec: SubprocessBotSpec, config: ProcessConfig) -> None:
    """Run on the bot's host, since a cluster worker supplies its own environment variables."""
    if denied := spec.denied_access:
        flags = " ".join(denied.list_flags())
        raise BotLoadError(f"its definition requests {denied}. To grant that, add {flags}")
    for name in spec.service_access.variable_names:
        if name not in config.variables:
            raise BotLoadError(
                f"its definition requests ${name}, which is not set on the machine that runs it"
            )
