import logging
from enum import StrEnum
from typing import Annotated, Any

from typer import Argument, Exit, Option

from rpsarena.cli import EXIT_CHECK_FAILED
from rpsarena.cli.flags import AgainstFlag, JsonFlag, add_option_flags
from rpsarena.cli.output import finish_run
from rpsarena.config.options import DEFAULT_MARGIN, RunOptions

log = logging.getLogger(__name__)


class Requirement(StrEnum):
    BETTER = "better"
    NOT_WORSE = "not-worse"


ACCEPTED_VERDICTS = {
    Requirement.BETTER: ["better"],
    Requirement.NOT_WORSE: ["better", "no different"],
}
RequireFlag = Annotated[
    Requirement | None, Option(help="Exit with status 1 unless the verdict is this.")
]
MarginFlag = Annotated[
    float, Option(metavar="POINTS", help="The largest difference that counts as none.")
]


@add_option_flags(RunOptions, matches="as many as the verdict needs")
def run_compare_command(
    new: Annotated[str, Argument(metavar="NEW", help="The bot to test.")],
    old: Annotated[str, Argument(metavar="OLD", help="The baseline.")],
    options: dict[str, Any],
    against: AgainstFlag = None,
    margin: MarginFlag = DEFAULT_MARGIN,
    require: RequireFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Find out whether NEW is better than OLD, against a pool or head to head.

    It stops as soon as it has a verdict, so --matches is a maximum.

    \b
      rpsarena compare new.py old.py --against openspiel:all
      rpsarena compare my.py my.py@HEAD --against tweak --require not-worse
      rpsarena compare multi10 multi5
    """
    import rpsarena
    from rpsarena.reporting.terminal.verdict import render_comparison

    result = rpsarena.compare(new, old, against or (), margin=margin, **options)
    extra_json = result.get_verdict_row() | {"gaps": [gap._asdict() for gap in result.gaps]}
    try:
        finish_run(result.results, as_json, render_comparison(result, result.results), **extra_json)
    finally:  # this takes precedence over a forfeit's status
        if require and result.verdict not in ACCEPTED_VERDICTS[require]:
            log.error("--require %s failed: the verdict is '%s'.", require, result.verdict)
            raise Exit(EXIT_CHECK_FAILED)
