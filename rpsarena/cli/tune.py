from typing import Annotated, Any

from typer import Argument

from rpsarena.cli.flags import (
    DEFAULT_RUN_DIRECTORY,
    AgainstFlag,
    JsonFlag,
    add_option_flags,
    create_budget_option,
)
from rpsarena.cli.output import finish_run
from rpsarena.config.options import TUNING_BASE_BUDGET, TUNING_BUDGET_PER_OPPONENT, RankOptions

BotArgument = Annotated[
    str,
    Argument(
        metavar="BOT,NAME=LOW..HIGH,...",
        help="The bot, with ranges such as 1..8, 0.5..0.99 or 0.0001..1.0:log, or lists of values.",
    ),
]
BudgetFlag = Annotated[
    int | None,
    create_budget_option(f"{TUNING_BASE_BUDGET}, plus {TUNING_BUDGET_PER_OPPONENT} per opponent"),
]


@add_option_flags(RankOptions, out=DEFAULT_RUN_DIRECTORY)
def run_tune_command(
    bot: BotArgument,
    options: dict[str, Any],
    against: AgainstFlag = None,
    budget: BudgetFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Search for a bot's best parameters against a pool, and retest them on fresh matches.

    \b
      rpsarena tune my.py,depth=1..8,decay=0.5..0.99 --against some/directory
      rpsarena tune multi5,focus=1..100:log,predict=sample,likeliest --against nn2
    """
    import rpsarena
    from rpsarena.reporting.terminal.tuning import render_tuning

    result = rpsarena.tune_bot(bot, against or (), budget=budget, keep=True, **options)
    results = result.results
    view = render_tuning(result, result.best_params, result.trials, results)
    finish_run(results, as_json, view, **results.metadata["tuning"])
