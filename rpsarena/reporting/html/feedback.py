"""Each student's feedback page. It omits the seed and other students' names, code and errors."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from rpsarena.classroom.advice import list_advice
from rpsarena.classroom.results import Contest
from rpsarena.classroom.students import Student
from rpsarena.core.files import translate_write_errors
from rpsarena.core.outputs import is_output, remove_output, write_output, write_text_output
from rpsarena.reporting.html.report import Scale, get_jinja_environment


def write_feedback(contest: Contest, output_directory: Path) -> None:
    """Write feedback/, and for a graded contest feedback.zip."""
    renderer = FeedbackRenderer(contest)
    archive_pages: dict[str, str] = {}
    with translate_write_errors(output_directory):
        (output_directory / "feedback").mkdir(exist_ok=True)
        for old_page in filter(is_output, list((output_directory / "feedback").glob("*.html"))):
            remove_output(old_page)
    for student, row in zip(contest.students, contest.entrants, strict=True):
        page = renderer.render_page(student, row)
        write_text_output(output_directory / row["feedback"], page)
        if contest.rubric and (entry := student.entry) and not entry.is_unmatched:
            # All members of a team receive the file that is named after its submission.
            if (name := entry.submission.feedback_name) and entry.team:
                page = renderer.render_page(student, row | {"name": entry.team})
            archive_pages[name or Path(row["feedback"]).name] = page
    if contest.rubric:
        with (
            write_output(output_directory / "feedback.zip") as temporary_path,
            zipfile.ZipFile(temporary_path, "w") as archive,
        ):
            for name, page in archive_pages.items():
                # Without a timestamp, equal pages give an equal archive.
                content = page.encode(errors="replace")
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


class FeedbackRenderer:
    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._template = get_jinja_environment().get_template("feedback.html")
        self._labels = {name: f"rank {row.open_rank}" for name, row in contest.standings.items()}
        self._labels |= {name: f"{name} (house bot)" for name in contest.house_bot_names}

    def render_page(self, student: Student, row: dict[str, Any]) -> str:
        contest = self._contest
        cross_table = contest.results.cross_table
        name = student.entry.name if student.entry else ""
        opponents = []
        if name in contest.standings:
            bot_index = cross_table.names.index(name)
            indices = np.flatnonzero(~np.isnan(cross_table.means[bot_index])).tolist()
            opponents = [cross_table.get_cell(bot_index, index) for index in indices]
            opponents.sort(
                key=lambda cell: (cell.name not in contest.house_bot_names, cell.mean_score)
            )
        return self._template.render(
            row=row,
            is_unmatched=student.is_unmatched,  # if so, row["reason"] names others' files
            entry=student.entry,
            grade=contest.get_grade(student),
            advice=list_advice(contest, student),
            ranked_count=len(contest.standings),
            round_count=contest.results.accumulator.graph.rules.rounds,
            opponents=[cell._replace(name=self._labels[cell.name]) for cell in opponents],
            create_scale=Scale.from_values,
            patterns=contest.patterns.get(name, []),
            knockout_results=[
                (pairing.stage, pairing.winner == name)
                for pairing in contest.bracket
                if name in (pairing.bot_a, pairing.bot_b)
            ],
        )
