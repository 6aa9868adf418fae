"""Reading and writing a bot's pipes, also from kernels, and the limit on open files."""

import os
import resource
import select
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from rpsarena.core.arrays import Bytes, Ints, create_ints, create_records
from rpsarena.core.kernel import call_native, kernel
from rpsarena.system.libc import LIBC, get_function_address
from rpsarena.system.process import NO_DATA, POLL_INTERVAL_MS


class NativePipes(NamedTuple):
    endpoints: Ints  # `Process.requests` and `Process.replies`
    pollfd: Any
    read: int
    write: int
    poll: int


def create_native_pipes() -> NativePipes:
    pollfd = create_records(1, fd="i4", events="i2", revents="i2")
    pollfd.events = select.POLLIN
    addresses = (get_function_address(LIBC, name) for name in ("read", "write", "poll"))
    return NativePipes(create_ints(2), pollfd, *addresses)


@kernel
def write_pipe(pipes: NativePipes, data: Bytes) -> None:
    call_native(pipes.write, pipes.endpoints[0], data.ctypes.data, len(data))


@kernel
def read_pipe(pipes: NativePipes, buffer: Bytes, timeout_ms: int) -> int:
    """Return the number of bytes read, 0 at EOF, or NO_DATA."""
    pipes.pollfd[0].fd = pipes.endpoints[1]
    if np.int32(call_native(pipes.poll, pipes.pollfd.ctypes.data, 1, timeout_ms)) <= 0:
        return NO_DATA
    return max(0, call_native(pipes.read, pipes.endpoints[1], buffer.ctypes.data, len(buffer)))


def wait_until_readable(fd: int, should_stop: Callable[[], object]) -> bool:
    """Return whether `fd` has data or is at EOF. `should_stop` is called every 100 ms."""
    poller = select.poll()
    poller.register(fd, select.POLLIN)
    while not poller.poll(POLL_INTERVAL_MS):
        if should_stop():
            return False
    return True


def get_open_file_limit() -> int:
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0] % 2**63  # -1 means unlimited


def reserve_open_files(file_count: int) -> None:
    """Raise the soft limit by `file_count`, if that would take half of it and is allowed."""
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 < soft_limit < 2 * file_count:
        with suppress(ValueError, OSError):
            new_limit = min(soft_limit + file_count, hard_limit % 2**63)
            resource.setrlimit(resource.RLIMIT_NOFILE, (new_limit, hard_limit))


def is_near_open_file_limit() -> bool:
    with suppress(OSError):
        return get_open_file_limit() < 2 * len(os.listdir("/dev/fd"))
    return True
