"""The worker's handle on a zygote, which `child/zygote.py` describes."""

import os
import time
from contextlib import suppress
from pathlib import Path

from rpsarena.core import limits
from rpsarena.core.arrays import Ints
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.launch_spec import LoadStage
from rpsarena.players.child.config import ProcessConfig
from rpsarena.players.child.protocol import COMPILE_PREFIX, ZYGOTE_READY
from rpsarena.players.process.configuration import create_process_options
from rpsarena.players.process.object_code import MAX_COMPILE_REQUESTS, serve_object_code
from rpsarena.players.process.server import BotServer
from rpsarena.system.directories import clear_directory, write_files
from rpsarena.system.posix.procfs import is_self_contained
from rpsarena.system.process import TimeUsage
from rpsarena.system.worker import Process


class Zygote:
    """Serves one match at a time, since all its copies have the same working directory."""

    def __init__(self, bot: Entrant, server: BotServer, config: ProcessConfig) -> None:
        self.digest = bot.digest
        self.server = server
        self.is_idle = True
        self.resident_bytes = 0
        self._is_usable = True
        self._spec = bot.subprocess_spec
        self._files = self._spec.files
        self._stage = config.zygote_stage
        self._process = server.start_process(self._spec, config)
        self._directory = self._process.working_directory

    @property
    def is_alive(self) -> bool:
        return self._is_usable and self.server.is_alive

    def wait_until_loaded(self, stop_flag: Ints) -> LoadStage:
        """Return its stage once it is frozen. On failure, close it and return a stage to retry."""
        read_usage = self._process.create_usage_meter()
        start = time.monotonic()

        def should_stop() -> bool:
            seconds = read_usage(time.monotonic() - start).get_seconds_since(TimeUsage())
            return bool(stop_flag[0]) or seconds > limits.BOT_LOAD_SECONDS

        pid = self._process.pid
        for _ in range(MAX_COMPILE_REQUESTS):
            reply = self._process.read_reply(should_stop)
            if not reply.startswith(COMPILE_PREFIX):
                break
            compile_start = time.monotonic()
            if not serve_object_code(self._spec, reply[1:-1], self._directory, stop_flag):
                break
            start += time.monotonic() - compile_start
        is_ready = reply == ZYGOTE_READY
        is_frozen = is_ready and self.server.freeze_process(pid)
        if is_frozen and is_self_contained(pid) and not self._has_written_files():
            self._process.stop_monitoring()
            self.resident_bytes = self._process.read_resident_bytes()
            self._restore_files()
            return self._stage
        exit_code = self.close()
        previous_stage = LoadStage(self._stage - 1)
        if is_ready:
            return previous_stage if is_frozen else LoadStage.NONE
        # Its exit code is the stage that drew a random number or read the clock.
        is_module_safe = exit_code == LoadStage.INSTANCE
        return min(LoadStage.MODULE if is_module_safe else LoadStage.IMPORTS, previous_stage)

    def _has_written_files(self) -> bool:
        """Return whether the directory differs from the bot's files, ignoring `__pycache__`."""
        root = Path(self._directory)
        paths = [path for path in root.rglob("*") if "__pycache__" not in path.parts]
        directories = {parent for name in self._files for parent in (root / name).parents}
        if any(path.is_dir() and path not in directories for path in paths):
            return True
        files = {path.relative_to(root).as_posix(): path for path in paths if not path.is_dir()}
        return files.keys() != self._files.keys() or not all(
            path.is_file() and path.read_bytes() == self._files[name]
            for name, path in files.items()
        )

    def _stat_files(self) -> list[tuple[int, int, int]]:
        with suppress(OSError):
            statuses = (os.lstat(f"{self._directory}/{name}") for name in self._files)
            return [(status.st_ino, status.st_size, status.st_mtime_ns) for status in statuses]
        return []

    def _list_directories(self) -> list[list[str]]:
        directories = {str(parent) for name in self._files for parent in Path(name).parents} | {"."}
        with suppress(OSError):
            return [sorted(os.listdir(f"{self._directory}/{name}")) for name in sorted(directories)]
        return []

    def start_copy(self, config: ProcessConfig) -> Process | None:
        config = config._replace(working_directory=self._directory, code=b"")
        process = Process(self.server, create_process_options(config))
        self.is_idle = False
        process.add_cleanup(self._reset_directory)
        process.copy_frozen(self._process.pid)
        if process.pid:
            return process
        self._is_usable = False
        process.kill()
        return None

    def _reset_directory(self) -> None:
        """Remove a match's files. The bot's files are rewritten only if the listing changed."""
        self.is_idle = True
        # The zygote may have a modified file mapped, which would carry data to the next copy.
        if self._stat_files() != self._initial_stats:
            self._is_usable = False
        if self.is_alive and self._list_directories() != self._initial_listing:
            self._restore_files()

    def _restore_files(self) -> None:
        clear_directory(self._directory)
        write_files(self._files, self._directory)
        for name in self._files:  # so that even an immediate write changes its mtime
            os.utime(f"{self._directory}/{name}", (0, 0))
        self._initial_stats = self._stat_files()
        self._initial_listing = self._list_directories()

    def close(self) -> int | None:
        """Return its exit code."""
        return self._process.kill()[0].code
