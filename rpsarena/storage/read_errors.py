"""Messages for a result file that cannot be read back."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rpsarena.core.errors import InputError

RERUN_HINT = "Run the same command again to regenerate the files; stored matches are reused."


@contextmanager
def translate_read_errors(path: Path) -> Iterator[Path]:
    try:
        yield path
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. {RERUN_HINT}") from None
    except ValueError, LookupError, TypeError, csv.Error:
        raise InputError(f"{path}: the file is corrupt or was edited. {RERUN_HINT}") from None
