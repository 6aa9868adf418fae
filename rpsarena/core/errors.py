"""User-facing exceptions, and helpers that format their messages."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from rpsarena.core.file_names import unescape_file_names


class InputError(Exception):
    """Invalid input. The message names the file, the location and the cause."""


class BotLoadError(InputError):
    """A file exists, but cannot be loaded as a bot."""


class BotNotFoundError(BotLoadError):
    """A notebook or archive contains no bot."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. Its finished matches are stored in `directory`, unless that is None."""

    def __init__(self, directory: Path | None, summary: str = "") -> None:
        super().__init__(summary)
        self.directory = directory
        self.summary = summary  # of the partial result


def format_list(names: Sequence[str], max_count: int = 8) -> str:
    listed_names = names[:max_count]
    separator = "; " if any("," in name for name in listed_names) else ", "
    suffix = f" and {len(names) - max_count:,} more" if len(names) > max_count else ""
    return separator.join(listed_names) + suffix


def suggest_correction(word: str, candidates: Iterable[str], cutoff: float = 0.6) -> str:
    """Return a "Did you mean" sentence to append to a message, or "" if no candidate is close."""
    spellings = {candidate.lower(): candidate for candidate in candidates}
    matches = difflib.get_close_matches(word.lower()[:100], spellings, n=1, cutoff=cutoff)
    return f" Did you mean '{spellings[matches[0]]}'?" if matches else ""


def create_missing_extra_error(display_name: str, package: str, extra: str) -> InputError:
    alternative = f'in a checkout of rpsarena: pip install ".[{extra}]"'
    return InputError(f"{display_name} is missing: pip install {package} (or {alternative}).")


def escape_unprintable(text: str) -> str:
    """Escape newlines, terminal control codes and all other unprintable characters in `text`."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def normalize_name(text: str) -> str:
    """Return `text` escaped and in NFC, since some systems store "é" as two code points."""
    return escape_unprintable(unicodedata.normalize("NFC", unescape_file_names(text)))
