"""Running a definition's `build` once, in the sandbox. Its output becomes the bot's files."""

import os
import threading
import time
from dataclasses import replace
from pathlib import Path

from rpsarena.core import limits
from rpsarena.core.arrays import Ints
from rpsarena.core.errors import BotLoadError
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.specs import SubprocessBotSpec
from rpsarena.players.child.errors import MAX_CAUSE_LENGTH
from rpsarena.players.child.protocol import LOAD_ERROR_PREFIX
from rpsarena.players.process.configuration import create_process_config
from rpsarena.players.process.server import BotServer

_built_files: dict[str, dict[str, bytes]] = {}  # by digest
_lock = threading.Lock()


def get_built_files(bot: Entrant, server: BotServer, stop_flag: Ints) -> dict[str, bytes]:
    with _lock:
        if bot.digest not in _built_files:
            _built_files[bot.digest] = _run_build(bot.subprocess_spec, server, stop_flag)
        return _built_files[bot.digest]


def _run_build(spec: SubprocessBotSpec, server: BotServer, stop_flag: Ints) -> dict[str, bytes]:
    spec = replace(spec, command=spec.build, is_debugged=False)
    config = create_process_config(spec, rounds=0, is_build=True)
    config = config._replace(seed=0, output_bytes=limits.MAX_BOT_FILES_BYTES)
    process = server.start_process(spec, config)
    deadline = time.monotonic() + limits.BOT_BUILD_SECONDS
    reply = process.read_reply(lambda: stop_flag[0] or time.monotonic() > deadline)
    reply += process.read_final_reply(dump_stack=False)
    root = Path(process.working_directory)
    files: dict[str, bytes] = {}
    total_bytes = 0

    def collect_files() -> None:
        """This runs after the kill, since a live build could replace a file with a symlink."""
        nonlocal total_bytes
        for path in sorted(root.rglob("*")):
            name = path.relative_to(root).as_posix()
            if path.is_file() and path.resolve() == path and not name.startswith("."):
                total_bytes += path.stat().st_size
                if total_bytes <= limits.MAX_BOT_FILES_BYTES:
                    files[name] = path.read_bytes()

    process.add_cleanup(collect_files)
    exit_status, output = process.kill()
    if total_bytes > limits.MAX_BOT_FILES_BYTES or time.monotonic() > deadline:
        cause = f"it exceeded {limits.BOT_BUILD_SECONDS} s or {limits.MAX_BOT_FILES_BYTES:,} bytes"
    elif exit_status.code != 0:
        output = output.replace(f"{root}{os.sep}", "").strip()
        lines = output.splitlines() or [f"status {exit_status.code}"]
        error_line = next((line for line in lines if "error" in line.lower()), lines[-1])
        error = reply.decode(errors="replace").removeprefix(LOAD_ERROR_PREFIX).partition("\n")[0]
        cause = process.violation or error or error_line[:MAX_CAUSE_LENGTH]
    else:
        return files
    raise BotLoadError(f"its build failed: {cause}")
