from itertools import chain
from typing import Annotated, Any

from typer import Argument

from rpsarena.cli.flags import DEFAULT_RUN_DIRECTORY, AgainstFlag, JsonFlag, add_option_flags
from rpsarena.cli.output import finish_run
from rpsarena.config.options import RunOptions


@add_option_flags(RunOptions, out=DEFAULT_RUN_DIRECTORY)
def run_tournament_command(
    bots: Annotated[list[str], Argument(metavar="CONFIG|BOT", help="A config, or the bots.")],
    options: dict[str, Any],
    against: AgainstFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Play a round robin, or a gauntlet against a pool.

    \b
      rpsarena tournament ectia2019
      rpsarena tournament gairps dllu1 random --matches 50
      rpsarena tournament my.py --against some/directory
    """
    from rpsarena import run_tournament
    from rpsarena.reporting.terminal.paper import render_paper_tables
    from rpsarena.reporting.terminal.standings import render_standings

    results = run_tournament(bots, against or (), keep=True, **options)
    tables = render_paper_tables(results.paper) if results.paper else ()
    finish_run(results, as_json, chain(render_standings(results), tables))
