"""Landlock rulesets, after the kernel's Documentation/userspace-api/landlock.rst.

A ruleset lists the access that a process has to files. Any other access that it handles is denied.
"""

import ctypes
import os
import stat
import struct
import sys
import threading
import weakref
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from rpsarena.system.libc import LIBC

# System call numbers, which are the same on every architecture.
CREATE_RULESET = 444
ADD_RULE = 445
CREATE_RULESET_VERSION = 1
RULE_PATH_BENEATH = 1

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 2, 4, 8
MAKE_CHAR, MAKE_BLOCK, TRUNCATE, IOCTL_DEV = 1 << 6, 1 << 11, 1 << 14, 1 << 15
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEV  # the rest are directories'
READ = EXECUTE | READ_FILE | READ_DIR
WRITE = ~(MAKE_CHAR | MAKE_BLOCK)
RIGHT_COUNTS = (0, 13, 14, 15, 15, 16)  # by ABI version
TRUNCATE_ABI_VERSION = 3
TCP_ABI_VERSION = 4
SCOPES_ABI_VERSION = 6
TCP_BIND, TCP_CONNECT = 1, 2
SOCKET_AND_SIGNAL_SCOPES = 3


@cache
def get_abi_version() -> int:
    """Return 0 without Landlock."""
    if sys.platform != "linux":
        return 0
    result = LIBC.syscall(CREATE_RULESET, None, ctypes.c_size_t(0), CREATE_RULESET_VERSION)
    return max(0, int(result))


class Ruleset:
    """`fd` goes to the process that will apply it. Rules can be added until then."""

    def __init__(self, has_network: bool) -> None:
        abi_version = get_abi_version()
        self._handled_rights = (1 << RIGHT_COUNTS[min(abi_version, len(RIGHT_COUNTS) - 1)]) - 1
        denied_tcp_rights = TCP_BIND if has_network else TCP_BIND | TCP_CONNECT
        network_rights = denied_tcp_rights if abi_version >= TCP_ABI_VERSION else 0
        scopes = SOCKET_AND_SIGNAL_SCOPES if abi_version >= SCOPES_ABI_VERSION else 0
        attributes = struct.pack("QQQ", self._handled_rights, network_rights, scopes)
        size = ctypes.c_size_t(len(attributes))
        self.fd = _check_result(LIBC.syscall(CREATE_RULESET, attributes, size, 0))

    def allow_paths(self, rights: int, paths: Iterable[str]) -> None:
        """Grant `rights` to each file or directory tree. A missing path is skipped."""
        for path in paths:
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                fd = os.open(path, os.O_PATH)
                try:
                    self.allow_fd(rights, fd)
                finally:
                    os.close(fd)

    def allow_open_paths(self, paths: OpenPaths) -> None:
        for fd, rights in paths.rights_by_fd.items():
            self._add_rule(rights, fd)

    def allow_fd(self, rights: int, fd: int) -> None:
        self._add_rule(_limit_rights(rights, fd), fd)

    def _add_rule(self, rights: int, fd: int) -> None:
        if rights := rights & self._handled_rights:
            rule = struct.pack("=Qi", rights, fd)
            _check_result(LIBC.syscall(ADD_RULE, self.fd, RULE_PATH_BENEATH, rule, 0))


def _limit_rights(rights: int, fd: int) -> int:
    return rights if stat.S_ISDIR(os.fstat(fd).st_mode) else rights & FILE_RIGHTS


class OpenPaths:
    """The hundred or so readable paths of every ruleset. Opening them takes longer than a fork."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.rights_by_fd: dict[int, int] = {}
        weakref.finalize(self, _close_all, self.rights_by_fd)
        real_paths = {Path(os.path.realpath(path)) for path in paths}
        for path in (path for path in real_paths if real_paths.isdisjoint(path.parents)):
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                fd = os.open(path, os.O_PATH)
                self.rights_by_fd[fd] = _limit_rights(READ, fd)


_open_paths = weakref.WeakValueDictionary[tuple[str, ...], OpenPaths]()
_lock = threading.Lock()


def open_paths(paths: tuple[str, ...]) -> OpenPaths:
    """The result is shared by all callers, and closed when the last one drops it."""
    with _lock:
        return _open_paths.get(paths) or _open_paths.setdefault(paths, OpenPaths(paths))


def _close_all(fds: Iterable[int]) -> None:
    for fd in fds:
        os.close(fd)


def _check_result(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), "Landlock")
    return result
