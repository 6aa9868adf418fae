"""Unbuffered keyboard input from a POSIX terminal."""

import os
import re
import select
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager

END_OF_INPUT = "\x04"  # Ctrl-D
# Arrow and function keys send these, and some end in a letter such as P, R or S.
_ESCAPE_SEQUENCE = re.compile(r"\x1b(O.|\[[0-9;]*.|.?)")


@contextmanager
def capture_keys() -> Iterator[None]:
    """Disable line buffering and echo on standard input. Discard unread input on exit."""
    original_attributes = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin, termios.TCSANOW)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, original_attributes)


def read_keys(timeout_seconds: float) -> str:
    """Return the pending keys, "" on a timeout, or END_OF_INPUT. A special key reads as a space."""
    if not select.select([sys.stdin], [], [], timeout_seconds)[0]:
        return ""
    keys = os.read(sys.stdin.fileno(), 4096).decode("latin-1")
    return _ESCAPE_SEQUENCE.sub(" ", keys) if keys else END_OF_INPUT
