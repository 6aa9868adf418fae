from typing import Annotated, Any

from typer import Option

from rpsarena.cli.flags import JsonFlag, PlotFlag, add_option_flags
from rpsarena.cli.games import GamesPath, add_column_flags
from rpsarena.cli.output import finish_command, print_result
from rpsarena.config.options import OutputOptions

ConditionFlag = Annotated[
    str | None, Option(metavar="COLUMN", help="The condition: one column, several, or none.")
]
ResponseTimeFlag = Annotated[
    str | None, Option(metavar="COLUMN", help="The response time, in s or ms: one column, or none.")
]
BlockSizeFlag = Annotated[
    int | None, Option(metavar="N", help="Measure each block of N rounds, for learning curves.")
]


@add_option_flags(OutputOptions)
@add_column_flags
def run_people_command(
    games: GamesPath,
    options: dict[str, Any],
    condition_column: ConditionFlag = None,
    response_time_column: ResponseTimeFlag = None,
    block_size: BlockSizeFlag = None,
    plot: PlotFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure how recorded people play: their moves, win rates, habits and predictability.

    \b
      rpsarena people games.csv --out measures
      rpsarena people study.xlsx --codes 1,2,3 --plot habits.pdf
      rpsarena people data.zip --condition-column bot_strategy --block-size 30
    """
    import rpsarena
    from rpsarena.human.result_files import build_people_json
    from rpsarena.reporting.terminal.people import render_people

    options["columns"] |= {"condition": condition_column, "response_time": response_time_column}
    result = rpsarena.measure_people(games, block_size=block_size, plot=plot, **options)
    print_result(
        as_json,
        lambda: build_people_json(result) | {"each_player": result.players},
        render_people(result),
    )
    finish_command(result.folder, has_failures=False)
