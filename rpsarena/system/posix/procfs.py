"""Reading /proc. Each function returns an empty value if the process or /proc is missing."""

from __future__ import annotations

import mmap
import os
from contextlib import suppress

PROC_DIRECTORY = "/proc"
PAGE_BYTES = mmap.PAGESIZE


def is_available() -> bool:
    return os.path.isdir(f"{PROC_DIRECTORY}/self")


def read_proc(path: str) -> bytes:
    with suppress(OSError), open(f"{PROC_DIRECTORY}/{path}", "rb", buffering=0) as file:
        return file.read()
    return b""


def list_proc(path: str) -> list[str]:
    with suppress(OSError):
        return os.listdir(f"{PROC_DIRECTORY}/{path}")
    return []


def read_stat(pid: int | str) -> list[bytes]:
    """Return the fields of its `stat` after the name, which may contain spaces."""
    return read_proc(f"{pid}/stat").rpartition(b")")[2].split()


def list_children(pid: int) -> list[int]:
    if os.path.exists(f"{PROC_DIRECTORY}/{pid}/task/{pid}/children"):
        lists = (read_proc(f"{pid}/task/{task}/children") for task in list_proc(f"{pid}/task"))
        return [int(child) for children in lists for child in children.split()]
    # Some kernels are built without those lists.
    other_pids = filter(str.isdigit, list_proc(""))
    return [int(other) for other in other_pids if read_stat(other)[1:2] == [b"%d" % pid]]


def list_process_groups() -> dict[int, list[int]]:
    """Return the pids of all processes, by process group."""
    groups: dict[int, list[int]] = {}
    for pid in map(int, filter(str.isdigit, list_proc(""))):
        with suppress(OSError):
            groups.setdefault(os.getpgid(pid), []).append(pid)
    groups.pop(0, None)  # kernel threads
    return groups


def list_group_members(leader: int) -> list[int]:
    """If `leader` is the newest process on the machine, the others need no scan."""
    is_newest = read_proc("loadavg").split()[-1:] == [b"%d" % leader]
    return [leader] if is_newest else list_process_groups().get(leader, [])


def read_cpu_seconds(pid: int) -> float:
    """Return the time of its main thread."""
    return sum(map(int, read_proc(f"{pid}/schedstat").split()[:1])) / 1e9


def read_resident_bytes(pid: int) -> int:
    return PAGE_BYTES * sum(map(int, read_proc(f"{pid}/statm").split()[1:2]))


def is_self_contained(pid: int) -> bool:
    """Return whether the process has nothing that its forks would share or lack."""
    mappings = (line.split() for line in read_proc(f"{pid}/maps").splitlines())
    # A read-only mapping of anonymous memory, shown as deleted, could be made writable again.
    has_shared_memory = any(
        fields[1].endswith(b"s") and (b"w" in fields[1] or fields[-1] == b"(deleted)")
        for fields in mappings
    )
    return (
        len(list_proc(f"{pid}/task")) == 1
        and not list_proc(f"{pid}/fd")
        and list_group_members(pid) == [pid]
        and not has_shared_memory
    )
