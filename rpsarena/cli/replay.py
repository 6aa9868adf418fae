from typing import Annotated, Any

from typer import Argument

from rpsarena.cli.flags import JsonFlag, PlotFlag, add_option_flags
from rpsarena.cli.games import GamesPath, add_column_flags
from rpsarena.cli.output import finish_command, print_result
from rpsarena.config.options import ReplayOptions


@add_option_flags(ReplayOptions, seed="random")
@add_column_flags
def run_replay_command(
    games: GamesPath,
    bots: Annotated[list[str], Argument(metavar="BOT", help="The bots to score.")],
    options: dict[str, Any],
    plot: PlotFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Score bots on recorded people.

    \b
      rpsarena replay games.csv markov1 markov2 multi5
      rpsarena replay results/games multi5 --plot figures.png
    """
    import rpsarena
    from rpsarena.human.result_files import build_replay_json
    from rpsarena.reporting.terminal.replay import render_replay

    result = rpsarena.replay(games, bots, plot=plot, **options)
    print_result(as_json, lambda: build_replay_json(result), render_replay(result))
    finish_command(result.folder, bool(result.faults or result.left_out))
