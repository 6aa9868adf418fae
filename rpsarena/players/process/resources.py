"""The process counts, file descriptors and disk space that bots' processes require."""

import shutil
import tempfile
import threading

from rpsarena.core.errors import InputError
from rpsarena.system.worker import get_open_file_limit, reserve_open_files

MAX_PROCESSES = 64  # per lockstep batch
MAX_IDLE_PROCESSES = 64  # per worker
FILES_PER_PROCESS = 6
MIN_FREE_DISK_BYTES = 1_000_000


def reserve_processes(process_count: int) -> None:
    reserve_open_files(FILES_PER_PROCESS * process_count)


def get_max_process_count() -> int:
    """Return the limit for one worker, assuming that every thread is a worker."""
    process_count = get_open_file_limit() // FILES_PER_PROCESS // threading.active_count()
    return max(2, min(MAX_PROCESSES, process_count))


def require_disk_space(byte_count: int) -> None:
    """A full disk makes bots fail, and that must not be stored as their fault."""
    directory = tempfile.gettempdir()
    if shutil.disk_usage(directory).free < byte_count + MIN_FREE_DISK_BYTES:
        raise InputError(
            f"{directory}: not enough free disk space to run bots. Finished matches are kept."
        )
