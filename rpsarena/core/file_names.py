"""A reversible escape for the names of extracted files that a file system may not store.

A character that Windows forbids moves to U+F000 plus its code, as in Cygwin and WSL. A name that
denotes a device, or collides with another by case or Unicode form, gets U+F000 as a prefix.
"""

import os
import re
from pathlib import Path, PurePosixPath

ESCAPE_OFFSET = 0xF000
FORBIDDEN_CHARACTER = re.compile(r'[\x01-\x1f<>:"|?*\\]|[. ]\Z')
UNESCAPE_TABLE = {ESCAPE_OFFSET + code: code or None for code in range(128) if code != ord("/")}


def unescape_file_names(text: str) -> str:
    return text.translate(UNESCAPE_TABLE)


class PathAllocator:
    """Maps distinct relative names to distinct paths in `directory`, which must start empty."""

    def __init__(self, directory: Path) -> None:
        self._paths: dict[tuple[str, ...], Path] = {(): directory}

    def allocate_path(self, name: str) -> Path:
        """Return the path for `name`, and create its parents. Create it before the next call."""
        parts = PurePosixPath(name).parts
        for length, part in enumerate(parts):
            if parts[: length + 1] not in self._paths:
                self._paths[parts[: length + 1]] = _choose_path(self._paths[parts[:length]], part)
        return self._paths[parts]


def _choose_path(directory: Path, name: str) -> Path:
    directory.mkdir(parents=True, exist_ok=True)
    name = FORBIDDEN_CHARACTER.sub(lambda match: chr(ESCAPE_OFFSET + ord(match[0])), name)
    # The prefix breaks `import aux`, so it is added only where the file system requires it.
    while _is_device(directory / name) or os.path.lexists(directory / name):
        name = chr(ESCAPE_OFFSET) + name
    return directory / name


def _is_device(path: Path) -> bool:
    r"""Windows resolves a name such as aux.py to `\\.\aux`, in any directory."""
    return os.path.abspath(path).startswith("\\\\.\\")
