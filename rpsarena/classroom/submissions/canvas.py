"""Finds where the owner's name ends in a Canvas file name.

A group's name may end in a number and a file's name may start with one, so team_1_101_9001_bot.py
is either user 101's bot.py or user 1's 9001_bot.py.
"""

import re
from collections.abc import Collection, Iterable

from rpsarena.classroom.names import normalize_text
from rpsarena.classroom.submissions.layouts import CANVAS_SUFFIX

type Fields = dict[str, str]  # the groups of a layout's pattern

SUFFIX = re.compile(CANVAS_SUFFIX)
MAX_GROUP_NUMBER_DIGITS = 2


def parse_canvas_names(
    file_names: Iterable[str], known_owners: Collection[str]
) -> dict[str, Fields]:
    """Return the fields of each Canvas file name. `known_owners` are normalized ids and groups."""
    parses = {name: fields for name in file_names if (fields := _list_parses(name))}
    unambiguous = [candidates[0] for candidates in parses.values() if len(candidates) == 1]
    owners = {(fields["name"], fields["id"]) for fields in unambiguous}
    lengths = {(key, len(fields[key])) for fields in unambiguous for key in ("id", "attachment")}

    def score_parse(fields: Fields) -> tuple[int, ...]:
        return (
            (fields["id"] in known_owners) + (normalize_text(fields["name"]) in known_owners),
            (fields["name"], fields["id"]) in owners,
            sum((key, len(fields[key])) in lengths for key in ("id", "attachment")),
            len(fields["name"]) if _has_plausible_numbers(fields) else -1,
        )

    return {name: max(candidates, key=score_parse) for name, candidates in parses.items()}


def _list_parses(file_name: str) -> list[Fields]:
    """Return every parse, by ascending length of the owner's name."""
    return [
        match.groupdict("") | {"name": file_name[:index]}
        for index in range(len(file_name))
        if (match := SUFFIX.fullmatch(file_name, index)) and not file_name[:index].endswith("_LATE")
    ]


def _has_plausible_numbers(fields: Fields) -> bool:
    """Group numbers are small, and a Canvas site has more attachments than users."""
    numbers = re.findall(r"_(\d+)", fields["name"])
    return all(len(number) <= MAX_GROUP_NUMBER_DIGITS for number in numbers) and (
        not fields["attachment"] or int(fields["attachment"]) > int(fields["id"])
    )
