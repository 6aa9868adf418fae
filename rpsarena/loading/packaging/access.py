"""Access control for data files in a directory that several entrants share."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rpsarena.core.errors import InputError
from rpsarena.core.paths import expand_glob
from rpsarena.loading.formats.detection import is_python_file

COMPILED_SUFFIXES = (".c", ".cc", ".cpp", ".h", ".hpp", ".java", ".go", ".rs")
# Source files whose text is searched for the names of other files.
PROGRAM_SUFFIXES = (".js", ".mjs", ".cjs", ".rb", ".sh", ".pl", ".lua", *COMPILED_SUFFIXES)
OTHER_CODE_SUFFIXES = (
    *(".jar", ".class", ".wasm", ".ts", ".php", ".r", ".jl", ".hs", ".ml", ".cs", ".kt", ".scala"),
    *(".swift", ".tcl", ".awk", ".exs", ".zig", ".dart", ".lisp", ".scm", ".rkt"),
    *(".exe", ".bat", ".cmd", ".ps1"),
)
EXECUTABLE_PREFIXES = (b"#!", b"\x7fELF")
GRANT_HINT = "To grant access, pass the path to --allow-read."


@dataclass(frozen=True)
class DataAccess:
    """All paths are resolved."""

    shared_directories: frozenset[Path] = frozenset()
    granted_files: frozenset[Path] = frozenset()  # by the organiser, with `allow_read`
    bot_directory: Path | None = None  # unrestricted even if a parent directory is shared

    def is_granted(self, path: Path) -> bool:
        return Path(os.path.realpath(path)) in self.granted_files

    def is_restricted(self, path: Path) -> bool:
        """Return whether `path` is in a shared directory, and not granted."""
        for directory in Path(os.path.realpath(path)).parents:
            if directory in self.shared_directories:
                return not self.is_granted(path)
            if directory == self.bot_directory:
                break
        return False

    def is_denied(self, path: Path) -> bool:
        return self.is_restricted(path) and not is_code(path)


def find_granted_files(patterns: Iterable[str]) -> frozenset[Path]:
    """Expand `patterns`, each of which is a file, a directory or a glob."""
    files: set[Path] = set()
    for pattern in patterns:
        names = [pattern] if os.path.exists(pattern) else expand_glob(pattern)
        if not names:
            raise InputError(f"allow_read: no path matches '{pattern}'.")
        for path in map(Path, names):
            files.update(file.resolve() for file in (path, *path.rglob("*")) if file.is_file())
    return frozenset(files)


def is_code(path: Path) -> bool:
    if not path.is_file():
        return False
    has_code_suffix = path.suffix.lower() in (*PROGRAM_SUFFIXES, *OTHER_CODE_SUFFIXES)
    if has_code_suffix or is_python_file(path) or path.name.lower() == "makefile":
        return True
    with path.open("rb") as file:
        return file.read(4).startswith(EXECUTABLE_PREFIXES)
