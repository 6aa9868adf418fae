"""The argument and flags of the commands that read recorded games."""

import inspect
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rpsarena.cli.flags import Command, create_flag, set_parameters
from rpsarena.human.defaults import COLUMN_FLAGS

GamesPath = Annotated[
    Path, Argument(metavar="GAMES", help="A CSV, xlsx or ZIP file, or a directory or glob of them.")
]
COLUMN_HELP = {
    "player": "The person's name: one column, several such as session,subject, or none.",
    "round": "The round number: one column, or none.",
    "move": "The person's move. A COLUMN is a header, or a position from 1.",
    "opponent_move": "The opponent's move, or none if each player has a row of their own.",
    "game": "The game, if a person played several: one column, several, or none.",
}
CODES_OPTION = Option(metavar="R,P,S", help="The codes of the three moves, such as 0,1,2.")
BOTH_SIDES_OPTION = Option("--both-sides", help="Both players of a row are people.")
WHERE_OPTION = Option(
    metavar="COLUMN=VALUE", help="Keep only the rows with this value; can be repeated."
)


def add_column_flags(command: Command) -> Command:
    """Add the flags that control how the games are parsed. `command` receives them in `options`."""

    @wraps(command)
    def run_command(options: dict[str, Any], **arguments: Any) -> None:
        file_options = {name: arguments.pop(name) for name in ("codes", "both_sides", "where")}
        file_options["columns"] = {role: arguments.pop(f"{role}_column") for role in COLUMN_FLAGS}
        command(options=options | file_options, **arguments)

    flags = [
        create_flag("codes", str, CODES_OPTION),
        create_flag("both_sides", bool, BOTH_SIDES_OPTION),
        create_flag("where", list[str], WHERE_OPTION),
    ]
    for role, name in COLUMN_FLAGS.items():
        option = Option(name, metavar="COLUMN", help=COLUMN_HELP[role])
        flags.append(create_flag(f"{role}_column", str, option))
    return set_parameters(run_command, [*inspect.signature(command).parameters.values(), *flags])
