"""The system call filter, for what Landlock does not cover. libseccomp compiles it."""

import ctypes
import errno
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from rpsarena.system.libc import LIBC, PID_PLACEHOLDER, PR_SET_CHILD_SUBREAPER
from rpsarena.system.sandbox import landlock

ALLOW, ERRNO = 0x7FFF0000, 0x00050000
NOT_EQUAL, LESS, EQUAL, GREATER, MASKED = 1, 2, 4, 6, 7
INT_MASK = 0xFFFFFFFF  # the kernel ignores the upper half of an `int` argument
PR_SET_DUMPABLE = 4
PR_GET_SECCOMP = 21
AF_INET, AF_INET6 = 2, 10

DENIED_CALLS = (
    # Servers, sockets with names, and a route to sockets that this filter would not see.
    *("bind", "listen", "io_uring_setup"),
    # Other processes.
    *("ptrace", "process_vm_readv", "process_vm_writev", "process_madvise", "pidfd_getfd", "kcmp"),
    *("perf_event_open", "bpf", "migrate_pages", "move_pages", "get_robust_list", "syslog"),
    # Kernel objects that outlive a process.
    *("shmget", "shmat", "shmctl", "msgget", "msgsnd", "msgrcv", "msgctl", "mq_open", "mq_unlink"),
    *("semget", "semop", "semtimedop", "semctl", "add_key", "request_key", "keyctl"),
    *("unshare", "setns", "open_by_handle_at"),
    # Landlock does not cover these, which reveal the names of files and mounts.
    *("inotify_init", "inotify_init1", "inotify_add_watch", "fanotify_init", "fanotify_mark"),
    *("statmount", "listmount"),
)
# Programs continue without these, as on a file system that lacks them.
UNSUPPORTED_CALLS = (
    *("getxattr", "lgetxattr", "fgetxattr", "getxattrat", "file_getattr"),
    *("listxattr", "llistxattr", "flistxattr", "listxattrat"),
    "fallocate",  # it could fill the disk between two samples of the resource monitor
)
METADATA_CALLS = (
    *("chmod", "fchmod", "fchmodat", "fchmodat2", "chown", "fchown", "lchown", "fchownat"),
    *("utime", "utimes", "futimesat", "utimensat", "file_setattr"),
    *("setxattr", "lsetxattr", "fsetxattr", "setxattrat"),
    *("removexattr", "lremovexattr", "fremovexattr", "removexattrat"),
)
# These report success and do nothing.
IGNORED_CALLS = (
    # They could slow another process, or distort the time accounting.
    *("setpriority", "ioprio_set", "sched_setaffinity", "sched_setscheduler"),
    *("sched_setattr", "sched_setparam"),
    # A bot is measured and killed by its process group.
    *("setsid", "setpgid"),
    # A lock on a readable file would block other processes.
    "flock",
)
# Older releases of libseccomp lack these names. New calls have one number on every architecture.
NEW_CALL_NUMBERS = {
    "fchmodat2": 452,
    "statmount": 457,
    "listmount": 458,
    "setxattrat": 463,
    "getxattrat": 464,
    "listxattrat": 465,
    "removexattrat": 466,
    "file_getattr": 468,
    "file_setattr": 469,
}
TERMINAL_IOCTL_TYPE = 0x5400  # in bits 8 to 15 of the request; it includes FIONREAD and FIONBIO
TIOCSTI, TIOCLINUX = 0x5412, 0x541C
F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY = 8, 15, 1024, 1026
F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW = 6, 7, 37, 38


class Condition(ctypes.Structure):
    """A condition on one argument. For MASKED, `value` is the mask."""

    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("value", ctypes.c_uint64),
        ("masked_value", ctypes.c_uint64),
    )


def _generate_socket_rules(has_network: bool) -> Iterator[tuple[Any, ...]]:
    if not has_network:
        yield from (("socket", errno.EPERM), ("connect", errno.EPERM))
        return
    # Only IP sockets can be created. A stream `socketpair` cannot be connected a second time.
    yield "socket", errno.EPERM, Condition(0, GREATER, AF_INET6)
    for family in range(AF_INET6):
        if family != AF_INET:
            yield "socket", errno.EPERM, Condition(0, EQUAL, family)


def _generate_rules(
    landlock_abi: int, is_build: bool, has_network: bool
) -> Iterator[tuple[Any, ...]]:
    """Yield the name of a system call, the errno that it returns, and any conditions."""
    yield from _generate_socket_rules(has_network)
    yield from ((name, errno.EPERM) for name in DENIED_CALLS)
    yield from ((name, errno.EOPNOTSUPP) for name in UNSUPPORTED_CALLS)
    yield from ((name, 0) for name in IGNORED_CALLS)
    for request in F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW:
        yield "fcntl", 0, Condition(1, MASKED, INT_MASK, request)
    for request in F_SETLEASE, F_NOTIFY:
        yield "fcntl", errno.EPERM, Condition(1, MASKED, INT_MASK, request)
    # Compilers fail if they cannot set a file's mode, so in a build these report success.
    yield from ((name, 0 if is_build else errno.EPERM) for name in METADATA_CALLS)
    yield "prlimit64", errno.EPERM, Condition(0, NOT_EQUAL, 0)
    # A pair of datagram sockets (type 2, or 3 for raw) can send to any socket with a name.
    yield "socketpair", errno.EPERM, Condition(1, MASKED, 0xE, 2)
    # A bot's descendants must stay its descendants, and be readable in /proc.
    for option in PR_SET_CHILD_SUBREAPER, PR_SET_DUMPABLE:
        yield "prctl", 0, Condition(0, MASKED, INT_MASK, option), Condition(1, LESS, 1)
    # File systems have many ioctls that change a file opened for reading, so only one type passes.
    for bit in (1 << shift for shift in range(8, 16)):
        yield "ioctl", errno.EOPNOTSUPP, Condition(1, MASKED, bit, bit & ~TERMINAL_IOCTL_TYPE)
    for request in TIOCSTI, TIOCLINUX:
        yield "ioctl", errno.EOPNOTSUPP, Condition(1, MASKED, INT_MASK, request)
    if landlock_abi < landlock.SCOPES_ABI_VERSION:
        for name in "kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo":
            yield from (
                (name, errno.EPERM, Condition(0, comparison, PID_PLACEHOLDER))
                for comparison in (LESS, GREATER)
            )
        yield "pidfd_send_signal", errno.EPERM
        for request in F_SETOWN, F_SETOWN_EX:
            yield "fcntl", errno.EPERM, Condition(1, MASKED, INT_MASK, request)
    if landlock_abi < landlock.TRUNCATE_ABI_VERSION:
        yield from (("truncate", errno.EPERM), ("openat2", errno.ENOSYS))
        for name, flags_index in ("open", 1), ("openat", 2):
            for access_mode in os.O_RDONLY, os.O_ACCMODE:
                yield (
                    name,
                    errno.EPERM,
                    Condition(
                        flags_index, MASKED, os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | access_mode
                    ),
                )


@cache
def _load_library() -> ctypes.CDLL | None:
    if sys.platform == "linux" and LIBC.prctl(PR_GET_SECCOMP, 0, 0, 0, 0) >= 0:
        with suppress(OSError):
            return ctypes.CDLL("libseccomp.so.2")
    return None


def is_available() -> bool:
    return _load_library() is not None


@cache
def compile_filter(landlock_abi: int, is_build: bool, has_network: bool) -> bytes:
    library = _load_library()
    assert library
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(ALLOW))
    with tempfile.TemporaryFile() as file:
        for name, error, *rule_conditions in _generate_rules(landlock_abi, is_build, has_network):
            number = NEW_CALL_NUMBERS.get(name) or library.seccomp_syscall_resolve_name(
                name.encode()
            )
            conditions = len(rule_conditions), (Condition * len(rule_conditions))(*rule_conditions)
            if library.seccomp_rule_add_array(context, ERRNO | error, number, *conditions):
                raise OSError(errno.EINVAL, f"cannot add a rule for {name}", "libseccomp")
        if library.seccomp_export_bpf(context, file.fileno()):
            raise OSError(errno.EINVAL, "cannot compile the filter", "libseccomp")
        library.seccomp_release(context)
        file.seek(0)
        return file.read()
