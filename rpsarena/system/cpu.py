"""CPU affinity: a worker thread and its bots share one core, where waking each other is cheap."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rpsarena.system.libc import LIBC

HAS_AFFINITY = hasattr(os, "sched_setaffinity")

_reserved_cores: set[int] = set()
_lock = threading.Lock()


def count_usable_cores() -> int:
    return os.process_cpu_count() or 1


@contextmanager
def pin_to_free_core() -> Iterator[None]:
    """Pin this thread to a core that no other worker has reserved, if there is one."""
    allowed_cores = os.sched_getaffinity(0) if HAS_AFFINITY else set()
    with _lock:
        free_cores = allowed_cores - _reserved_cores
        # The scheduler has put this thread on its best guess of an idle core.
        current_core = LIBC.sched_getcpu() if free_cores else None
        core = current_core if current_core in free_cores else min(free_cores, default=None)
        if core is not None:
            _reserved_cores.add(core)
    if core is None:
        yield
        return
    try:
        os.sched_setaffinity(0, {core})
        yield
    finally:
        os.sched_setaffinity(0, allowed_cores)
        _reserved_cores.discard(core)


def copy_affinity(source_pid: int, target_pid: int) -> None:
    """A pid of 0 is the calling thread."""
    if HAS_AFFINITY:
        with suppress(OSError):
            os.sched_setaffinity(target_pid, os.sched_getaffinity(source_pid))
