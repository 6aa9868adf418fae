from typing import Annotated

from typer import Argument

from rpsarena.cli.flags import JsonFlag
from rpsarena.cli.output import print_result


def run_bots_command(
    name: Annotated[str | None, Argument(metavar="NAME", help="A bot to describe.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the built-in bots, or describe one with its parameters and source.

    \b
      rpsarena bots
      rpsarena bots gairps
    """
    if name is None:
        from rpsarena import list_bots
        from rpsarena.reporting.terminal.console import build_table

        descriptions = list_bots()
        listing = build_table("Built-in bots", ("<Name", "<Plays"), descriptions.items())
        print_result(as_json, lambda: descriptions, [listing])
    else:
        from rpsarena.loading.resolver import BotResolver
        from rpsarena.reporting.terminal.bot import render_bot

        entrant = BotResolver().resolve_bot(name)
        print_result(as_json, entrant.get_metadata, render_bot(entrant))
