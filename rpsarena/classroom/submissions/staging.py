"""Copies one submission into its own directory, under the file names that its bot expects."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rpsarena.classroom.submissions.download import Submission
from rpsarena.core import limits
from rpsarena.core.errors import BotLoadError
from rpsarena.core.file_names import PathAllocator, unescape_file_names
from rpsarena.core.paths import sort_paths
from rpsarena.loading.packaging.archives import extract_archive, get_archive_suffix, is_ignored_name

COPY_SUFFIX = re.compile(r"-\d{1,2}(?=(\.tar)?\.\w+$|$)")
MAX_ZIP_DEPTH = 2
MAX_ZIPS_PER_LEVEL = 5


class StagedFiles(NamedTuple):
    directory: Path
    files: list[Path]  # with an aliased file under its alias only
    aliases: dict[Path, Path]  # helper-1.py is also staged as helper.py
    conflicts: dict[str, list[Path]]  # file names that several different files could have

    def get_relative_path(self, file: Path) -> Path:
        return Path(os.path.relpath(self.aliases.get(file, file), self.directory))


def stage_submission(submission: Submission, directory: Path) -> StagedFiles:
    """Copy the files into `directory`, without symlinks or system files, and extract zips."""
    sources = _list_sources(submission)
    files = list[Path]()
    conflicts = dict[str, list[Path]]()
    allocator = PathAllocator(directory)
    for name, paths in sources.items():
        if len(paths) > 1:
            # Numbered by content, so that upload ids have no effect.
            by_content = {path.read_bytes(): path for path in paths}
            paths = [by_content[content] for content in sorted(by_content)]
        names = _number_names(name, len(paths), set(sources)) if len(paths) > 1 else [name]
        for path, target_name in zip(paths, names, strict=True):
            files.append(shutil.copyfile(path, allocator.allocate_path(target_name)))
        if len(paths) > 1:
            conflicts[name] = files[-len(paths) :]

    aliases = dict[Path, Path]()
    if submission.layout and submission.layout.adds_copy_suffix:
        for base_name, paths in _group_copies(files, directory).items():
            if len({path.read_bytes() for path in paths}) > 1:
                conflicts[base_name] = paths
            elif base_name not in sources:
                alias = shutil.copyfile(paths[0], allocator.allocate_path(base_name))
                aliases |= dict.fromkeys(paths, alias)
    files = sort_paths({aliases.get(file, file) for file in files})

    for _ in range(MAX_ZIP_DEPTH):
        archives = [file for file in files if get_archive_suffix(file) == ".zip"]
        for archive in archives[:MAX_ZIPS_PER_LEVEL]:
            files.remove(archive)
            files += extract_archive(archive, archive.with_name(f"{archive.stem}_zip"))
    return StagedFiles(directory, sort_paths(files), aliases, conflicts)


def _group_copies(files: list[Path], directory: Path) -> dict[str, list[Path]]:
    """Group the files by their names without a -N suffix, which may be Canvas's or the student's.

    If data.txt exists, data-1.txt is a separate file. helper-1.py cannot be imported, so it
    is a copy of helper.py.
    """
    copies = defaultdict[str, list[Path]](list)
    names = {_get_original_name(file, directory) for file in files}
    for file in sort_paths(files):
        base_file = file.with_name(COPY_SUFFIX.sub("", file.name) or file.name)
        base_name = _get_original_name(base_file, directory)
        if file.suffix == ".py" or base_name not in names:
            copies[base_name].append(file)
    return copies


def _get_original_name(file: Path, directory: Path) -> str:
    return unescape_file_names(file.relative_to(directory).as_posix())


def _list_sources(submission: Submission) -> dict[str, list[Path]]:
    """Map each relative file name to its source files. Online entries count only if alone."""
    uploads = [upload for upload in submission.uploads if not upload.entry_type]
    sources = defaultdict[str, list[Path]](list)
    latest_dates: dict[str, datetime | None] = {}
    if all(upload.date for upload in uploads):
        uploads.sort(key=lambda upload: upload.date or datetime.min, reverse=True)
        if submission.layout and submission.layout.has_attempts:
            uploads = [upload for upload in uploads if upload.date == uploads[0].date]
    else:
        uploads = [upload._replace(date=None) for upload in uploads]
    files = (
        (upload, path)
        for upload in uploads or submission.uploads
        for path in _iter_files(upload.path)
    )
    total_bytes = 0
    for file_count, (upload, path) in enumerate(files, 1):
        total_bytes += path.stat().st_size
        if total_bytes > limits.MAX_BOT_FILES_BYTES or file_count > limits.MAX_BOT_FILES:
            limit = f"{limits.MAX_BOT_FILES:,} files or {limits.MAX_BOT_FILES_BYTES:,} bytes"
            raise BotLoadError(f"the submission exceeds the limit of {limit}.")
        name = upload.file_name if path == upload.path else _get_original_name(path, upload.path)
        if latest_dates.setdefault(name, upload.date) == upload.date:
            sources[name].append(path)
    return sources


def _iter_files(path: Path) -> Iterator[Path]:
    if path.is_symlink() or (path / "pyvenv.cfg").exists():
        return
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in sort_paths(path.iterdir()):
            if not is_ignored_name(child.name):
                yield from _iter_files(child)


def _number_names(name: str, count: int, used_names: set[str]) -> list[str]:
    """Return `count` names such as bot-1.py and bot-2.py, skipping `used_names`."""
    path = PurePosixPath(name)
    names = (str(path.with_stem(f"{path.stem}-{n}")) for n in range(1, count + len(used_names)))
    return [name for name in names if name not in used_names][:count]
