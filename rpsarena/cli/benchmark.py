from typing import Annotated, Any

from typer import Argument

from rpsarena.cli.flags import JsonFlag, add_option_flags
from rpsarena.cli.output import finish_run
from rpsarena.config.options import RunOptions


@add_option_flags(RunOptions, matches="100, and more against the worst opponents")
def run_benchmark_command(
    bot: Annotated[str, Argument(metavar="BOT", help="A built-in bot or a file.")],
    options: dict[str, Any],
    as_json: JsonFlag = False,
) -> None:
    """Score a bot on OpenSpiel's 43 RoShamBo bots, beside the published leaders.

    \b
      rpsarena benchmark my.py
      rpsarena benchmark openspiel:greenberg --matches 20
    """
    import rpsarena
    from rpsarena.reporting.terminal.benchmark import render_benchmark

    result = rpsarena.benchmark(bot, **options)
    estimates = {row.figure: row._asdict() for row in result.estimates}
    view = render_benchmark(result, result.opponents, result.results)
    finish_run(result.results, as_json, view, **estimates, worst_opponent=result.worst_opponent)
