"""Requesting a built-in strategy's object code from the worker, for `create_bot`."""

from __future__ import annotations

import os
import pickle
import threading
import time
from contextlib import suppress
from typing import Any

from rpsarena.players.child.protocol import COMPILE_PREFIX, get_response_name

MIN_POLL_SECONDS = 0.0005
MAX_POLL_SECONDS = 0.05


def request_object_code(
    reply_fd: int, working_directory: str, strategy: str, params: dict[str, Any]
) -> Any:
    """Block until the worker has written the response file."""
    import json

    request = json.dumps([strategy, params, os.getpid(), threading.get_ident()]).encode()
    os.write(reply_fd, COMPILE_PREFIX + request + b"\n")
    path = os.path.join(working_directory, get_response_name(request))
    poll_seconds = MIN_POLL_SECONDS
    while True:
        # Windows denies access to a file until its renaming is complete.
        with suppress(FileNotFoundError, PermissionError), open(path, "rb") as file:
            object_code = pickle.load(file)
            break
        time.sleep(poll_seconds)
        poll_seconds = min(1.2 * poll_seconds, MAX_POLL_SECONDS)
    os.unlink(path)
    return object_code
