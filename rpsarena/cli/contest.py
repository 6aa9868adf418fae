from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from rpsarena.cli import EXIT_FORFEITED
from rpsarena.cli.flags import (
    DEFAULT_RUN_DIRECTORY,
    EntryFlag,
    GradingFlag,
    JsonFlag,
    add_option_flags,
)
from rpsarena.cli.output import finish_run
from rpsarena.config.options import RunOptions

RosterFlag = Annotated[Path | None, Option(metavar="FILE", help="The class list, as CSV or xlsx.")]
HouseFlag = Annotated[
    list[str] | None, Option("--with", metavar="BOT", help="A house bot; can be repeated.")
]
NameColumnFlag = Annotated[str | None, Option(metavar="HEADER", help="The roster's names.")]
IdColumnFlag = Annotated[str | None, Option(metavar="HEADER", help="The roster's ids or logins.")]
KnockoutFlag = Annotated[int | None, Option(metavar="N", help="Seed the best N into a bracket.")]


@add_option_flags(RunOptions, matches="10, and fewer above 34 entrants", out=DEFAULT_RUN_DIRECTORY)
def run_contest_command(
    submissions: Annotated[
        Path, Argument(metavar="SUBMISSIONS", help="A directory or an archive.")
    ],
    options: dict[str, Any],
    roster: RosterFlag = None,
    house_bots: HouseFlag = None,
    knockout: KnockoutFlag = None,
    grading: GradingFlag = None,
    entry: EntryFlag = None,
    name_column: NameColumnFlag = None,
    id_column: IdColumnFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Run a class contest, from the download to the grades and each student's feedback.

    \b
      rpsarena contest submissions.zip
      rpsarena contest submissions.zip --roster grades.csv --grading rubric.yaml --knockout 8
    """
    import rpsarena
    from rpsarena.reporting.terminal.contest import render_contest

    result = rpsarena.contest(
        submissions,
        roster,
        house_bots or (),
        knockout=knockout,
        grading=grading,
        entry=entry,
        name_column=name_column,
        id_column=id_column,
        keep=True,
        **options,
    )
    bracket = [pairing._asdict() for pairing in result.bracket]
    finish_run(
        result.results, as_json, render_contest(result), entrants=result.entrants, bracket=bracket
    )
    if any(row["status"] == "failed" for row in result.entrants):
        raise Exit(EXIT_FORFEITED)
