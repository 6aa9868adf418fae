"""The C library, for the system calls that `os` lacks."""

import ctypes
import signal
import sys

LIBC = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None, use_errno=True)
PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
# No real pid is this large. A process replaces it with its own in the seccomp filter.
PID_PLACEHOLDER = 0x7E57AB1E


def get_function_address(library: ctypes.CDLL, function_name: str) -> int:
    return ctypes.cast(getattr(library, function_name), ctypes.c_void_p).value or 0


def adopt_orphans() -> None:
    """Become the parent of each descendant whose own parent exits."""
    if sys.platform == "linux":
        LIBC.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def exit_with_parent() -> None:
    if sys.platform == "linux":
        LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
