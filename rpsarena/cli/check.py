from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rpsarena.cli import EXIT_CHECK_FAILED
from rpsarena.cli.flags import EntryFlag, GradingFlag, JsonFlag, add_option_flags
from rpsarena.cli.output import print_result
from rpsarena.config.options import CheckOptions

if TYPE_CHECKING:
    from rich.console import RenderableType

    from rpsarena.api.bot_checks import CheckResult

MAX_OUTPUT_LINES = 8

SubmissionFlag = Annotated[
    bool, typer.Option("--submission", help="Read each BOT as `contest` reads one submission.")
]
GradescopeFlag = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the points as Gradescope's results.json.")
]


@add_option_flags(CheckOptions, seed="0")
def run_check_command(
    bots: Annotated[list[str], typer.Argument(metavar="BOT", help="Files, directories or names.")],
    options: dict[str, Any],
    submission: SubmissionFlag = False,
    entry: EntryFlag = None,
    grading: GradingFlag = None,
    gradescope: GradescopeFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Check that bots load, and play legally, in time and repeatably.

    \b
      rpsarena check my.py
      rpsarena check class/ --time-limit 5
      rpsarena check my_directory --grading rubric.yaml
    """
    import rpsarena

    results = rpsarena.check(
        bots, submission=submission, entry=entry, grading=grading, gradescope=gradescope, **options
    )
    print_result(as_json, lambda: list(map(_build_json, results)), _render_results(results))
    if any(row.problem for row in results):
        raise typer.Exit(EXIT_CHECK_FAILED)


def _build_json(result: CheckResult) -> dict[str, Any]:
    return result._asdict() | {"criteria": [criterion._asdict() for criterion in result.criteria]}


def _render_grade(result: CheckResult) -> Iterator[RenderableType]:
    from rpsarena.reporting.terminal.console import build_table

    max_points = sum(criterion.max_points for criterion in result.criteria)
    title = f"{result.bot}: {result.grade:g} of {max_points:g} points, without any for rank"
    rows = (
        (row.name, f"{row.points:g} of {row.max_points:g}", row.detail) for row in result.criteria
    )
    yield build_table(title, ("<Criterion", "Points", "<Result"), rows)
    for criterion in result.criteria:
        if criterion.is_near:
            yield f"'{criterion.name}' is near its threshold, so the contest may differ."


def _render_results(results: list[CheckResult]) -> Iterator[RenderableType]:
    from rpsarena.reporting.terminal.console import build_table

    labels = {True: "yes", False: "NO", None: ""}
    header = "<Bot", "<Format", "<Dialect", "<Legal", "ms per match", "<Repeatable"
    rows = (
        (
            *(row.bot, row.format or "", row.dialect or "", labels[row.ms_per_match is not None]),
            "" if row.ms_per_match is None else f"{row.ms_per_match:,.1f}",
            labels[row.repeatable],
        )
        for row in results
    )
    yield build_table("Checked against random, beat-last and rock", header, rows)
    for row in results:
        if row.problem:
            yield row.problem if row.problem.startswith(row.bot) else f"{row.bot}: {row.problem}"
        if row.bot_file and row.bot_file != row.bot:
            yield f"{row.bot}: {row.bot_file} plays."
        if row.criteria:
            yield from _render_grade(row)
        if row.note:
            yield f"{row.bot}: {row.note}"
        if row.printed and (row.problem or len(results) == 1):
            lines = row.printed.splitlines()[-MAX_OUTPUT_LINES:]
            yield "\n  ".join([f"The last lines that {row.bot} printed:", *lines])
    has_remarks = any(
        row.note or any(criterion.points < criterion.max_points for criterion in row.criteria)
        for row in results
    )
    success_message = "All can play, but see above." if has_remarks else "All is well."
    failure_count = sum(bool(row.problem) for row in results)
    yield f"{failure_count} of {len(results)} failed." if failure_count else success_message
