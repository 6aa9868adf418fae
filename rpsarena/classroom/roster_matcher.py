"""Finds the roster rows that one submission's name, ids or group identify."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from rpsarena.classroom.names import (
    is_compatible_name,
    is_similar_name,
    normalize_id,
    normalize_text,
    split_words,
)
from rpsarena.classroom.roster import RosterRow
from rpsarena.classroom.submissions.download import Submission
from rpsarena.classroom.submissions.layouts import Submitter
from rpsarena.core.errors import format_list, normalize_name

GROUP_ADVICE = "the roster needs a column 'Group' that contains the team names"
OVERRIDE_ADVICE = (
    "put the name of the upload to grade in a roster column 'submission', in its owner's row"
)


class RosterMatch(NamedTuple):
    row_indices: set[int]  # the owners or, with an `error`, the possible owners
    team: str = ""
    error: str = ""  # for the teacher, since it may name other students
    is_reassigned: bool = False  # the download gives it to a student who is not among the owners


class RosterMatcher:
    def __init__(
        self, submissions: list[Submission], rows: list[RosterRow], ignored_rows: set[int]
    ) -> None:
        self._rows = rows
        self._by_name = defaultdict[str, set[int]](set)
        self._by_id = defaultdict[str, set[int]](set)
        self._by_group = defaultdict[str, set[int]](set)
        spellings = dict[str, str]()
        for index, row in enumerate(rows):
            if index in ignored_rows:
                continue
            words = split_words(row.name) if row.has_name else []
            for start in range(len(words)):  # the family name may come first
                self._by_name["".join(words[start:] + words[:start])].add(index)
            for cell in row.ids.values():
                for spelling in normalize_id(cell):
                    self._by_id[spelling].add(index)
            for cell in row.groups:
                for group in filter(None, {cell, *cell.split(", ")}):
                    spelling = spellings.setdefault(_normalize_group(group), normalize_name(group))
                    self._by_group[spelling].add(index)
        names = [submission.name for submission in submissions if not submission.layout]
        self._prefix = _find_common_prefix(names)
        self._has_teams = any(
            self._find_groups(submission) and not self._find_by_name(submission)
            for submission in submissions
        )
        self._ids_are_individual = any(
            self._find_by_name(submission) & self._find_by_id(submission)
            for submission in submissions
        )
        self._comparable_columns = {
            (id_index, header)
            for submission in submissions
            for submitter in submission.submitters
            for id_index, key in enumerate(map(normalize_text, submitter.ids))
            for row_index in self._find_by_keys([key])
            for header, cell in rows[row_index].ids.items()
            if key in normalize_id(cell)
        }

    def match_submission(self, submission: Submission) -> RosterMatch:
        label = f"'{submission.upload_names[0]}'"
        if submission.submitters:
            return self._match_submitters(submission, label)
        name_matches = self._find_by_name(submission)
        id_matches = self._find_by_id(submission)
        # A team may be named after a member, but only in Canvas does it also have a member's id.
        is_individual = any(
            not has_user_id(submission, self._rows[i]) for i in name_matches & id_matches
        )
        if not is_individual and (team_match := self._match_team(submission, label)):
            return team_match
        if (
            name_matches
            and not id_matches
            and self._ids_are_individual
            and all(_has_system_id(submission, self._rows[index]) for index in name_matches)
        ):
            name = self._rows[min(name_matches)].name
            error = f"{label} has the name of {name}, but a different id; {OVERRIDE_ADVICE}"
            return RosterMatch(name_matches, error=error)
        if name_matches:
            indices = name_matches & id_matches or name_matches | id_matches
        else:
            indices = {
                index for index in id_matches if self._is_owner(submission, self._rows[index])
            }
        if id_matches and not indices:
            error = (
                f"{label} has the id of {self._rows[min(id_matches)].name}, but a different name; "
                f"for teams, {GROUP_ADVICE}"
            )
            return RosterMatch(id_matches, error=error)
        if len({self._get_student_key(index) for index in indices}) != 1:
            row_count = f"{len(indices)} rows" if indices else "no row"
            error = f"{label} matches {row_count} of the roster; {OVERRIDE_ADVICE}"
            return RosterMatch(indices or self._find_similar(submission.name), error=error)
        return RosterMatch(indices)

    def _match_submitters(self, submission: Submission, label: str) -> RosterMatch:
        """An id takes precedence over a name. A teammate who is not in the roster is ignored."""
        owners = set[int]()
        errors = []
        for submitter in submission.submitters:
            indices, cause = self._match_submitter(submitter)
            owners |= indices
            if cause:
                errors.append(f"{submitter.name}, of {label}, {cause}; {OVERRIDE_ADVICE}")
        if errors:
            return RosterMatch(owners, error=errors[0])
        if not owners:
            error = (
                f"{submission.name}, of {label}, matches no row of the roster; {OVERRIDE_ADVICE}"
            )
            return RosterMatch(self._find_similar(submission.name), error=error)
        return RosterMatch(owners, submission.name if len(submission.submitters) > 1 else "")

    def _match_submitter(self, submitter: Submitter) -> tuple[set[int], str]:
        """Return the candidate rows and, if they are not certainly the submitter's, the cause."""
        emails = [text for text in submitter.ids if "@" in text]
        id_matches = self._find_by_keys(submitter.ids)
        name_matches = self._by_name[normalize_text(submitter.name)]
        login_matches = self._find_by_keys(email.partition("@")[0] for email in emails)
        indices = id_matches or name_matches | login_matches
        if not indices:
            return indices, ""
        if len({self._get_student_key(index) for index in indices}) > 1:
            return indices, "matches several rows of the roster"
        row = self._rows[min(indices)]
        if not id_matches and self._has_other_id(submitter, row):
            return indices, f"matches {row.name} by name or login, but has a different id"
        # A student may mistype their id. An email or a lone username is the account's own.
        is_verified = self._find_by_keys(emails) or (id_matches and len(submitter.ids) == 1)
        if row.has_name and not (is_verified or is_compatible_name(submitter.name, row.name)):
            return indices | name_matches, f"has the id of {row.name}, but a different name"
        return indices, ""

    def _has_other_id(self, submitter: Submitter, row: RosterRow) -> bool:
        """Return whether `row`, which has none of the submitter's ids, has a comparable one.

        A column is comparable if it matched another submitter. Rosters also have unrelated ids.
        """
        if any(
            id_index < len(submitter.ids) and submitter.ids[id_index] and header in row.ids
            for id_index, header in self._comparable_columns
        ):
            return True
        own_types = {"@" in text for text in submitter.ids if text}
        return own_types == {"@" in cell for cell in row.ids.values()} == {False, True}

    def _find_by_keys(self, ids: Iterable[str]) -> set[int]:
        keys = filter(None, map(normalize_text, ids))
        return set[int]().union(*(self._by_id[key] for key in keys))

    def _find_similar(self, name: str) -> set[int]:
        """Return the rows whose name may be another spelling of `name`."""
        return {index for index, row in enumerate(self._rows) if is_similar_name(name, row.name)}

    def _match_team(self, submission: Submission, label: str) -> RosterMatch | None:
        """Return None for an individual submission."""
        if not (self._has_teams and submission.layout):
            return None
        groups = self._find_groups(submission)
        members = set[int]().union(*(self._by_group[group] for group in groups))
        if len(groups) > 1:
            return RosterMatch(members, error=f"{label} matches the groups {format_list(groups)}")
        if groups:
            id_matches = {
                i for i in self._find_by_id(submission) if has_user_id(submission, self._rows[i])
            }
            if id_matches and not id_matches & members:
                name = self._rows[min(id_matches)].name
                error = f"{label} has the id of {name}, who is not in the group {groups[0]}"
                return RosterMatch(members | id_matches, error=error)
            return RosterMatch(members, groups[0])
        # Moodle's default group consists of the students who are in no group.
        members = {index for index, row in enumerate(self._rows) if not row.groups}
        if members and not submission.owner_id and not self._find_by_name(submission):
            return RosterMatch(members, submission.name)
        return None

    def _find_groups(self, submission: Submission) -> list[str]:
        """Return the groups that have the submission's name, preferring an exact spelling."""
        if not submission.layout:
            return []
        name = submission.owner_name
        key = normalize_text(name)
        groups = [group for group in self._by_group if normalize_text(group) == key]
        spelling = _normalize_group(name)
        exact_matches = [
            group for group in groups if _normalize_group(group.replace("_", " ")) == spelling
        ]
        return sorted(exact_matches or (groups if key else []))

    def _find_by_name(self, submission: Submission) -> set[int]:
        """Look up `owner_name` as a name, a login, an email or, without a `layout`, an id."""
        name = submission.owner_name
        if submission.layout and name.isdigit():  # such as a team's number
            return set()
        names = [name] if submission.layout else [name, name.removeprefix(self._prefix)]
        keys = filter(None, map(normalize_text, names))
        matches = set[int]().union(*(self._by_name[key] | self._by_id[key] for key in keys))
        if matches or submission.layout:
            return matches
        # A clone is named CLASSROOM-ASSIGNMENT-USERNAME, and each part may contain hyphens.
        suffixes = (name[hyphen.end() :] for hyphen in re.finditer("-", name))
        logins = (normalize_text(suffix) for suffix in suffixes if re.search("[a-zA-Z]", suffix))
        return next(filter(None, (self._by_id[login] for login in logins)), set())

    def _find_by_id(self, submission: Submission) -> set[int]:
        if not (submission.layout and submission.layout.roster_id_format and submission.owner_id):
            return set()
        return self._by_id[submission.layout.roster_id_format.format(id=submission.owner_id)]

    def _is_owner(self, submission: Submission, row: RosterRow) -> bool:
        """Return whether `row`, which has the submission's id but another name, is its owner."""
        assert submission.layout
        name = submission.owner_name
        is_blind = normalize_text(name + submission.owner_id) in map(
            normalize_text, row.ids.values()
        )
        shorter, longer = sorted([set(split_words(name)), set(split_words(row.name))], key=len)
        if is_blind or has_user_id(submission, row) or (len(shorter) > 1 and shorter <= longer):
            return True
        # Unless another submission confirms that ids are individual, this one may be a team's.
        can_be_team = not submission.layout.user_id_headers and not self._ids_are_individual
        return not can_be_team and (not row.has_name or is_compatible_name(name, row.name))

    def _get_student_key(self, index: int) -> object:
        """Return a key that is equal for duplicate rows, which have equal names and ids."""
        row = self._rows[index]
        return (normalize_text(row.name), *sorted(row.ids.items())) if row.ids else index


def _normalize_group(name: str) -> str:
    return " ".join(normalize_name(name).casefold().split())


def has_user_id(submission: Submission, row: RosterRow) -> bool:
    headers = submission.layout.user_id_headers if submission.layout else ()
    return any(submission.owner_id in normalize_id(row.ids.get(key, "")) for key in headers)


def _has_system_id(submission: Submission, row: RosterRow) -> bool:
    """Return whether `row` has an id that is comparable with `submission.owner_id`."""
    layout = submission.layout
    if not (layout and layout.roster_id_format and submission.owner_id):
        return False
    return any(key in row.ids for key in layout.user_id_headers or ["participant"])


def _find_common_prefix(names: list[str]) -> str:
    """Return the assignment's prefix of repository names: "rps-" for rps-ann and rps-al."""
    columns = zip(*(name.split("-")[:-1] for name in names), strict=False)
    common_columns = takewhile(lambda words: len(set(words)) == 1, columns)
    return "".join(f"{words[0]}-" for words in common_columns)
