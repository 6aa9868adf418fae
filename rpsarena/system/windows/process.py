"""A bot's process on Windows: a new interpreter in a job object of its own.

The job limits the memory of the whole process tree, accounts for its CPU time, and ends it. It also
does that if we are killed, since our handle on the job is then closed.
"""

import msvcrt
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from io import FileIO
from typing import Any

import psutil
import pywintypes
import win32api
import win32con
import win32file
import win32job

from rpsarena.system.process import (
    KILLED_CAUSE,
    OUTPUT_VIOLATION,
    BaseProcess,
    ExitStatus,
    ProcessOptions,
    TimeUsage,
    UsageMeter,
)
from rpsarena.system.windows import pipes
from rpsarena.system.windows.child import STATUS_CONTROL_C_EXIT, STATUS_FILE_TOO_LARGE, start_python

HAS_ZYGOTES = False
REQUIRED_VARIABLES = ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT")
IGNORE_CTRL_C_OPTIONS: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
JOB_TICKS_PER_SECOND = 10**7
KILL_TIMEOUT_SECONDS = 5
STATUS_ERROR_RANGE = range(0xC0000000, 0xD0000000)
CRASH_NAMES = {0xC0000005: "access violation", 0xC00000FD: "stack overflow", 0xC0000409: "abort"}
EXIT_CAUSES = {STATUS_CONTROL_C_EXIT: KILLED_CAUSE, STATUS_FILE_TOO_LARGE: OUTPUT_VIOLATION}


def call_after_fork(callback: Callable[[], object]) -> None:
    """No process here is a fork."""


class ProcessServer:
    """Without `fork` there is no server process, so each bot imports its own `preloads`."""

    is_alive = True

    def __init__(
        self,
        command: Sequence[str],
        preloads: Sequence[str],
        directory: str,
        env: Mapping[str, str],
    ) -> None:
        self.command = command
        self.env = env

    def close(self) -> None:
        pass


class Process(BaseProcess):
    def __init__(self, server: ProcessServer, options: ProcessOptions) -> None:
        super().__init__(options)
        self.server = server

    def start(self, ruleset: None) -> None:
        self._job = _create_job(self._options.memory_bytes)
        self.add_cleanup(self._job.Close)
        with ExitStack() as child_ends:
            child_requests, self.requests = self._adopt_pipe(
                pipes.create_request_pipe(), child_ends
            )
            child_replies, self.replies = self._adopt_pipe(pipes.create_reply_pipe(), child_ends)
            child_dumps, self._dump_requests = self._adopt_pipe(
                pipes.create_request_pipe(), child_ends
            )
            config_file = child_ends.enter_context(tempfile.TemporaryFile())
            config_file.write(self._options.config)
            config_file.flush()
            config_handle = msvcrt.get_osfhandle(config_file.fileno())
            output_file = child_ends.enter_context(tempfile.NamedTemporaryFile())
            # Our own handle has its own position.
            output_fd = os.open(output_file.name, os.O_RDONLY | os.O_TEMPORARY)
            self._output = self._resources.enter_context(FileIO(output_fd))
            stdin, output = (
                (0, 1) if self._options.uses_terminal else (subprocess.DEVNULL, output_file)
            )
            # Suspended, it can start no child outside the job, as a venv's python.exe would.
            self._popen = start_python(
                [*self.server.command, "spawned"],
                [child_requests, child_replies, config_handle, child_dumps],
                cwd=self.working_directory,
                env=self.server.env,
                stdin=stdin,
                stdout=output,
                stderr=output,
                creationflags=win32con.CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP,
            )
        self.pid = self._popen.pid
        access = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
        win32job.AssignProcessToJobObject(self._job, win32api.OpenProcess(access, False, self.pid))
        psutil.Process(self.pid).resume()

    def _adopt_pipe(self, handles: tuple[Any, Any], child_ends: ExitStack) -> tuple[int, int]:
        child_handle, own_handle = handles
        child_ends.callback(child_handle.Close)
        self.add_cleanup(own_handle.Close)
        return int(child_handle), int(own_handle)

    def send_request(self, request: bytes) -> None:
        with suppress(pywintypes.error):
            win32file.WriteFile(self.requests, request)

    def read_reply(self, should_stop: Callable[[], object]) -> bytes:
        return pipes.read_when_ready(self.replies, should_stop)

    def create_usage_meter(self) -> UsageMeter:
        return lambda wait_seconds: TimeUsage(wait_seconds, self.read_cpu_seconds())

    def read_cpu_seconds(self) -> float:
        if not self._job:  # `kill` has closed it
            return 0
        times: Any = win32job.QueryInformationJobObject(
            self._job, win32job.JobObjectBasicAccountingInformation
        )
        return float(times["TotalUserTime"] + times["TotalKernelTime"]) / JOB_TICKS_PER_SECOND

    def _list_pids(self) -> list[int]:
        pids: Any = win32job.QueryInformationJobObject(
            self._job, win32job.JobObjectBasicProcessIdList
        )
        return list(pids)

    def _request_stack_dump(self) -> None:
        with suppress(pywintypes.error):
            win32file.WriteFile(self._dump_requests, b"!")

    def _read_output(self, start: int, size: int) -> str:
        self._output.seek(start)
        return (self._output.read(size) or b"").decode(errors="replace").replace("\r\n", "\n")

    def _kill_tree(self) -> ExitStatus:
        win32job.TerminateJobObject(self._job, STATUS_CONTROL_C_EXIT - 2**32)
        code = self._popen.wait()
        # Its working directory cannot be deleted while any of its processes is still exiting.
        deadline = time.monotonic() + KILL_TIMEOUT_SECONDS
        while self._list_pids() and time.monotonic() < deadline:
            time.sleep(0.001)
        cause = ""
        if code in STATUS_ERROR_RANGE:
            cause = EXIT_CAUSES.get(code, f"crashed: {CRASH_NAMES.get(code, hex(code))}")
        return ExitStatus(code, self.read_cpu_seconds(), cause, code == STATUS_CONTROL_C_EXIT)


def _create_job(memory_bytes: int) -> Any:
    job: Any = win32job.CreateJobObject(None, "")  # type: ignore[func-returns-value]
    information_class = win32job.JobObjectExtendedLimitInformation
    limits: Any = win32job.QueryInformationJobObject(job, information_class)
    limits["JobMemoryLimit"] = memory_bytes
    limits["BasicLimitInformation"]["LimitFlags"] = (
        win32job.JOB_OBJECT_LIMIT_JOB_MEMORY
        | win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        | win32job.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION  # with no error dialog
    )
    win32job.SetInformationJobObject(job, information_class, limits)
    return job
