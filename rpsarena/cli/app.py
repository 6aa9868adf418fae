"""The Typer application: its commands, help and standard streams."""

import io
import logging
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from rpsarena import __version__
from rpsarena.cli.benchmark import run_benchmark_command
from rpsarena.cli.bots import run_bots_command
from rpsarena.cli.check import run_check_command
from rpsarena.cli.compare import run_compare_command
from rpsarena.cli.contest import run_contest_command
from rpsarena.cli.errors import handle_errors
from rpsarena.cli.evolve import run_evolve_command
from rpsarena.cli.flags import Command
from rpsarena.cli.match import run_match_command
from rpsarena.cli.new import run_new_command
from rpsarena.cli.people import run_people_command
from rpsarena.cli.play import run_play_command
from rpsarena.cli.rank import run_rank_command
from rpsarena.cli.replay import run_replay_command
from rpsarena.cli.report import run_report_command
from rpsarena.cli.reproduce import run_reproduce_command
from rpsarena.cli.study import run_study_command
from rpsarena.cli.tournament import run_tournament_command
from rpsarena.cli.tune import run_tune_command
from rpsarena.core.errors import escape_unprintable

log = logging.getLogger("rpsarena")

COMMAND_GROUPS: dict[str, dict[str, Command]] = {
    "Write and improve a bot": {
        "new": run_new_command,
        "check": run_check_command,
        "match": run_match_command,
        "compare": run_compare_command,
        "tune": run_tune_command,
        "benchmark": run_benchmark_command,
        "bots": run_bots_command,
    },
    "Hold a tournament or a class contest": {
        "tournament": run_tournament_command,
        "rank": run_rank_command,
        "contest": run_contest_command,
        "report": run_report_command,
        "evolve": run_evolve_command,
        "reproduce": run_reproduce_command,
    },
    "Study how people play": {
        "play": run_play_command,
        "study": run_study_command,
        "people": run_people_command,
        "replay": run_replay_command,
    },
}
COMMANDS = {name: command for group in COMMAND_GROUPS.values() for name, command in group.items()}


class _GroupedCommands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """List each command under its group, with the whole first line of its docstring."""
        width = max(map(len, COMMANDS))
        for title, commands in COMMAND_GROUPS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (name.ljust(width), (command.__doc__ or "").partition("\n")[0])
                        for name, command in commands.items()
                    ]
                )


app = typer.Typer(
    cls=_GroupedCommands,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"rpsarena {__version__}")
        raise typer.Exit


VersionFlag = Annotated[
    bool, typer.Option("--version", callback=_print_version, help="Print the version and exit.")
]


@app.callback()
def handle_global_flags(version: VersionFlag = False) -> None:
    """Run tournaments of iterated Rock-Paper-Scissors.

    \b
      rpsarena match gairps dllu1
      rpsarena tournament ectia2019
      rpsarena tournament my.py --against some/directory
    """


class _EscapingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return escape_unprintable(record.getMessage())


def _configure_streams() -> None:
    """Use UTF-8 for pipes and files, as Python 3.15 does. A Windows code page would lose names."""
    for stream in sys.stdin, sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            keeps_encoding = stream.isatty() or "PYTHONIOENCODING" in os.environ
            errors = "backslashreplace" if stream is sys.stderr else "replace"
            stream.reconfigure(encoding=None if keeps_encoding else "utf-8", errors=errors)


def run_app() -> None:
    _configure_streams()
    handler = logging.StreamHandler()
    handler.setFormatter(_EscapingFormatter())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    # Register only the requested command, since each one adds to the start-up time.
    for name in COMMANDS.keys() & sys.argv[1:2] or COMMANDS:
        app.command(name)(handle_errors(COMMANDS[name]))
    # An expanded glob would count as individually named bots, which need no --trust.
    app(prog_name="rpsarena", windows_expand_args=False)
