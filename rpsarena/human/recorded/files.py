"""Select the files of games in a directory, a glob or a ZIP archive, and decompress them."""

import importlib
import logging
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression.zstd import ZstdError
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from rpsarena.core import limits
from rpsarena.core.errors import InputError, format_list
from rpsarena.core.paths import expand_glob, sort_paths
from rpsarena.human.recorded.formats import SIGNATURE_BYTES, validate_format

log = logging.getLogger(__name__)

TABLE_SUFFIXES = (".csv", ".xlsx", ".tsv")
COMPRESSION_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": "compression.zstd"}
SUFFIXES = (*TABLE_SUFFIXES, ".zip", *COMPRESSION_MODULES)
# zipfile raises RuntimeError for an encrypted member or an unknown compression method.
DECOMPRESSION_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, ZstdError),
    *(EOFError, RuntimeError, UnicodeError),
)
CHUNK_BYTES = 2**20
STUDY_BONUS_FILE = "bonuses.csv"
STUDY_SESSION_DIRECTORY = "sessions"
RESULT_FILE_HEADERS = {
    "replay.csv": b"bot,player,rounds,wins,",
    "players.csv": b"player,games,rounds,skipped,score,",
    "group.csv": b"measure,mean,mean_low,",
    "conditions.csv": b"condition,measure,mean,mean_low,",
    "blocks.csv": b"condition,block,first_round,last_round,measure,",
}


class InputFile(NamedTuple):
    path: Path  # for messages; an archive's member is below the archive's path
    content_path: Path


def list_files(path: Path) -> list[Path]:
    """Return the file `path`, or the files of games in the directory or glob `path`."""
    if os.path.isdir(path):
        paths = sort_paths(path.iterdir())
    elif os.path.exists(path) or not (paths := list(map(Path, expand_glob(str(path))))):
        return [path]
    files = [InputFile(file, file) for file in paths if not os.path.isdir(file)]
    return [file.path for file in _select_files(path, files)]


@contextmanager
def extract_files(path: Path) -> Iterator[list[InputFile]]:
    """Yield the files of games in `path` if it is compressed, or else `path` itself."""
    suffix = path.suffix.lower()
    if suffix != ".zip" and suffix not in COMPRESSION_MODULES:
        yield [InputFile(path, path)]
        return
    with TemporaryDirectory(prefix="rpsarena-") as directory:
        try:
            files = _decompress(path, Path(directory))
        except (OSError, *DECOMPRESSION_ERRORS) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{path}: cannot be decompressed: {cause}.") from None
        yield files if len(files) == 1 else _select_files(path, files)


def is_result_file(file: InputFile) -> bool:
    """Return whether `file` is an output of `replay` or `people`, which has no games."""
    prefix = RESULT_FILE_HEADERS.get(file.path.name)
    return bool(prefix and _read_head(file).startswith(prefix))


def validate_file_format(file: InputFile) -> None:
    validate_format(file.path, file.path.suffix.lower(), _read_head(file))


def _read_head(file: InputFile) -> bytes:
    with suppress(OSError), file.content_path.open("rb") as stream:  # `open_sheets` reports it
        return stream.read(SIGNATURE_BYTES)
    return b""


def _select_files(parent: Path, files: list[InputFile]) -> list[InputFile]:
    """Return the `files` of one suffix only, since the others may be copies."""
    files = [
        file
        for file in files
        if file.path.name[0] not in ".~"
        and file.path.name != STUDY_BONUS_FILE
        and not is_result_file(file)
    ]
    by_suffix = [[f for f in files if f.path.suffix.lower() == suffix] for suffix in SUFFIXES]
    if not any(by_suffix):
        message = f"{parent}: it contains no file that ends in {' or '.join(TABLE_SUFFIXES)}."
        try:
            for file in files:
                validate_file_format(file)
        except InputError as error:
            message += f" {error}"
        raise InputError(message)
    selected, *others = filter(None, by_suffix)
    if ignored := [file.path.name for group in others for file in group]:
        suffix = selected[0].path.suffix
        log.warning("Read only the %s files, and ignored: %s.", suffix, format_list(ignored))
    return selected


def _decompress(path: Path, directory: Path) -> list[InputFile]:
    """Write each file in `path` to `directory`, named by its index: its own name may be unsafe."""
    files = []
    byte_count = 0
    for index, (member_path, open_member) in enumerate(_list_members(path)):
        files.append(InputFile(member_path, directory / str(index)))
        with open_member() as source, files[-1].content_path.open("wb") as target:
            while chunk := source.read(CHUNK_BYTES):
                byte_count += target.write(chunk)
                if byte_count > limits.MAX_GAMES_FILE_BYTES:
                    raise InputError(
                        f"{path}: its decompressed size exceeds the limit of "
                        f"{limits.MAX_GAMES_FILE_BYTES:,} bytes."
                    )
    return files


def _list_members(path: Path) -> Iterator[tuple[Path, Callable[[], IO[bytes]]]]:
    """Yield the path and the opener of each file in the compressed file `path`."""
    if module := COMPRESSION_MODULES.get(path.suffix.lower()):
        yield path / path.stem, partial(importlib.import_module(module).open, path)
        return
    with zipfile.ZipFile(path) as archive:
        members = [
            (PurePosixPath("/", member.filename.replace("\\", "/")), member)
            for member in archive.infolist()
            if not member.filename.endswith(("/", "\\"))
        ]
        session_directories = {
            name.parent / STUDY_SESSION_DIRECTORY for name, _ in members if name.match("game-*.csv")
        }
        for name, member in sorted(members, key=lambda item: item[0]):
            is_hidden = name.name.startswith(".")  # such as macOS's resource forks
            if not is_hidden and session_directories.isdisjoint(name.parents):
                if member.flag_bits & 1:
                    raise InputError(f"{path}: it is password-protected. Extract it.")
                yield path.joinpath(*name.parts[1:]), partial(archive.open, member)
