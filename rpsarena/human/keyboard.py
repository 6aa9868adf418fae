"""Parse a person's moves from key presses or from piped standard input."""

import re
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

from rpsarena.core.errors import InputError
from rpsarena.core.game import MOVE_LETTERS, MOVE_NAMES, MOVE_SPELLINGS
from rpsarena.system import terminal

POLL_INTERVAL_SECONDS = 0.2
WORD_TIMEOUT_SECONDS = 1.5
KEY_PAUSE_SECONDS = 0.12  # longer than the interval at which a held key repeats
QUIT = "Q"
CONFIRM = "Y"


class KeyPress(NamedTuple):
    key: str
    time: float  # by `time.monotonic`


class WordFilter:
    """A word's first key plays a move immediately, so its other keys must be ignored."""

    def __init__(self) -> None:
        self._word = ""
        self._last_key_time = 0.0

    def accept_key(self, key: str, now: float) -> bool:
        """Record `key`, and return False if it continues a word."""
        word = self._word + key
        is_prefix = len(word) > 1 and any(name.startswith(word.lower()) for name in MOVE_SPELLINGS)
        # A misspelled word continues until the timeout or a key that is not a letter.
        has_timed_out = now - self._last_key_time >= WORD_TIMEOUT_SECONDS
        is_typo = (
            not has_timed_out and key.isalpha() and self._word not in ("", QUIT, *MOVE_LETTERS)
        )
        is_continuation = is_prefix or is_typo
        self._word = word if is_continuation else key if key.isalpha() else ""
        if self._word.lower() in MOVE_NAMES:  # not MOVE_SPELLINGS: "scissor" may continue
            self._word = ""
        self._last_key_time = now
        return not is_continuation


def read_keyboard_moves(is_study: bool) -> Iterator[KeyPress | None]:
    """Yield each move, QUIT or CONFIRM, and None before each poll so that the caller can redraw.

    In a study, keys with no pause between them count only if they are one move. A held key and
    keys that were typed ahead then play nothing.
    """
    word_filter = WordFilter()
    while True:
        yield None
        keys = terminal.read_keys(POLL_INTERVAL_SECONDS)
        now = time.monotonic()
        if is_study and keys:
            while terminal.END_OF_INPUT not in keys and (
                more_keys := terminal.read_keys(KEY_PAUSE_SECONDS)
            ):
                keys += more_keys
        letters = [key for key in keys.upper() if word_filter.accept_key(key, now)]
        is_ambiguous = is_study and sum(key in MOVE_LETTERS for key in letters) > 1
        for key in letters:
            if key == terminal.END_OF_INPUT:
                return
            if key in (QUIT, CONFIRM) or (key in MOVE_LETTERS and not is_ambiguous):
                yield KeyPress(key, now)


def read_piped_moves() -> Iterator[str]:
    for line_number, line in enumerate(sys.stdin, 1):
        for word in re.findall(r"[^\s,;\ufeff]+", line.lower()):
            match = re.fullmatch(r"([rps]*)(q|quit)?", MOVE_SPELLINGS.get(word, word).lower())
            if not match:
                cause = f"unknown move '{word[:40]}'. Expected R, P, S or a move's name."
                raise InputError(f"standard input, line {line_number}: {cause}")
            yield from match[1].upper()
            if match[2]:
                return
