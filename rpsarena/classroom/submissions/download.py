"""Splits a class's download into submissions, by the layout of its file names."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from rpsarena.classroom.submissions.canvas import Fields, parse_canvas_names
from rpsarena.classroom.submissions.layouts import LAYOUTS, SYSTEM_FILES, DownloadLayout, Submitter
from rpsarena.core.errors import InputError, normalize_name
from rpsarena.core.file_names import unescape_file_names
from rpsarena.core.paths import sort_paths
from rpsarena.loading.packaging.archives import extract_archive, get_archive_suffix, is_ignored_name

MAX_ARCHIVE_DEPTH = 2


class Upload(NamedTuple):
    path: Path  # a top-level file or directory of the download
    file_name: str  # without the layout's prefix
    entry_type: str = ""  # "text" or "link" for an online entry
    date: datetime | None = None
    feedback_name: str = ""


@dataclass
class Submission:
    key: str  # unique in the download
    owner_name: str  # of a student or a team; may be empty
    layout: DownloadLayout | None = None
    owner_id: str = ""
    is_late: bool = False
    uploads: list[Upload] = field(default_factory=list)
    submitters: list[Submitter] = field(default_factory=list)  # if the download lists them
    entry: str = ""  # the teacher's choice of its bot, as FILE, :NAME or FILE:NAME
    is_reassigned: bool = False  # the roster gives it to a student other than its uploader

    @property
    def name(self) -> str:
        if self.submitters:
            return self.submitters[0].name if len(self.submitters) == 1 else f"Team {self.owner_id}"
        return self.owner_name or self.owner_id or normalize_name(self.key)

    @property
    def feedback_name(self) -> str:
        """The name by which its system assigns a file of feedback.zip to it, or else ""."""
        if self.is_reassigned:  # the system would send the owner's page to the uploader
            return ""
        return min(self.uploads, key=lambda upload: bool(upload.entry_type)).feedback_name

    @property
    def upload_names(self) -> list[str]:
        """The names as they appear in the download."""
        return [normalize_name(upload.path.name) for upload in self.uploads]


@contextmanager
def open_download(path: Path, known_owners: Collection[str]) -> Iterator[list[Submission]]:
    """Yield the submissions in a directory, or in an archive that is extracted temporarily.

    `known_owners` are normalized ids and group names, which disambiguate Canvas's file names.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file or directory.")
    with tempfile.TemporaryDirectory() as working_directory:
        paths = [path]
        # The download may be nested in a directory, or in a second archive.
        while len(paths) == 1 and (
            paths[0].is_dir() or get_archive_suffix(paths[0]) not in ("", ".ipynb")
        ):
            directory = paths[0]
            if directory != path and parse_path(directory).layout:
                break
            if not directory.is_dir():
                if len(os.listdir(working_directory)) == MAX_ARCHIVE_DEPTH:
                    raise InputError(f"{path}: more than {MAX_ARCHIVE_DEPTH} nested archives.")
                directory = Path(tempfile.mkdtemp(dir=working_directory))
                extract_archive(paths[0], directory, is_class_download=True)
            paths = sort_paths(
                child for child in directory.iterdir() if not is_ignored_name(child.name)
            )
        if paths in ([], [path]):
            raise InputError(f"{path}: expected a directory or archive that contains submissions.")
        yield _group_paths(paths, known_owners)


def _group_paths(paths: list[Path], known_owners: Collection[str]) -> list[Submission]:
    submissions: dict[str, Submission] = {}
    upload_paths = [path for path in paths if path.name not in SYSTEM_FILES or path.is_dir()]
    for part in _parse_paths(upload_paths, known_owners):
        submission = submissions.setdefault(part.key, part)
        if submission is not part:
            submission.is_late |= part.is_late
            submission.uploads += part.uploads
    for layout in {submission.layout for submission in submissions.values()}:
        if layout and layout.read_submitters:
            for key, submitters in layout.read_submitters(paths[0].parent).items():
                if key in submissions:
                    submissions[key].submitters = submitters
    return sorted(submissions.values(), key=lambda submission: (submission.name, submission.key))


def parse_path(path: Path) -> Submission:
    """Return a submission whose only upload is `path`."""
    return next(_parse_paths([path], ()))


def _parse_paths(paths: list[Path], known_owners: Collection[str]) -> Iterator[Submission]:
    names = [unescape_file_names(path.name) for path in paths]
    canvas_fields = parse_canvas_names(names, known_owners)
    for path, name in zip(paths, names, strict=True):
        for layout in LAYOUTS.values():
            if match := re.fullmatch(layout.pattern, name):
                fields = canvas_fields[name] if layout is LAYOUTS["canvas"] else match.groupdict("")
                yield _create_submission(path, name, layout, defaultdict(str, fields))
                break
        else:
            suffix = "" if path.is_dir() else get_archive_suffix(path) or path.suffix
            stem = name[: len(name) - len(suffix)]
            yield Submission(name, normalize_name(stem), uploads=[Upload(path, name)])


def _create_submission(path: Path, name: str, layout: DownloadLayout, fields: Fields) -> Submission:
    file_name = "" if is_ignored_name(fields["file"]) else fields["file"]
    entry_type = fields["entry_type"].replace("txt", "text")
    prefix = name.removesuffix(fields["file"] or f"{entry_type}.html")
    feedback_name = layout.feedback_format.format_map(fields | {"prefix": prefix})
    date = layout.parse_date(fields["date"])
    return Submission(
        key=layout.key_format.format_map(fields),
        owner_name=fields["name"] and normalize_name(fields["name"]),
        layout=layout,
        owner_id=fields["id"],
        is_late=bool(fields["late"]),
        uploads=[Upload(path, file_name or name, entry_type, date, feedback_name)],
    )
