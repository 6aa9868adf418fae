"""How each learning management system names the top-level paths of a download."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import yaml

from rpsarena.core import limits
from rpsarena.core.errors import InputError, normalize_name
from rpsarena.core.files import read_bytes_with_limit

GRADESCOPE_METADATA = "submission_metadata.yml"
# A system adds these to a download: Gradescope, Brightspace and Classroom 50, in that order.
SYSTEM_FILES = (GRADESCOPE_METADATA, "index.html", "scores.csv")
CANVAS_FILE = r"((?P<attachment>\d+)_(?P<file>.+)|(?P<entry_type>text|link)\.html)"
CANVAS_SUFFIX = r"_(?P<late>LATE_)?(?P<id>\d+)_" + CANVAS_FILE
RECEIPT_OWNER = re.compile(r"[^:]+: *(.+) \((\S+)\)")  # "Name: Ann Lee (alee)"


class Submitter(NamedTuple):
    name: str
    ids: tuple[str, ...]


class DownloadLayout(NamedTuple):
    pattern: str  # optional groups: name, id, late, date, file and entry_type
    key_format: str  # stored in results.json, so it must stay stable
    roster_id_format: str = ""  # the id as a normalized roster cell, if a roster can have it
    user_id_headers: tuple[str, ...] = ()  # columns in which the id overrides a different name
    feedback_format: str = ""  # a returned file's path; `prefix` is all that precedes `file`
    adds_copy_suffix: bool = False  # whether a resubmitted helper.py becomes helper-1.py
    date_format: str = ""  # of an upload; a later file replaces an earlier one of the same name
    has_attempts: bool = False  # a later upload replaces all earlier files
    # Given the download's directory, it returns the submitters by submission key.
    read_submitters: Callable[[Path], dict[str, list[Submitter]]] | None = None

    def parse_date(self, text: str) -> datetime | None:
        """Return None for a date in another language."""
        with suppress(ValueError):
            padded_text = re.sub(r" (\d{3} [AP]M)$", r" 0\1", text)  # 111 is 1:11
            return datetime.strptime(padded_text, self.date_format) if text else None
        return None


def read_gradescope_submitters(directory: Path) -> dict[str, list[Submitter]]:
    path = directory / GRADESCOPE_METADATA
    if not path.exists():
        return {}
    content = read_bytes_with_limit(path, limits.MAX_ROSTER_BYTES)
    try:
        # This loader reads every value as a string, and ignores Ruby's tags.
        return {
            key: [
                Submitter(
                    normalize_name(person[":name"]),
                    (person.get(":sid", ""), person.get(":email", "")),
                )
                for person in submission[":submitters"]
            ]
            for key, submission in yaml.load(content, yaml.BaseLoader).items()
        }
    except yaml.YAMLError, AttributeError, KeyError, TypeError, RecursionError:
        raise InputError(
            f"{GRADESCOPE_METADATA}: expected :submitters: for each submission. Download it again."
        ) from None


def read_blackboard_submitters(directory: Path) -> dict[str, list[Submitter]]:
    """Only the receipt shows where the assignment's name ends and the username begins."""
    submitters = {}
    for path in sorted(directory.glob("*_attempt_*.txt")):
        match = re.fullmatch(LAYOUTS["blackboard"].pattern, path.name)
        if match and match["entry_type"] and path.is_file() and not path.is_symlink():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                if owner := RECEIPT_OWNER.fullmatch(file.readline(1000).strip()):
                    submitters[match["key"]] = [Submitter(normalize_name(owner[1]), (owner[2],))]
    return submitters


# The first matching layout applies.
LAYOUTS = {
    # A team has its group's name and id. The default group has no id.
    "moodle": DownloadLayout(
        r"(?P<name>.*?)(_(?P<id>\d+))?_assignsubmission_"
        r"(online(?P<entry_type>text)|[a-z]+)_?(?P<file>.*)",
        key_format="{name}_{id}",
        roster_id_format="participant{id}",
        feedback_format="{name}_{id}_assignsubmission_file/feedback.html",
    ),
    "blackboard": DownloadLayout(
        r"(?P<key>.+?_(?P<name>[^_]+))_attempt_(?P<date>\d{4}(-\d\d){5})"
        r"(_(?P<file>.+)|\.(?P<entry_type>txt))",
        key_format="{key}",
        date_format="%Y-%m-%d-%H-%M-%S",
        has_attempts=True,
        read_submitters=read_blackboard_submitters,
    ),
    "brightspace": DownloadLayout(
        r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<date>.*?\d.*?)( - (?P<file>.+))?",
        key_format="{id}",
        date_format="%b %d, %Y %I%M %p",
    ),
    "gradescope": DownloadLayout(
        r"submission_(?P<id>\d+)",
        key_format="submission_{id}",
        read_submitters=read_gradescope_submitters,
    ),
    "canvas_anonymous": DownloadLayout(
        r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{5}|\d*[A-Za-z][A-Za-z0-9]*)_" + CANVAS_FILE,
        key_format="anon_{id}",
        feedback_format="{prefix}feedback.html",
        adds_copy_suffix=True,
    ),
    # A team has its group's name and one member's user id.
    "canvas": DownloadLayout(
        r"(?P<name>.*?)" + CANVAS_SUFFIX,
        key_format="{id}",
        roster_id_format="{id}",
        user_id_headers=("id", "userid", "canvasid", "canvasuserid"),
        feedback_format="{prefix}feedback.html",
        adds_copy_suffix=True,
    ),
}
