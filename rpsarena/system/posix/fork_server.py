"""The fork server: it imports slow packages once, forks bots' processes, and reaps them.

It never runs a bot's code, and never sees a seed.
"""

from __future__ import annotations

import array
import gc
import os
import signal
from _socket import CMSG_SPACE, socket
from contextlib import suppress
from enum import IntEnum
from importlib import import_module
from resource import struct_rusage
from typing import Callable

from rpsarena.system.channels import Channels
from rpsarena.system.directories import remove_directory
from rpsarena.system.libc import adopt_orphans
from rpsarena.system.posix.frozen_fork import FrozenProcess
from rpsarena.system.posix.procfs import list_children


class Command(IntEnum):
    """Each is followed by a pid, which FORK ignores."""

    FORK = 1
    FREEZE = 2
    COPY = 3  # a frozen process
    KILL = 4
    KILL_WITH_ORPHANS = 5  # for a process whose children could leave its group


def serve(control_fd: int, preloads: list[str], run_child: Callable[[Channels], None]) -> None:
    """Answer commands until the worker disconnects, then delete the working directory."""
    root = os.getcwd()
    adopt_orphans()
    for module in preloads:
        with suppress(Exception):  # the bot's own import will report the error
            import_module(module)
    gc.freeze()  # a child's collections then skip these objects, and need not copy their pages
    server = ForkServer(socket(fileno=control_fd), run_child)
    with suppress(ConnectionError):
        while server.handle_command():
            pass
    server.close()
    remove_directory(root)
    os._exit(0)


class ForkServer:
    """Each bot's process leads a process group."""

    def __init__(self, control: socket, run_child: Callable[[Channels], None]) -> None:
        self._run_child = run_child
        self._control = control
        self._children: set[int] = set()
        self._frozen_processes: dict[int, FrozenProcess] = {}

    def handle_command(self) -> bool:
        """Return False at the end of the input."""
        message, attachments, _, _ = self._control.recvmsg(64, CMSG_SPACE(64))
        if not message:
            return False
        command, pid = map(int, message.split())
        if command == Command.FORK:
            reply = str(self._fork_process(Channels(*array.array("i", attachments[0][2]))))
        elif command == Command.FREEZE:
            reply = str(self._freeze_process(pid))
        elif command == Command.COPY:
            reply = str(self._copy_process(pid))
        else:
            status, seconds = self._kill_group(pid)
            if command == Command.KILL_WITH_ORPHANS:
                seconds += self._kill_orphans()
            reply = f"{status} {seconds}"
        self._control.sendall(reply.encode())
        return True

    def _fork_process(self, channels: Channels) -> int:
        child = os.fork()
        if child == 0:
            self._control.close()
            self._run_child(channels)
        for fd in channels:
            if fd >= 0:
                os.close(fd)
        return self._register_child(child)

    def _register_child(self, child: int) -> int:
        """The child waits for the worker's first byte, so it has not forked yet."""
        self._children.add(child)
        with suppress(ProcessLookupError):
            os.setpgid(child, child)
        return child

    def _freeze_process(self, pid: int) -> int:
        """Return 0 on failure."""
        with suppress(OSError):
            self._frozen_processes[pid] = FrozenProcess(pid)
            return pid
        return 0

    def _copy_process(self, pid: int) -> int:
        """Return 0 on failure."""
        with suppress(OSError):
            return self._register_child(self._frozen_processes[pid].fork())
        return 0

    def _kill_group(self, pid: int) -> tuple[int, float]:
        """Return the leader's wait status and the group's CPU seconds."""
        self._children.discard(pid)
        self._frozen_processes.pop(pid, None)
        _send_kill(pid)
        status, usage = _wait_for_exit(pid)
        seconds = usage.ru_utime + usage.ru_stime
        with suppress(ChildProcessError):
            while True:
                member_usage = os.wait4(-pid, 0)[2]
                seconds += member_usage.ru_utime + member_usage.ru_stime
        return status, seconds

    def _kill_orphans(self) -> float:
        """Return the CPU seconds of the processes that had left their bot's process group."""
        seconds = 0.0
        while orphans := set(list_children(os.getpid())) - self._children:
            for orphan in orphans:
                _send_kill(orphan)
            for orphan in orphans:
                usage = _wait_for_exit(orphan)[1]
                seconds += usage.ru_utime + usage.ru_stime
        return seconds

    def close(self) -> None:
        for child in list(self._children):
            self._kill_group(child)
        self._kill_orphans()


def _send_kill(pid: int) -> None:
    for kill in os.killpg, os.kill:
        with suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)


def _wait_for_exit(pid: int) -> tuple[int, struct_rusage]:
    while True:
        _, status, usage = os.wait4(pid, 0)
        if not os.WIFSTOPPED(status):  # a traced process also reports its stops
            return status, usage
