"""Paths and globs as users type them, with the same result on every platform."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

from rpsarena.core.files import PathLike


def expand_home(path: PathLike) -> Path:
    """Expand a leading `~` or `~user`, which cmd and PowerShell pass on unchanged."""
    home, remainder = _split_home(os.fspath(path))
    return Path(home + remainder)


def _split_home(text: str) -> tuple[str, str]:
    """Return the expanded home directory that `text` starts with, or "", and the remainder."""
    # On Windows, `expanduser` takes any name that starts with a tilde for a user's.
    if (match := re.match(r"~[^/\\]*", text)) and os.path.isdir(os.path.expanduser(match[0])):
        return os.path.expanduser(match[0]), text[match.end() :]
    return "", text


def has_separator(text: str) -> bool:
    return "/" in text or "\\" in text


def normalize_glob(pattern: str) -> str:
    """Expand a leading `~`, and replace backslashes with slashes."""
    home, remainder = _split_home(pattern)
    return (glob.escape(home) + remainder).replace("\\", "/")


def expand_glob(pattern: str, directory: Path = Path(), recursive: bool = False) -> list[str]:
    """Return the sorted matches of `pattern`, with slashes, relative to `directory`."""
    names = glob.glob(normalize_glob(pattern), root_dir=directory, recursive=recursive)
    return sorted(name.replace(os.sep, "/") for name in names)


def sort_paths(paths: Iterable[Path]) -> list[Path]:
    """Sort case-sensitively, which `Path`'s own order is not on Windows."""
    return sorted(paths, key=lambda path: path.parts)


def make_relative(path: Path, start: Path) -> Path:
    """Return `path` relative to `start`, or absolute if they are on different drives."""
    try:
        return Path(os.path.relpath(path, start))
    except ValueError:
        return path.absolute()


def replace_directory(message: str, directory: Path, prefix: str) -> str:
    """Rewrite each path under `directory` in `message` as `prefix` and a path with slashes."""
    pattern = re.escape(f"{directory}{os.sep}") + "|" + re.escape(f"{directory.as_posix()}/")
    first, *parts = re.split(pattern, message)
    for index, part in enumerate(parts):
        path = re.split("[:,]", part, maxsplit=1)[0]
        parts[index] = path.replace(os.sep, "/") + part[len(path) :]
    return prefix.join([first, *parts])
