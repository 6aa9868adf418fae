"""Unpacking a zip, a tar or a notebook into a folder, within limits."""

import io
import json
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from rpsarena.core import limits
from rpsarena.core.errors import BotLoadError
from rpsarena.core.files import read_bytes_with_limit
from rpsarena.loading.formats.detection import guess_format
from rpsarena.loading.packaging.access import PROGRAM_SUFFIXES

SUFFIXES = (".ipynb", ".zip", ".tar.gz", ".tgz", ".tar")
WRITEFILE = re.compile(
    r"\s*%%(?:write)?file\s+(-a\s+|--append\s+)?['\"]?([^\n'\"]*[^\s'\"])[^\n]*\n?"
)
MAGIC = re.compile(r"^([ \t]*)(?=[!%][a-zA-Z%])", re.MULTILINE)
LITTER = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini", "node_modules", "venv")
LINK = io.BytesIO()  # stands for the content of a link
UNREADABLE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError),
    *(RuntimeError, ValueError, LookupError, TypeError, AttributeError),  # a password, or odd JSON
)


def suffix_of(path: Path) -> str:
    """Nothing if it is no archive or notebook."""
    return next(filter(path.name.lower().endswith, SUFFIXES), "")


def is_litter(name: str) -> bool:
    """What systems and tools add, and nobody means to hand in."""
    return name.startswith((".", "~$")) or name.lower() in LITTER


def unpack(path: Path, folder: Path, is_a_class: bool = False) -> list[Path]:
    """Returns its files, without litter.

    A whole class may be larger than one bot, and its links are skipped, since one student's link
    must not stop the rest.
    """
    scale = limits.CLASS_SCALE if is_a_class else 1
    most_entries, most_bytes = scale * limits.ARCHIVE_ENTRIES, scale * limits.BOT_FILES_BYTES
    read = {".ipynb": _cells, ".zip": _zipped}.get(suffix_of(path), _tarred)
    files, room = dict[Path, None](), most_bytes
    try:
        for count, (name, content) in enumerate(read(path), 1):
            inner = PurePosixPath(name.replace("\\", "/"))
            if inner.is_absolute() or ".." in inner.parts:
                raise BotLoadError(f"{path}: '{name}' would be unpacked outside its folder.")
            if content is LINK and not is_a_class:
                raise BotLoadError(f"{path}: '{name}' is a link or a device. Pack the file itself.")
            data = content.read(room + 1) if content and content is not LINK else None
            room -= len(data or b"")
            if count > most_entries or room < 0:
                most = f"{most_entries:,} entries or {most_bytes:,} bytes"
                raise BotLoadError(f"{path}: it unpacks past the limit of {most}.")
            if data is not None and not any(map(is_litter, inner.parts)):
                (folder / inner).parent.mkdir(parents=True, exist_ok=True)
                (folder / inner).write_bytes(data)
                files[folder / inner] = None
    except UNREADABLE as error:
        kind = "a notebook" if read is _cells else "an archive"
        raise BotLoadError(
            f"{path}: it cannot be read as {kind}: {str(error).splitlines()[0]}"
        ) from None
    return sorted(files)


def contains_code(path: Path) -> bool:
    """Return whether `path` is an archive of source code, which may be a rival's submission."""
    if suffix := suffix_of(path):
        with suppress(*UNREADABLE):
            entries = islice(_zipped(path) if suffix == ".zip" else _tarred(path), limits.BOT_FILES)
            return any(name.endswith((".py", ".ipynb", *PROGRAM_SUFFIXES)) for name, _ in entries)
    return False


Entries = Iterator[tuple[str, IO[bytes] | None]]  # None for a folder


def _zipped(path: Path) -> Entries:
    with zipfile.ZipFile(path) as archive:
        for entry in archive.infolist():
            if stat.S_ISLNK(entry.external_attr >> 16):
                yield entry.filename, LINK
            else:
                yield entry.filename, None if entry.is_dir() else archive.open(entry)


def _tarred(path: Path) -> Entries:
    with tarfile.open(path) as archive:
        for entry in archive:
            is_plain = entry.isfile() or entry.isdir()
            yield entry.name, archive.extractfile(entry) if is_plain else LINK


def _cells(path: Path) -> Entries:
    """The files that its cells write. If none of them is a bot, also its other code as one file."""
    cells = json.loads(read_bytes_with_limit(path, limits.BOT_FILES_BYTES))["cells"]
    written, code = dict[str, str](), []
    for text in ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"):
        if found := WRITEFILE.match(text):
            name = re.sub(r"^/(kaggle/working|content)/", "", found[2])
            written[name] = written.get(name, "") * bool(found[1]) + text[found.end() :] + "\n"
        elif not text.lstrip().startswith("%%"):
            code.append(MAGIC.sub(r"\1pass  # ", text))
    if not any(name.endswith(".py") and _may_be_a_bot(text) for name, text in written.items()):
        written.setdefault(f"{path.stem}.py", "\n".join(code))
    yield from ((name, io.BytesIO(text.encode(errors="replace"))) for name, text in written.items())


def _may_be_a_bot(text: str) -> bool:
    try:
        return guess_format(text).format is not None
    except SyntaxError:
        return True  # its author will be told
