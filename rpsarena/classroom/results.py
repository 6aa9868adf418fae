"""The results of a contest, with one row per student."""

import ntpath
import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import Any

from rpsarena.analysis.intervals import round_to_list
from rpsarena.analysis.knockout import KnockoutPairing
from rpsarena.analysis.metadata import ContestMetadata, ResultsDocument
from rpsarena.analysis.patterns import Pattern
from rpsarena.analysis.results import Results
from rpsarena.analysis.standings import Standing
from rpsarena.classroom.aliases import assign_aliases
from rpsarena.classroom.grading.gradebook import Gradebook, GradeRow
from rpsarena.classroom.grading.grades import Grade, add_contest_criteria, grade_own_play
from rpsarena.classroom.grading.rubric import Rubric
from rpsarena.classroom.names import normalize_text
from rpsarena.classroom.students import Student
from rpsarena.core.html_tables import render_html_table

STANDING_COLUMNS = (
    *("open_rank", "best_rank", "mean_score", "mean_score_low", "mean_score_high"),
    *("win_rate", "matches", "forfeits"),
)
DEFAULT_CONTEST_TITLE = "Rock-Paper-Scissors contest"
INTERMITTENT_REASON = "it fails to load intermittently"
POSSIBLE_OWNER_REASON = "a submission may be yours, but that is unclear; ask the teacher"


@dataclass(frozen=True)
class Contest:
    results: Results
    students: list[Student]
    house_bot_names: list[str]
    duplicates: dict[str, list[str]]  # by entry name, the other entries with the same code
    patterns: dict[str, list[Pattern]]
    bracket: list[KnockoutPairing]
    lead_paths: list[list[int]]  # for each of `bracket`, bot_a's running lead at equal intervals
    rubric: Rubric | None
    own_grades: dict[str, Grade]  # by entry name, without the rank and the late penalty

    @cached_property
    def standings(self) -> dict[str, Standing]:
        return {row.bot: row for row in self.results.standings}

    def compute_rank_range(self, name: str) -> tuple[int, int]:
        """Return the best and worst rank that the confidence intervals allow for `name`."""
        intervals = {
            bot: (row.mean_score_low or 0, row.mean_score_high or 0)
            for bot, row in self.standings.items()
        }
        low, high = intervals[name]
        better_count = sum(other_low > high for other_low, _ in intervals.values())
        worse_count = sum(other_high < low for _, other_high in intervals.values())
        return 1 + better_count, len(intervals) - worse_count

    def get_standing(self, student: Student) -> Standing | None:
        """Return the standing of the student's own bot or team, if it played."""
        return self.standings.get(student.entry.name) if student.entry else None

    def get_reason(self, student: Student) -> str:
        if not student.entry:
            return POSSIBLE_OWNER_REASON if student.is_possible_owner else "nothing was submitted"
        if not self.get_standing(student):
            return student.entry.error or INTERMITTENT_REASON
        if fault := self.results.faults.get(student.entry.name):
            details = f"first in round {fault.first.round}: {fault.first.cause}"
            return f"it forfeited {fault.matches} of its matches, {details}"
        return ""

    def get_grade(self, student: Student) -> Grade | None:
        """Return None without a rubric, or while it is unclear whose submission is whose."""
        if (
            not self.rubric
            or student.is_unmatched
            or (student.is_possible_owner and not student.entry)
        ):
            return None
        standing = self.get_standing(student)
        grade = self.own_grades[standing.bot] if standing else grade_own_play(self.rubric, None)
        rank = standing.open_rank if standing else None
        return add_contest_criteria(grade, self.rubric, rank, len(self.standings), student.is_late)

    def write_grades(self, path: Path, gradebook: Gradebook | None) -> None:
        """Without a roster's `gradebook`, the columns are name and grade."""
        rows = []
        for student in self.students:
            if not student.is_unmatched:
                grade = self.get_grade(student)
                reason = self.get_reason(student)
                comment = ". ".join(filter(None, [str(grade or ""), reason]))
                columns = student.columns if gradebook else {"name": student.name}
                rows.append(
                    GradeRow(columns, grade.points if grade else None, comment, bool(student.entry))
                )
        (gradebook or Gradebook(["name", "grade"], "grade")).write_grades(path, rows)

    @cached_property
    def entrants(self) -> list[dict[str, Any]]:
        """The rows of entrants.csv."""
        table = self.results.cross_table
        indices = {name: index for index, name in enumerate(table.names)}
        page_names = set[str]()
        rows = []
        roster_keys = dict.fromkeys(key for student in self.students for key in student.columns)
        has_teams = any(student.entry and student.entry.team for student in self.students)
        for student in self.students:
            entry = student.entry
            standing = self.get_standing(student)
            grade = self.get_grade(student)
            low, high = self.compute_rank_range(standing.bot) if standing else (None, None)
            row: dict[str, Any] = {
                "name": student.name,
                **({"team": entry.team if entry else ""} if has_teams else {}),
                "status": "played" if standing else "failed" if entry else "missing",
                **({"grade": grade.points if grade else None} if self.rubric else {}),
                "reason": self.get_reason(student),
                "same_code_as": "; ".join(self.duplicates.get(entry.name, ())) if entry else "",
                **{key: getattr(standing, key, None) for key in STANDING_COLUMNS},
                "rank_low": low,
                "rank_high": high,
            }
            for bot in self.house_bot_names:
                row[f"vs_{bot}"] = (
                    standing
                    and round_to_list([table.means[indices[standing.bot], indices[bot]]])[0]
                )
            row["alias"] = self.results.metadata["contest"]["aliases"][student.entry_name]
            row["feedback"] = f"feedback/{_reserve_file_name(student.name, page_names)}.html"
            for key in roster_keys:
                # A roster column "name" would duplicate the first column.
                if key != "name":
                    row[f"roster_{key}" if key in row else key] = student.columns.get(key, "")
            rows.append(row)
        return rows

    @property
    def submissions(self) -> list[dict[str, Any]]:
        """The rows of submissions.csv."""
        return [
            {
                "name": student.name,
                "handed_in": "; ".join(entry.submission.upload_names),
                "late": student.is_late,
                "bot_file": entry.bot_file,
                "other_bots": "; ".join(entry.other_bots),
            }
            for student in self.students
            if (entry := student.entry)
        ]

    def _repr_html_(self) -> str:
        return render_html_table(
            self.entrants,
            f"name status {'grade' if self.rubric else ''} open_rank mean_score reason",
        )


def add_contest_metadata(
    results: Results,
    students: list[Student],
    title: str | None,
    previous_run: ResultsDocument | None,
) -> Results:
    """`previous_run` is the output directory's previous results.json."""
    scores = {row.bot: row.mean_score for row in results.standings}
    previous_ranks: dict[str, int] = {}
    if previous_run:
        if scores != {row["bot"]: row["mean_score"] for row in previous_run["standings"]}:
            previous_ranks = {row["bot"]: row["open_rank"] for row in previous_run["standings"]}
        elif "contest" in previous_run:
            previous_ranks = previous_run["contest"]["previous_ranks"]
    entries = (student.entry for student in students if student.entry)
    metadata = ContestMetadata(
        title=title or DEFAULT_CONTEST_TITLE,
        aliases=assign_aliases((student.entry_name for student in students), results.folder),
        failures={
            entry.name: entry.error or INTERMITTENT_REASON
            for entry in entries
            if entry.name not in scores
        },
        previous_ranks=previous_ranks,
    )
    return replace(results, metadata=results.metadata | {"contest": metadata})


def _reserve_file_name(name: str, used_names: set[str]) -> str:
    """Return an unused stem of lowercase letters, digits and hyphens, valid on every platform."""
    words = map(normalize_text, re.split(r"[\W_]+", name))
    stem = "-".join(filter(None, words)).casefold()[:60] or "student"
    if ntpath.isreserved(stem):  # con.html is a device on Windows
        stem += "-student"
    candidates = chain([stem], (f"{stem}-{number}" for number in count(2)))
    file_name = next(candidate for candidate in candidates if candidate not in used_names)
    used_names.add(file_name)
    return file_name
