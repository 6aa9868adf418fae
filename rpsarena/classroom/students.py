"""The students of a contest, and the entries that they own alone or as a team."""

import re
from collections import Counter
from dataclasses import dataclass, field

from rpsarena.classroom.matching import has_unlisted_teams, match_submissions
from rpsarena.classroom.roster import RosterRow
from rpsarena.classroom.submissions.download import Submission

LATE_STATUS = re.compile(r"\d \w+ (late|zu spät)\b")


@dataclass(eq=False)
class Entry:
    """A submission in the contest. The members of a team share one."""

    submission: Submission
    team: str = ""
    is_unmatched: bool = False  # it has no certain owner, so it does not play
    error: str = ""  # why it does not play
    name: str = ""  # in the standings
    bot_file: str = ""
    other_bots: tuple[str, ...] = ()


@dataclass
class Student:
    """A row of entrants.csv: a roster row, or a submission without one."""

    name: str
    columns: dict[str, str] = field(default_factory=dict)  # from the roster
    entry: Entry | None = None
    is_possible_owner: bool = False  # of an unmatched entry, or of a team's with unknown members

    @property
    def is_unmatched(self) -> bool:
        return bool(self.entry and self.entry.is_unmatched)

    @property
    def entry_name(self) -> str:
        """The entry's name in the standings or, without an entry, the student's."""
        return self.entry.name if self.entry else self.name

    @property
    def is_late(self) -> bool:
        """Canvas marks it in the download, and Moodle's worksheet as in "2 hours late"."""
        has_late_status = bool(LATE_STATUS.search(self.columns.get("Status", "")))
        return bool(self.entry and (self.entry.submission.is_late or has_late_status))


def create_students(submissions: list[Submission], roster: list[RosterRow] | None) -> list[Student]:
    """Return a student for each roster row, and then one for each unmatched submission."""
    if not roster:
        students: list[Student] = []
        for submission in submissions:
            names = [person.name for person in submission.submitters] or [submission.name]
            entry = Entry(submission, submission.name if len(names) > 1 else "")
            students += (Student(name, entry=entry) for name in names)
    else:
        students = [Student(row.name, row.columns) for row in roster]
        matches = match_submissions(submissions, roster)
        for submission, match in zip(submissions, matches, strict=True):
            entry = Entry(submission, match.team, bool(match.error), match.error)
            submission.is_reassigned = match.is_reassigned
            if match.error:
                students.append(Student(submission.name, entry=entry))
            for index in match.row_indices:
                if match.error:
                    students[index].is_possible_owner = True
                else:
                    students[index].entry = entry
                    submission.entry = roster[index].get_cell("entry") or submission.entry
        if has_unlisted_teams(submissions, matches, roster):
            for student in students:
                student.is_possible_owner = True
    _disambiguate_names(students)
    _assign_entry_names(students)
    return students


def _disambiguate_names(students: list[Student]) -> None:
    name_counts = Counter(student.name for student in students)
    # An unmatched submission must not rename a student, whose alias and seeds follow the name.
    matched_counts = Counter(student.name for student in students if not student.is_unmatched)
    occurrences = Counter[str]()
    used_names = set(name_counts)
    for student in students:
        counts = name_counts if student.is_unmatched else matched_counts
        if counts[name := student.name] > 1:
            occurrences[name] += 1
            # A roster's order is stable between runs. Without a roster row, only an id is.
            owner_id = student.entry and not student.columns and student.entry.submission.owner_id
            student.name = _reserve_name(f"{name} ({owner_id or occurrences[name]})", used_names)


def _assign_entry_names(students: list[Student]) -> None:
    """Name each entry after its team, or else after its first roster row."""
    used_names = set[str]()
    # Individuals come first, so that they keep their names.
    for student in sorted(students, key=lambda student: bool(student.entry and student.entry.team)):
        if (entry := student.entry) and not entry.name:
            entry.name = _reserve_name(entry.team or student.name, used_names)


def _reserve_name(name: str, used_names: set[str]) -> str:
    while name in used_names:
        name += "'"
    used_names.add(name)
    return name
