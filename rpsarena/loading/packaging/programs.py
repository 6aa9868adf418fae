"""Locate an installed program, and the files that it must be able to read.

Only the file system is inspected. Querying a program would run code that an entrant chose, outside
the sandbox.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from rpsarena.core.paths import has_separator

LIBRARY_DIRECTORIES = ("lib", "lib64")
VERSION_MANAGER_DIRECTORIES = ("versions", "installs")


def find_executable(name: str) -> str | None:
    """Search the absolute directories of PATH for `name`, which must be a bare file name."""
    if has_separator(name):
        return None
    # Given a bare name, `which` would also search the working directory on Windows.
    paths = (os.path.join(directory, name) for directory in os.get_exec_path())
    return next(filter(None, map(shutil.which, filter(os.path.isabs, paths))), None)


def iter_installation_paths(program: Path) -> Iterator[Path]:
    """Yield `program`, and the files and directories that were installed with it.

    The parent of its `bin` may also be a user's project, as after `python -m venv project`.
    """
    real_path = Path(os.path.realpath(program))
    yield real_path
    prefix = program.parent.parent
    # The shims of pyenv and similar managers select the real program at run time.
    is_shim = program.parent.name == "shims"
    if is_shim and any((prefix / name).is_dir() for name in VERSION_MANAGER_DIRECTORIES):
        yield prefix
    if (prefix / "pyvenv.cfg").is_file():
        yield prefix / "pyvenv.cfg"
        yield from _glob_libraries(prefix, ("python3*/site-packages", "pypy3*/site-packages"))
        yield from prefix.glob("Lib/site-packages")  # the layout on Windows
        for line in (prefix / "pyvenv.cfg").read_text("utf-8", "replace").splitlines():
            key, _, value = line.partition("=")
            if key.strip() == "home":
                yield from _iter_libraries(Path(value.strip(), program.name))
    if _has_windows_layout(real_path) or (
        real_path.parent.name == "bin"
        and not read_shebang(real_path)
        and not (real_path.parents[1] / "pyvenv.cfg").exists()
    ):
        yield from _iter_libraries(real_path)


def _has_windows_layout(program: Path) -> bool:
    """Return whether `program` is a Python whose standard library is in its own directory."""
    return program.name.startswith(("python", "pypy")) and (program.parent / "Lib/os.py").is_file()


def _iter_libraries(program: Path) -> Iterator[Path]:
    if _has_windows_layout(program):
        yield from (program.parent / name for name in ("Lib", "DLLs"))
        return
    prefix = program.parent.parent
    is_python = program.name.startswith(("python", "pypy"))
    is_java = (prefix / "lib/modules").is_file()
    if is_java:
        yield prefix / "conf"
    is_toolchain = not is_python and str(program.parent) in map(
        os.path.realpath, os.get_exec_path()
    )
    if is_toolchain or is_java or (prefix / "conda-meta").is_dir():
        yield from (prefix / name for name in (*LIBRARY_DIRECTORIES, "libexec"))
    else:
        pattern = "py*3*/" if is_python else re.split(r"[\W\d_]", program.name)[0] + "*/"
        yield from _glob_libraries(prefix, (pattern, "*.so", "*.so.*", "tcl*/", "tk*/"))


def _glob_libraries(prefix: Path, patterns: Iterable[str]) -> list[Path]:
    directories = [prefix / name for name in LIBRARY_DIRECTORIES]
    return sorted(path for pattern in patterns for lib in directories for path in lib.glob(pattern))


def read_shebang(program: Path) -> list[str]:
    with suppress(OSError), program.open("rb") as file:
        if file.read(2) == b"#!":
            return os.fsdecode(file.readline(300)).split()
    return []
