"""Waiting for a file that another program holds open. Windows cannot replace or delete one."""

import logging
import math
import os
import sys
import time
from pathlib import Path

from rpsarena.core.errors import InputError

log = logging.getLogger(__name__)

ERROR_SHARING_VIOLATION = 32
CLOSE_TIMEOUT_SECONDS = 2.0  # a virus scanner or an indexer holds a new file briefly
POLL_INTERVAL_SECONDS = 0.05


def wait_until_closed(path: Path) -> None:
    """After the timeout, ask a user at a terminal to close `path`, or else raise InputError."""
    deadline = time.monotonic() + CLOSE_TIMEOUT_SECONDS
    while _is_held_open(path):
        if time.monotonic() > deadline:
            cause = f"{path}: cannot be replaced, because another program has it open."
            if not (sys.stderr and sys.stderr.isatty()):
                raise InputError(
                    f"{cause} Close it and run the command again; stored matches are reused."
                )
            log.warning("%s Close it to continue, or press Ctrl-C.", cause)
            deadline = math.inf
        time.sleep(POLL_INTERVAL_SECONDS)


def _is_held_open(path: Path) -> bool:
    try:
        os.rename(path, path)  # changes nothing, but needs the same access as a replacement
    except OSError as error:
        return getattr(error, "winerror", None) == ERROR_SHARING_VIOLATION
    return False
