"""Measuring the time that a bot's process group has used.

Wall time counts only while its move is awaited, and excludes waiting for a core. Without /proc,
only the unadjusted wall time is known.
"""

import os
import threading

from rpsarena.system.clock import NANOSECONDS_PER_SECOND
from rpsarena.system.posix.procfs import (
    list_group_members,
    list_proc,
    read_cpu_seconds,
    read_proc,
    read_stat,
)
from rpsarena.system.posix.resource_monitor import MonitoredGroup
from rpsarena.system.process import TimeUsage

TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")


class GroupUsage:
    def __init__(self, leader: int, can_fork: bool, monitor: MonitoredGroup | None) -> None:
        self._leader = leader
        self._can_fork = can_fork
        self._monitor = monitor
        self._queue_seconds: dict[str, float] = {}  # by thread
        self._worker_task = f"self/task/{threading.get_native_id()}"
        self._worker_queue_seconds = _read_queue_seconds(self._worker_task)
        self._wait_seconds = 0.0
        self._excluded_seconds = 0.0

    def read_usage(self, wait_seconds: float) -> TimeUsage:
        """`wait_seconds` is the total time for which the worker has awaited this process."""
        group_ticks = 0
        leader_ticks = 0
        leader = self._leader
        for pid in list_group_members(leader) if self._can_fork else [leader]:
            stat = read_stat(pid)
            group_ticks += sum(map(int, stat[11:15]))  # its own, and its reaped children's
            if pid == leader:
                leader_ticks = sum(map(int, stat[11:13]))
            for task in list_proc(f"{pid}/task"):
                if queue_seconds := _read_queue_seconds(f"{pid}/task/{task}"):
                    self._queue_seconds[task] = queue_seconds
        # A reply may also be ready while the worker itself waits for a core.
        worker_queue_seconds = _read_queue_seconds(self._worker_task)
        worker_delay = worker_queue_seconds - self._worker_queue_seconds
        self._excluded_seconds += max(0, min(worker_delay, wait_seconds - self._wait_seconds))
        self._worker_queue_seconds = worker_queue_seconds
        self._wait_seconds = wait_seconds
        child_seconds = self._monitor.min_child_seconds if self._monitor else 0
        cpu_seconds = max(
            group_ticks / TICKS_PER_SECOND, leader_ticks / TICKS_PER_SECOND + child_seconds
        )
        return TimeUsage(
            wait_seconds - self._excluded_seconds - sum(self._queue_seconds.values()),
            max(cpu_seconds, read_cpu_seconds(leader)),  # that is finer than ticks
        )


def _read_queue_seconds(task: str) -> float:
    """Return the time that `task` has spent runnable but waiting for a core."""
    fields = read_proc(f"{task}/schedstat").split()
    return int(fields[1]) / NANOSECONDS_PER_SECOND if fields else 0
