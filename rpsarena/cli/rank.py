from typing import Annotated, Any

from typer import Argument, Option

from rpsarena.cli.flags import (
    DEFAULT_RUN_DIRECTORY,
    AgainstFlag,
    JsonFlag,
    add_option_flags,
    create_budget_option,
)
from rpsarena.cli.output import finish_run, print_run_results
from rpsarena.config.options import BUDGET_PER_BOT, BUDGET_PER_TOP_BOT, DEFAULT_TOP, RankOptions

TopFlag = Annotated[int, Option(metavar="N", help="How many of the best bots to find.")]
BudgetFlag = Annotated[
    int | None,
    create_budget_option(f"{BUDGET_PER_BOT} per bot, plus {BUDGET_PER_TOP_BOT} times --top"),
]


@add_option_flags(RankOptions, out=DEFAULT_RUN_DIRECTORY)
def run_rank_command(
    bots: Annotated[list[str], Argument(metavar="CONFIG|BOT", help="A config, or the bots.")],
    options: dict[str, Any],
    against: AgainstFlag = None,
    top: TopFlag = DEFAULT_TOP,
    budget: BudgetFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Rank many bots, or race variants on a pool, with a fraction of the matches.

    \b
      rpsarena rank my.py some/directory --out ranked
      rpsarena rank sweep.yaml --against openspiel:all --top 1
    """
    from rpsarena.api.rank import RankingInterrupted, rank
    from rpsarena.reporting.terminal.ranking import render_ranking

    try:
        ranking = rank(bots, against or (), top=top, budget=budget, keep=True, **options)
    except RankingInterrupted as interrupt:
        print_run_results(interrupt.ranking, as_json, render_ranking(interrupt.ranking))
        raise
    finish_run(ranking, as_json, render_ranking(ranking))
