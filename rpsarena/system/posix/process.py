"""The worker's handles on a fork server and on the processes that it starts."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Any

from rpsarena.system.cpu import copy_affinity
from rpsarena.system.posix import procfs
from rpsarena.system.posix.child import CHANNEL_NAMES, DUMP_STACK_SIGNAL
from rpsarena.system.posix.fork_server import Command
from rpsarena.system.posix.pipes import wait_until_readable
from rpsarena.system.posix.resource_monitor import MonitoredGroup
from rpsarena.system.posix.usage import GroupUsage
from rpsarena.system.process import (
    KILLED_CAUSE,
    OUTPUT_VIOLATION,
    BaseProcess,
    ExitStatus,
    ProcessOptions,
    UsageMeter,
)
from rpsarena.system.sandbox import landlock

HAS_ZYGOTES = sys.platform == "linux"  # they need its ptrace(2)
# On macOS, system frameworks such as the Accelerate that NumPy loads do not survive a fork.
CAN_PRELOAD = sys.platform != "darwin"
REQUIRED_VARIABLES: tuple[str, ...] = ()
IGNORE_CTRL_C_OPTIONS: dict[str, Any] = {"start_new_session": True}
STOP_SIGNALS = signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT
# A shell or a runtime reports a signal as 128 + its number.
STOPPED_EXIT_CODES = {code for number in STOP_SIGNALS for code in (-number, 128 + number)}
SIGNAL_CAUSES: dict[int, str] = {signal.SIGKILL: KILLED_CAUSE, signal.SIGXFSZ: OUTPUT_VIOLATION}


def call_after_fork(callback: Callable[[], object]) -> None:
    os.register_at_fork(after_in_child=callback)


class ProcessServer:
    """A fork server that has imported `preloads`. `command` must call `child.run_main`."""

    def __init__(
        self,
        command: Sequence[str],
        preloads: Sequence[str],
        directory: str,
        env: Mapping[str, str],
    ) -> None:
        self.is_alive = True
        self._control, server_end = socket.socketpair()
        with server_end:
            # In its own session, it outlives a Ctrl-C or a kill for long enough to clean up.
            self._process = subprocess.Popen(
                [*command, "serve", str(server_end.fileno()), *(preloads if CAN_PRELOAD else ())],
                cwd=directory,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[server_end.fileno()],
                start_new_session=True,
            )

    def _send_command(self, command: Command, pid: int, fds: Sequence[int] = ()) -> list[bytes]:
        """Return the fields of the reply, or none if the server has exited."""
        with suppress(OSError):
            message = b"%d %d" % (command, pid)
            if fds:
                socket.send_fds(self._control, [message], fds)
            else:
                self._control.sendall(message)
            if fields := self._control.recv(100).split():
                return fields
        self.is_alive = False
        return []

    def fork_process(self, fds: list[int]) -> int:
        """Return the new process's pid, or 0 on failure."""
        copy_affinity(0, self._process.pid)
        return sum(map(int, self._send_command(Command.FORK, 0, fds)))

    def freeze_process(self, pid: int) -> bool:
        return any(map(int, self._send_command(Command.FREEZE, pid)))

    def copy_process(self, frozen_pid: int) -> int:
        """Return the copy's pid, or 0 on failure."""
        copy_affinity(0, frozen_pid)
        return sum(map(int, self._send_command(Command.COPY, frozen_pid)))

    def kill_process(self, pid: int, with_orphans: bool) -> ExitStatus:
        command = Command.KILL_WITH_ORPHANS if with_orphans else Command.KILL
        if reply := self._send_command(command, pid):
            status, seconds = reply
            code = os.waitstatus_to_exitcode(int(status))
            cause = ""
            if code < 0:
                cause = SIGNAL_CAUSES.get(-code, f"crashed: {signal.strsignal(-code)}")
            return ExitStatus(code, float(seconds), cause, code in STOPPED_EXIT_CODES)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        return ExitStatus(None)

    def close(self) -> None:
        self._control.close()
        self._process.wait()


class Process(BaseProcess):
    """Call `start` or `copy_frozen` once. `pid` stays 0 if that fails."""

    def __init__(self, server: ProcessServer, options: ProcessOptions) -> None:
        super().__init__(options)
        self.server = server
        self._monitor: MonitoredGroup | None = None

    def start(self, ruleset: landlock.Ruleset | None) -> None:
        self._output = self._resources.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        child_requests, self.requests = os.pipe()
        self.replies, child_replies = os.pipe()
        self.add_cleanup(os.close, self.requests)
        self.add_cleanup(os.close, self.replies)
        with ExitStack() as child_ends, tempfile.TemporaryFile() as config_file:
            child_ends.callback(os.close, child_requests)
            child_ends.callback(os.close, child_replies)
            config_file.write(self._options.config)
            config_file.flush()
            null_fd = child_ends.enter_context(open(os.devnull, "rb")).fileno()
            stdin, output = (
                (0, 1) if self._options.uses_terminal else (null_fd, self._output.fileno())
            )
            fds = [child_requests, child_replies, output, config_file.fileno(), stdin]
            if ruleset:
                child_ends.callback(os.close, ruleset.fd)
                fds.append(ruleset.fd)
            self.pid = self.server.fork_process(fds)
            if ruleset:
                ruleset.allow_paths(landlock.READ, [f"/proc/{self.pid}"])
                ruleset.allow_fd(landlock.WRITE, self._output.fileno())  # for /dev/stderr
        self._signal_start()

    def copy_frozen(self, frozen_pid: int) -> None:
        paths = (f"{self.working_directory}/{name}" for name in CHANNEL_NAMES)
        requests_path, replies_path, output_path, config_path = paths
        self.is_copy = True
        self._output = self._resources.enter_context(open(output_path, "x+b", buffering=0))  # noqa: SIM115
        with suppress(OSError):  # not every file system has named pipes
            with open(config_path, "xb") as config_file:
                config_file.write(self._options.config)
            self.requests = self._open_fifo(requests_path, os.O_RDWR)
            self.replies = self._open_fifo(replies_path, os.O_RDONLY | os.O_NONBLOCK)
            self.pid = self.server.copy_process(frozen_pid)
            self._signal_start()

    def _open_fifo(self, path: str, flags: int) -> int:
        os.mkfifo(path, 0o600)
        fd = os.open(path, flags)
        self.add_cleanup(os.close, fd)
        return fd

    def _signal_start(self) -> None:
        if self.pid and self._options.is_monitored and procfs.is_available():
            self._monitor = MonitoredGroup(self.pid, self.working_directory)
        os.set_blocking(self.requests, False)  # a bot that does not read cannot block us
        self.send_request(b"!")

    def send_request(self, request: bytes) -> None:
        with suppress(ConnectionError, BlockingIOError):
            os.write(self.requests, request)

    def stop_monitoring(self) -> None:
        if self._monitor:
            self._monitor.close()
            self.violation = self.violation or self._monitor.violation

    def read_reply(self, should_stop: Callable[[], object]) -> bytes:
        is_readable = wait_until_readable(self.replies, should_stop)
        return os.read(self.replies, 65536) if is_readable else b""

    def create_usage_meter(self) -> UsageMeter:
        return GroupUsage(self.pid, self._options.can_fork, self._monitor).read_usage

    def read_cpu_seconds(self) -> float:
        return procfs.read_cpu_seconds(self.pid)

    def read_resident_bytes(self) -> int:
        if procfs.is_available():
            return procfs.read_resident_bytes(self.pid)
        return super().read_resident_bytes()

    def exceeds_limits(self) -> bool:
        """Linux enforces them, but macOS does not apply RLIMIT_DATA to `mmap`."""
        return not procfs.is_available() and super().exceeds_limits()

    def _list_pids(self) -> list[int]:
        import psutil

        with suppress(psutil.Error):
            children = psutil.Process(self.pid).children(recursive=True) if self.pid else []
            return [self.pid, *(child.pid for child in children)]
        return []

    def _request_stack_dump(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self.pid, DUMP_STACK_SIGNAL)

    def _read_output(self, start: int, size: int) -> str:
        return os.pread(self._output.fileno(), size, start).decode(errors="replace")

    def _kill_tree(self) -> ExitStatus:
        self.stop_monitoring()
        return self.server.kill_process(self.pid, self._options.can_leave_group)
