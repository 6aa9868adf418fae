"""Forking a zygote without running any of its code, so that it cannot remember a match.

A zygote has run a bot's code and cannot be trusted. The server stops it with ptrace(2) as it
enters the `clone` system call of `fork()`. For each copy it lets that one call run, and rewinds
the program counter.
"""

from __future__ import annotations

import ctypes
import os
import signal
import struct
from contextlib import contextmanager
from typing import Iterator, NamedTuple

from rpsarena.system.libc import LIBC

PTRACE_SYSCALL = 24
PTRACE_GETREGSET = 0x4204
PTRACE_SETREGSET = 0x4205
PTRACE_SEIZE = 0x4206
PTRACE_INTERRUPT = 0x4207
PTRACE_GET_SYSCALL_INFO = 0x420E
PTRACE_O_TRACESYSGOOD = 1
PTRACE_O_EXITKILL = 1 << 20
SYSCALL_ENTRY = 1
SYSCALL_EXIT = 2
NT_PRSTATUS = 1
CLONE_PARENT = 0x8000
FORK_FLAGS = 0x01200000 | signal.SIGCHLD  # with CLONE_CHILD_SETTID and CLONE_CHILD_CLEARTID
TIMEOUT_SECONDS = 10


class Architecture(NamedTuple):
    clone_number: int
    instruction_bytes: int
    # Indices into the kernel's `user_regs_struct`.
    number_register: int
    argument_register: int
    program_counter: int
    register_count: int


ARCHITECTURES = {
    "x86_64": Architecture(56, 2, 10, 14, 16, 27),
    "aarch64": Architecture(220, 4, 8, 0, 32, 34),
}


class FrozenProcess:
    """Each method raises OSError if the process exits, times out or cannot be traced."""

    def __init__(self, pid: int) -> None:
        architecture = ARCHITECTURES.get(os.uname().machine)
        if not architecture:
            raise OSError("unsupported architecture")
        self._pid = pid
        self._architecture = architecture
        self._registers = (ctypes.c_uint64 * architecture.register_count)()
        with _raise_on_timeout():
            self._trace(PTRACE_SEIZE, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL)
            self._trace(PTRACE_INTERRUPT)
            self._wait_for_stop()
            while self._resume() != (SYSCALL_ENTRY, architecture.clone_number, FORK_FLAGS):
                pass
        self._transfer_registers(PTRACE_GETREGSET)
        self._registers[architecture.argument_register] |= CLONE_PARENT  # the copy is our child
        self._transfer_registers(PTRACE_SETREGSET)
        self._registers[architecture.number_register] = architecture.clone_number
        self._registers[architecture.program_counter] -= architecture.instruction_bytes

    def fork(self) -> int:
        """Return the pid of a new copy."""
        expected = SYSCALL_ENTRY, self._architecture.clone_number, FORK_FLAGS | CLONE_PARENT
        with _raise_on_timeout():
            stop_kind, child, _ = self._resume()
            self._transfer_registers(PTRACE_SETREGSET)
            if stop_kind != SYSCALL_EXIT or child <= 0 or self._resume() != expected:
                raise OSError("the zygote did not repeat its clone call")
        return child

    def _resume(self) -> tuple[int, int, int]:
        """Run to the next stop. Return its kind, the call's number or result, and argument 0."""
        self._trace(PTRACE_SYSCALL)
        self._wait_for_stop()
        info = ctypes.create_string_buffer(40)
        self._trace(PTRACE_GET_SYSCALL_INFO, len(info), ctypes.addressof(info))
        return struct.unpack("B23xqq", info)

    def _wait_for_stop(self) -> None:
        # WNOWAIT leaves an exit status for the server to collect.
        os.waitid(os.P_PID, self._pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def _transfer_registers(self, request: int) -> None:
        registers = self._registers
        vector = (ctypes.c_size_t * 2)(ctypes.addressof(registers), ctypes.sizeof(registers))
        self._trace(request, NT_PRSTATUS, ctypes.addressof(vector))

    def _trace(self, request: int, address: int = 0, data: int = 0) -> None:
        if LIBC.ptrace(request, self._pid, ctypes.c_size_t(address), ctypes.c_size_t(data)) < 0:
            raise OSError(ctypes.get_errno(), "ptrace failed")


@contextmanager
def _raise_on_timeout() -> Iterator[None]:
    def raise_timeout(*_: object) -> None:
        raise TimeoutError

    previous_handler = signal.signal(signal.SIGALRM, raise_timeout)
    signal.alarm(TIMEOUT_SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, previous_handler)
