"""Limits on a bot's whole process group, which rlimits cannot express.

One thread samples /proc, and kills a group that exceeds a limit. It does not depend on whose turn
it is, so it also covers a bot that runs while its opponent, or a person, is thinking.
"""

import errno
import math
import os
import random
import re
import signal
import stat
import threading
import time
from contextlib import suppress

from rpsarena.core import limits
from rpsarena.system.cpu import copy_affinity
from rpsarena.system.posix import procfs
from rpsarena.system.posix.procfs import (
    PAGE_BYTES,
    list_proc,
    list_process_groups,
    read_proc,
    read_stat,
)
from rpsarena.system.process import MEMORY_VIOLATION

SAMPLE_INTERVAL = 0.05  # seconds
MAX_DUTY_CYCLE = 0.1  # with very many bots, sampling slows down instead of taking a whole core
THREAD_COUNT, VIRTUAL_BYTES, RESIDENT_PAGES = 17, 20, 21  # fields of `read_stat`
SHARED_MAPPING = re.compile(rb"^(\w+)-(\w+) ...s \w+ (\S+ \d+) .*\(deleted\)$", re.MULTILINE)
PRIVATE_KIBIBYTES = re.compile(rb"^(?:Pss_Anon|SwapPss): +(\d+)", re.MULTILINE)

_groups: set[MonitoredGroup] = set()
_lock = threading.Lock()
_thread: threading.Thread | None = None


class MonitoredGroup:
    """`violation` is the cause for which the monitor killed the group, or empty."""

    def __init__(self, pid: int, working_directory: str) -> None:
        global _thread
        self.violation = ""
        self.pid = pid
        self.last_sample_time = time.monotonic()
        self._working_directory = working_directory
        self._child_seconds = 0.0
        self._child_variance = 0.0
        self._virtual_sizes: dict[int, bytes] = {}
        self._shared_bytes = 0
        with _lock:
            _groups.add(self)
            if not (_thread and _thread.is_alive()):
                _thread = threading.Thread(target=_sample_groups, daemon=True)
                _thread.start()

    def close(self) -> None:
        with _lock:
            _groups.discard(self)

    @property
    def min_child_seconds(self) -> float:
        """A lower confidence bound, at three standard errors, on its children's CPU time.

        The kernel keeps no account of a child whose parent ignores SIGCHLD or sets SA_NOCLDWAIT.
        """
        return max(0, self._child_seconds - 3 * math.sqrt(self._child_variance))

    def take_sample(self, members: list[int]) -> None:
        now = time.monotonic()
        stats = {pid: fields for pid in members if (fields := read_stat(pid))}
        if violation := self._find_violation(stats):
            with _lock, suppress(ProcessLookupError):
                if self in _groups:  # otherwise its pid may have been reused
                    self.violation = violation
                    os.killpg(self.pid, signal.SIGKILL)
            return
        load = sum(_estimate_load(pid) for pid in stats if pid != self.pid)
        seconds = min(load, 1) * (now - self.last_sample_time)
        self._child_seconds += seconds
        self._child_variance += seconds**2
        self.last_sample_time = now

    def _find_violation(self, stats: dict[int, list[bytes]]) -> str:
        if len(stats) > limits.BOT_PROCESSES:
            return f"exceeded the limit of {limits.BOT_PROCESSES} processes"
        if sum(int(fields[THREAD_COUNT]) for fields in stats.values()) > limits.BOT_THREADS:
            return f"exceeded the limit of {limits.BOT_THREADS} threads"
        if self._exceeds_memory(stats):
            return MEMORY_VIOLATION
        if _exceeds_disk(self._working_directory, list(stats)):
            size = f"{limits.BOT_DISK_BYTES // 10**6} MB or {limits.BOT_DISK_ENTRIES:,} files"
            return f"exceeded the disk limit of {size}"
        return ""

    def _exceeds_memory(self, stats: dict[int, list[bytes]]) -> bool:
        virtual_sizes = {pid: fields[VIRTUAL_BYTES] for pid, fields in stats.items()}
        if virtual_sizes != self._virtual_sizes:
            self._virtual_sizes = virtual_sizes
            self._shared_bytes = _measure_shared_mappings(list(stats))
        available = limits.BOT_MEMORY_BYTES - self._shared_bytes
        resident = {pid: int(fields[RESIDENT_PAGES]) * PAGE_BYTES for pid, fields in stats.items()}
        # The resident size is cheap to read, but includes libraries and counts forked pages twice.
        return sum(resident.values()) > available and (
            sum(_measure_private_bytes(pid, size) for pid, size in resident.items()) > available
        )


def _sample_groups() -> None:
    global _thread
    copy_affinity(os.getpid(), 0)  # the thread that started this one may be pinned to a core
    jitter = random.Random()  # so that a bot cannot predict the samples
    interval = SAMPLE_INTERVAL
    while True:
        time.sleep(interval * jitter.uniform(0.5, 1.5))
        start = time.thread_time()
        with _lock:
            if not _groups:
                _thread = None
                return
            cutoff = time.monotonic() - SAMPLE_INTERVAL / 2
            due_groups = [group for group in _groups if group.last_sample_time < cutoff]
        members = list_process_groups() if due_groups else {}
        for group in due_groups:
            group.take_sample(members.get(group.pid, []))
        interval = max(SAMPLE_INTERVAL, (time.thread_time() - start) / MAX_DUTY_CYCLE)


def _estimate_load(pid: int) -> float:
    """Return how many cores its runnable threads are using, by their share of time so far."""
    load = 0.0
    for thread in (f"{pid}/task/{task}" for task in list_proc(f"{pid}/task")):
        if read_stat(thread)[:1] == [b"R"] and (times := read_proc(f"{thread}/schedstat")):
            running, waiting = map(int, times.split()[:2])
            load += running / (running + waiting) if waiting else 1
    return load


def _measure_shared_mappings(pids: list[int]) -> int:
    """Return the size of the anonymous shared mappings, which RLIMIT_DATA does not count."""
    sizes: dict[bytes, int] = {}
    for pid in pids:
        own_sizes: dict[bytes, int] = {}
        for start, end, inode in SHARED_MAPPING.findall(read_proc(f"{pid}/maps")):
            own_sizes[inode] = own_sizes.get(inode, 0) + int(end, 16) - int(start, 16)
        sizes |= {inode: max(size, sizes.get(inode, 0)) for inode, size in own_sizes.items()}
    return sum(sizes.values())


def _measure_private_bytes(pid: int, default: int) -> int:
    sizes = PRIVATE_KIBIBYTES.findall(read_proc(f"{pid}/smaps_rollup"))
    return 1024 * sum(map(int, sizes)) if sizes else default


def _exceeds_disk(working_directory: str, pids: list[int]) -> bool:
    """Count the files under `working_directory`, and the deleted files that `pids` hold open."""
    sizes: dict[tuple[int, int], int] = {}
    for path in (
        f"{procfs.PROC_DIRECTORY}/{pid}/fd/{fd}" for pid in pids for fd in list_proc(f"{pid}/fd")
    ):
        with suppress(OSError):
            if not (status := os.stat(path)).st_nlink:
                sizes[status.st_dev, status.st_ino] = 512 * status.st_blocks
    entry_count = len(sizes)
    directories = [working_directory]
    try:
        for directory in directories:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(directory) as entries:
                for entry in entries:
                    entry_count += 1
                    if entry_count > limits.BOT_DISK_ENTRIES:
                        return True
                    with suppress(FileNotFoundError):
                        status = entry.stat(follow_symlinks=False)
                        sizes[status.st_dev, status.st_ino] = 512 * status.st_blocks
                        if stat.S_ISDIR(status.st_mode):
                            directories.append(entry.path)
    except OSError as error:
        # An unreadable or very deep directory could hide any amount.
        return error.errno in (errno.EACCES, errno.ENAMETOOLONG)
    return sum(sizes.values()) > limits.BOT_DISK_BYTES
