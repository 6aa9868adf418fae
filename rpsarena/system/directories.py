"""Creating and deleting bots' working directories."""

from __future__ import annotations

import os
from contextlib import suppress


def write_files(files: dict[str, bytes], directory: str) -> None:
    for name, content in files.items():
        path = os.fsencode(directory) + b"/" + name.encode(errors="surrogateescape")
        if "/" in name:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o700), "wb") as file:
            file.write(content)


def clear_directory(directory: str) -> None:
    """Unlike `shutil.rmtree`, this handles subdirectories of any mode and depth."""
    while names := os.listdir(directory):
        for path in (os.path.join(directory, name) for name in names):
            if not _is_directory(path):
                os.unlink(path)
                continue
            os.chmod(path, 0o700)
            for child in (os.path.join(path, name) for name in os.listdir(path)):
                if _is_directory(child):
                    os.chmod(child, 0o700)
                os.rename(child, os.path.join(directory, os.urandom(8).hex()))
            os.rmdir(path)


def remove_directory(directory: str) -> None:
    with suppress(OSError):
        clear_directory(directory)
        os.rmdir(directory)


def _is_directory(path: str) -> bool:
    return os.path.isdir(path) and not (os.path.islink(path) or os.path.isjunction(path))
