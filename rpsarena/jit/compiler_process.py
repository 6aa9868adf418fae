"""The main loop of a compiler subprocess. `compiler_pool.py` is its client."""

import gc
import os
import pickle
import sys
import threading
import traceback
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import BinaryIO

IDLE_TIMEOUT_SECONDS = 3


def main() -> None:
    gc.disable()  # collecting Numba's many small objects would take a fifth of the time
    requests: SimpleQueue[bytes] = SimpleQueue()
    # On Windows, a pending read of standard input would block the loading of Numba's libraries.
    request_pipe = open(os.dup(0), "rb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_read_requests, args=[request_pipe, requests], daemon=True).start()
    response_pipe = sys.stdout.buffer
    sys.stdout = sys.stderr
    with suppress(Empty, BrokenPipeError):
        while True:
            pickle.dump(_handle_request(requests.get(timeout=IDLE_TIMEOUT_SECONDS)), response_pipe)
            response_pipe.flush()
    os._exit(0)


def _read_requests(pipe: BinaryIO, requests: SimpleQueue[bytes]) -> None:
    """Fill `requests` from `pipe`. Exit the process at EOF, even during a compilation."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _handle_request(request: bytes) -> bytes | str:
    """Return object code, or a formatted traceback."""
    try:
        from rpsarena.jit.compiler import compile_object

        return compile_object(*pickle.loads(request))
    except Exception:
        return traceback.format_exc()
