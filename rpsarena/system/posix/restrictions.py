"""Applying the sandbox rules and rlimits inside a new process. Its children inherit them."""

from __future__ import annotations

import ctypes
import os
import resource
import struct
from contextlib import suppress

from rpsarena.system.libc import LIBC, PID_PLACEHOLDER

PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38
SECCOMP_MODE_FILTER = 2
LANDLOCK_RESTRICT_SELF = 446
CAPABILITIES_VERSION = 0x20080522
CAP_DAC_READ_SEARCH = 2


def set_resource_limits(memory_bytes: int, file_bytes: int) -> None:
    limits = {
        resource.RLIMIT_DATA: memory_bytes,
        resource.RLIMIT_FSIZE: file_bytes,
        resource.RLIMIT_CORE: 0,
    }
    for resource_id, limit in limits.items():
        with suppress(ValueError):  # the hard limit is lower already, or macOS rejects it
            resource.setrlimit(resource_id, (limit, limit))


def enter_sandbox(ruleset_fd: int, seccomp_filter: bytes) -> None:
    """`ruleset_fd` is -1 without Landlock, and `seccomp_filter` is empty without seccomp."""
    if ruleset_fd >= 0 or seccomp_filter:
        _check_result(LIBC.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        _drop_capabilities()
    if ruleset_fd >= 0:
        _check_result(LIBC.syscall(LANDLOCK_RESTRICT_SELF, ruleset_fd, 0))
        os.close(ruleset_fd)
    if seccomp_filter:
        placeholder = struct.pack("I", PID_PLACEHOLDER)
        code = seccomp_filter.replace(placeholder, struct.pack("I", os.getpid()))
        instructions = ctypes.create_string_buffer(code)
        program = struct.pack("HP", len(code) // 8, ctypes.addressof(instructions))
        _check_result(LIBC.prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0, 0))


def _drop_capabilities() -> None:
    """Root keeps only its right to read other users' files, within what Landlock allows."""
    header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITIES_VERSION, 0))
    capability_sets = ctypes.create_string_buffer(24)
    _check_result(LIBC.capget(header, capability_sets))
    retained = struct.unpack_from("I", capability_sets)[0] & 1 << CAP_DAC_READ_SEARCH
    _check_result(LIBC.capset(header, struct.pack("6I", retained, retained, 0, 0, 0, 0)))


def _check_result(result: int) -> None:
    if result < 0:
        raise RuntimeError(f"cannot enter the sandbox: {os.strerror(ctypes.get_errno())}")
