"""Terminal output of `contest`: about one screen for a class of any size."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from rich.console import RenderableType

from rpsarena.classroom.results import Contest
from rpsarena.classroom.roster_matcher import GROUP_ADVICE
from rpsarena.core.errors import format_list
from rpsarena.reporting.terminal.console import truncate_text
from rpsarena.reporting.terminal.standings import (
    MAX_SUMMARY_ERRORS,
    format_headline,
    render_summary,
)
from rpsarena.reporting.text import format_count, format_signed


def render_contest(contest: Contest) -> Iterator[RenderableType]:
    rows = list(zip(contest.students, contest.entrants, strict=True))
    counts = Counter(row["status"] for student, row in rows if not student.is_unmatched)
    yield (
        f"{format_headline(contest.results)}\n{format_count(counts.total(), 'student')}: "
        f"{counts['played']} played, {counts['failed']} failed and {counts['missing']} missing."
    )
    yield from render_summary(contest.results)
    # A team's members share one entry, which is reported once.
    failures = {
        student.entry.name: f"{student.entry.name} failed: {row['reason']}"
        for student, row in rows
        if student.entry and not student.is_unmatched and row["status"] == "failed"
    }
    yield from _render_errors(list(failures.values()), "So did {} more.")
    unmatched = [f"Not played: {row['reason']}." for student, row in rows if student.is_unmatched]
    yield from _render_errors(unmatched, "Nor were {} more that are not clearly one student's.")
    if names := [row["name"] for row in contest.submissions if row["other_bots"]]:
        yield f"Several bots came from {format_list(names, 3)}. submissions.csv says which counted."
    if duplicate_count := sum(1 for row in contest.entrants if row["same_code_as"]):
        yield (
            f"{duplicate_count} entries share their code (see same_code_as), which can be innocent."
        )
    if contest.bracket:
        final = contest.bracket[-1]
        result = f"{final.bot_a} {format_signed(final.score, 0)} against {final.bot_b}"
        yield f"{final.winner} won the knockout. The final: {result}."
    if contest.rubric:
        yield _format_grades(contest, contest.rubric.settings.max_points)
    yield "entrants.csv has every student, feedback/ a page for each, and report.html the rest."


def _format_grades(contest: Contest, max_points: float) -> str:
    rows = zip(contest.students, contest.entrants, strict=True)
    grades = [row["grade"] for student, row in rows if not student.is_unmatched]
    points = [grade for grade in grades if grade is not None] or [0]
    summary = (
        f"Grades run from {min(points):g} to {max(points):g} of {max_points:g}, with a median of "
        f"{round(median(points), 2):g}. Import grades.csv, and upload feedback.zip."
    )
    if count := grades.count(None):
        summary += (
            f" No grade was given to {format_count(count, 'student')} with an unclear submission."
        )
        if not any(student.is_unmatched for student in contest.students):
            summary += f" For teams, {GROUP_ADVICE}."
    return summary


def _render_errors(messages: list[str], overflow_template: str) -> Iterator[str]:
    """Yield the first `messages`, and `overflow_template` with the count of the omitted ones."""
    lines = [truncate_text(message) for message in messages[:MAX_SUMMARY_ERRORS]]
    if omitted_count := len(messages) - len(lines):
        lines.append(overflow_template.format(omitted_count))
    if lines:
        yield "\n".join(lines)
