"""The worker's handle on a bot's process: what the platforms have in common."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack, suppress
from io import FileIO
from itertools import islice
from typing import NamedTuple

OUTPUT_TAIL_BYTES = 2000
POLL_INTERVAL_MS = 100
FINAL_REPLY_TIMEOUT = 1  # seconds
MAX_FINAL_REPLY_READS = 1000  # a stack dump arrives in many small writes
NO_DATA = -1  # from `read_pipe`, at its timeout
MEMORY_VIOLATION = "exceeded the memory limit"
OUTPUT_VIOLATION = "printed or wrote more than the limit"
KILLED_CAUSE = "closed its output, or was killed"


class ExitStatus(NamedTuple):
    code: int | None  # None if its fork server died first
    cpu_seconds: float = 0  # including its children
    cause: str = ""  # unless it exited by its own call
    was_stopped: bool = True  # possibly from outside, as by Ctrl-C or a shutdown


class TimeUsage(NamedTuple):
    wall_seconds: float = 0
    cpu_seconds: float = 0

    def get_seconds_since(self, start: TimeUsage) -> float:
        """Return the time to charge: the larger of the two differences."""
        return max(self.wall_seconds - start.wall_seconds, self.cpu_seconds - start.cpu_seconds)


type UsageMeter = Callable[[float], TimeUsage]  # takes the total seconds spent awaiting it


class ProcessOptions(NamedTuple):
    config: bytes  # delivered in `Channels.config`
    working_directory: str
    memory_bytes: int
    output_bytes: int
    is_monitored: bool
    can_fork: bool
    can_leave_group: bool  # no seccomp filter keeps its children in its process group
    uses_terminal: bool


class BaseProcess(ABC):
    """`pid` is 0 until it has started."""

    requests: int  # our ends of its pipes
    replies: int
    _output: FileIO

    def __init__(self, options: ProcessOptions) -> None:
        self.working_directory = options.working_directory
        self.pid = 0
        self.is_copy = False
        self.violation = ""  # the limit that it has exceeded
        self._options = options
        self._resources = ExitStack()
        self._output_offset = 0
        self.add_cleanup = self._resources.callback

    @abstractmethod
    def send_request(self, request: bytes) -> None:
        """This never blocks, even if the bot does not read."""

    @abstractmethod
    def read_reply(self, should_stop: Callable[[], object]) -> bytes:
        """Return what the reply pipe has next, or b"" at EOF or once `should_stop` is true."""

    @abstractmethod
    def create_usage_meter(self) -> UsageMeter: ...

    @abstractmethod
    def read_cpu_seconds(self) -> float:
        """Return 0 if it is unknown."""

    @abstractmethod
    def _list_pids(self) -> list[int]:
        """Return its pid and its descendants'."""

    @abstractmethod
    def _request_stack_dump(self) -> None: ...

    @abstractmethod
    def _read_output(self, start: int, size: int) -> str: ...

    @abstractmethod
    def _kill_tree(self) -> ExitStatus: ...

    def read_resident_bytes(self) -> int:
        import psutil

        byte_count = 0
        for pid in self._list_pids():
            with suppress(psutil.Error):
                byte_count += psutil.Process(pid).memory_info().rss
        return byte_count

    def exceeds_limits(self) -> bool:
        """Sample the limits that the operating system may not enforce, and set `violation`."""
        if self.output_size > self._options.output_bytes:
            self.violation = OUTPUT_VIOLATION
        elif self.read_resident_bytes() > self._options.memory_bytes:
            self.violation = MEMORY_VIOLATION
        return bool(self.violation)

    def read_final_reply(self, dump_stack: bool) -> bytes:
        """Read the reply pipe until EOF or a 1 s timeout. `dump_stack` also ends the process."""
        if dump_stack and self.pid:
            self._request_stack_dump()
        deadline = time.monotonic() + FINAL_REPLY_TIMEOUT
        chunks = iter(lambda: self.read_reply(lambda: time.monotonic() > deadline), b"")
        return b"".join(islice(chunks, MAX_FINAL_REPLY_READS))

    @property
    def output_size(self) -> int:
        return os.fstat(self._output.fileno()).st_size

    def read_new_output(self) -> str:
        """Return what it has printed since the last call."""
        start = self._output_offset
        self._output_offset = self.output_size
        return self._read_output(start, max(0, self._output_offset - start))

    def kill(self) -> tuple[ExitStatus, str]:
        """Kill it with its descendants, and run the cleanups. Also return its output's tail."""
        with self._resources:
            status = self._kill_tree() if self.pid else ExitStatus(None)
            start = max(0, self.output_size - OUTPUT_TAIL_BYTES)
            return status, self._read_output(start, OUTPUT_TAIL_BYTES)
