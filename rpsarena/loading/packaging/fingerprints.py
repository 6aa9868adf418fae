"""Fingerprints that change when an installed file or directory changes."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

MAX_HASHED_BYTES = 4_000_000


def compute_file_fingerprint(path: Path) -> str:
    """Return the file's hash or, if hashing would slow every run, its size and mtime."""
    with suppress(OSError):
        metadata = path.stat()
        if metadata.st_size > MAX_HASHED_BYTES:
            return f"{metadata.st_size} {metadata.st_mtime_ns}"
        return hashlib.sha256(path.read_bytes()).hexdigest()
    return ""


def compute_tree_fingerprint(path: Path) -> str:
    """Hash a file's fingerprint, or the names, sizes and mtimes of a directory's files."""
    digest = hashlib.sha256(compute_file_fingerprint(path).encode())
    for directory, subdirectories, file_names in os.walk(path):
        subdirectories[:] = sorted(name for name in subdirectories if name != "__pycache__")
        for name in sorted(file_names):
            with suppress(OSError):
                metadata = os.stat(os.path.join(directory, name))
                digest.update(ascii((name, metadata.st_size, metadata.st_mtime_ns)).encode())
    return digest.hexdigest()
