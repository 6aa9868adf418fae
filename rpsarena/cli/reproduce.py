from typing import Annotated, Any

from typer import Argument

from rpsarena.cli.flags import JsonFlag, add_option_flags
from rpsarena.cli.output import finish_run
from rpsarena.config.options import RunOptions


@add_option_flags(RunOptions, matches="100")
def run_reproduce_command(
    config: Annotated[str, Argument(metavar="CONFIG", help="A config with published figures.")],
    options: dict[str, Any],
    as_json: JsonFlag = False,
) -> None:
    """Compare a paper's figures with ours, allowing for sampling error.

    \b
      rpsarena reproduce ectia2019
      rpsarena reproduce ectia2019 --matches 20 --out quick
    """
    import rpsarena
    from rpsarena.reporting.terminal.paper import render_reproduction
    from rpsarena.reporting.terminal.standings import format_headline

    results = rpsarena.reproduce(config, **options)
    assert results.paper
    figures = [row._asdict() for row in results.paper.figures()]
    claims = [row._asdict() for row in results.paper.verdicts()]
    view = [format_headline(results), *render_reproduction(results.paper)]
    finish_run(results, as_json, view, figures=figures, claims=claims)
