"""Reading and writing a bot's pipes, also from kernels.

An anonymous pipe cannot be read with a timeout, so replies come through an overlapped named pipe.
"""

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pywintypes
import win32event
import win32file
import win32pipe
from ntsecuritycon import FILE_READ_ATTRIBUTES
from winerror import ERROR_IO_PENDING, ERROR_OPERATION_ABORTED

from rpsarena.core.arrays import Bytes, Ints, create_ints
from rpsarena.core.kernel import call_native, kernel
from rpsarena.system.libc import get_function_address
from rpsarena.system.process import NO_DATA, POLL_INTERVAL_MS

BUFFER_BYTES = 65536
DEFAULT_SECURITY: Any = None
MAX_OPEN_FILES = 8192  # the C runtime's fixed limit
FUNCTION_NAMES = (
    *("ReadFile", "WriteFile", "WaitForSingleObject"),
    *("CancelIoEx", "GetOverlappedResult", "GetLastError"),
)


def create_request_pipe() -> tuple[Any, Any]:
    """Return the child's handle, and ours, which never blocks."""
    read_end, write_end = win32pipe.CreatePipe(DEFAULT_SECURITY, BUFFER_BYTES)
    win32pipe.SetNamedPipeHandleState(write_end, win32pipe.PIPE_NOWAIT, None, None)
    return read_end, write_end


def create_reply_pipe() -> tuple[Any, Any]:
    """Return the child's handle, and ours, which is overlapped."""
    name = rf"\\.\pipe\rpsarena-{os.urandom(16).hex()}"
    mode = win32pipe.PIPE_ACCESS_INBOUND | win32file.FILE_FLAG_OVERLAPPED
    read_end = win32pipe.CreateNamedPipe(name, mode, 0, 1, 0, BUFFER_BYTES, 0, DEFAULT_SECURITY)
    write_end = win32file.CreateFile(
        name,
        win32file.GENERIC_WRITE | FILE_READ_ATTRIBUTES,
        0,
        None,
        win32file.OPEN_EXISTING,
        0,
        None,
    )
    return write_end, read_end


def read_when_ready(handle: int, should_stop: Callable[[], object]) -> bytes:
    """Return b"" at EOF or once `should_stop`, which is called every 100 ms, is true."""
    overlapped = pywintypes.OVERLAPPED()
    buffer: Any = win32file.AllocateReadBuffer(BUFFER_BYTES)
    with suppress(pywintypes.error):
        win32file.ReadFile(handle, buffer, overlapped)
        while win32event.WaitForSingleObject(handle, POLL_INTERVAL_MS) == win32event.WAIT_TIMEOUT:
            if should_stop():
                win32file.CancelIo(handle)
                break
        return bytes(buffer[: win32file.GetOverlappedResult(handle, overlapped, True)])
    return b""


class NativePipes(NamedTuple):
    endpoints: Ints  # `Process.requests` and `Process.replies`
    overlapped: Ints
    byte_count: Ints
    read_file: int
    write_file: int
    wait_for_object: int
    cancel_io: int
    get_overlapped_result: int
    get_last_error: int


def create_native_pipes() -> NativePipes:
    addresses = (get_function_address(ctypes.windll.kernel32, name) for name in FUNCTION_NAMES)
    return NativePipes(create_ints(2), create_ints(4), create_ints(1), *addresses)


@kernel
def write_pipe(pipes: NativePipes, data: Bytes) -> None:
    count_address = pipes.byte_count.ctypes.data
    call_native(pipes.write_file, pipes.endpoints[0], data.ctypes.data, len(data), count_address, 0)


@kernel
def read_pipe(pipes: NativePipes, buffer: Bytes, timeout_ms: int) -> int:
    """Return the number of bytes read, 0 at EOF, or NO_DATA."""
    handle = pipes.endpoints[1]
    pipes.overlapped[:] = 0  # with no event, the handle itself is signalled
    overlapped = pipes.overlapped.ctypes.data
    is_done = call_native(pipes.read_file, handle, buffer.ctypes.data, len(buffer), 0, overlapped)
    if not np.int32(is_done):
        if np.int32(call_native(pipes.get_last_error)) != ERROR_IO_PENDING:
            return 0
        if np.int32(call_native(pipes.wait_for_object, handle, timeout_ms)):
            call_native(pipes.cancel_io, handle, overlapped)
    # The read may have completed just before it was cancelled.
    count_address = pipes.byte_count.ctypes.data
    if np.int32(call_native(pipes.get_overlapped_result, handle, overlapped, count_address, 1)):
        return int(pipes.byte_count[0]) if pipes.byte_count[0] else NO_DATA
    return NO_DATA if np.int32(call_native(pipes.get_last_error)) == ERROR_OPERATION_ABORTED else 0


def get_open_file_limit() -> int:
    return MAX_OPEN_FILES


def reserve_open_files(file_count: int) -> None:
    """Handles have no limit that needs raising."""


def is_near_open_file_limit() -> bool:
    return False
