"""Unbuffered keyboard input from a Windows console."""

import msvcrt
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

END_OF_INPUT = "\x1a"  # Ctrl-Z
CTRL_C = "\x03"
POLL_INTERVAL_SECONDS = 0.005
# Arrow and function keys send a prefix and a letter: Down is P, Insert is R and Delete is S.
_SPECIAL_KEY = re.compile("[\x00\xe0].", re.DOTALL)


@contextmanager
def capture_keys() -> Iterator[None]:
    """`getch` needs no change of mode. Discard unread input on exit."""
    try:
        yield
    finally:
        _read_pending_keys()


def read_keys(timeout_seconds: float) -> str:
    """Return the pending keys, or "" on a timeout. A special key reads as a space."""
    deadline = time.monotonic() + timeout_seconds
    while not (keys := _read_pending_keys()) and time.monotonic() < deadline:
        time.sleep(POLL_INTERVAL_SECONDS)
    if CTRL_C in keys:  # it is a key, and no signal, while `getch` runs
        raise KeyboardInterrupt
    return keys


def _read_pending_keys() -> str:
    keys = b""
    while msvcrt.kbhit():
        keys += msvcrt.getch()
    return _SPECIAL_KEY.sub(" ", keys.decode("latin-1"))
