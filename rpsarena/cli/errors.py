"""Convert a command's exceptions to a message and an exit status."""

import logging
import sys
from functools import wraps
from typing import Any

import typer

from rpsarena.cli import EXIT_BAD_INPUT, EXIT_INTERRUPTED
from rpsarena.cli.flags import Command
from rpsarena.core.errors import InputError, Interrupted, escape_unprintable
from rpsarena.system.shell import join_command

log = logging.getLogger(__name__)


def handle_errors(command: Command) -> Command:
    """Wrap `command` so that expected exceptions give a message and an exit status."""

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        try:
            command(**arguments)
        except InputError as error:
            log.error("Error: %s", error)
            raise typer.Exit(EXIT_BAD_INPUT) from None
        except BrokenPipeError:
            raise  # Typer exits silently if stdout's reader has closed the pipe
        except OSError as error:
            log.error("Error: %s: %s.", error.filename or "the system", error.strerror or error)
            raise typer.Exit(EXIT_BAD_INPUT) from None
        except Interrupted as interrupt:
            if interrupt.summary:
                stream = sys.stderr if arguments["as_json"] else sys.stdout
                print(escape_unprintable(interrupt.summary), file=stream)
            if directory := interrupt.directory:
                resume_arguments = [argument for argument in sys.argv[1:] if argument != "--fresh"]
                has_unique_directory = arguments["save_moves"] or arguments["trust"]
                if arguments["fresh"] or (has_unique_directory and not arguments["out"]):
                    resume_arguments += "--out", str(directory)
                log.error("Stopped. The finished matches are in %s. To resume, run:", directory)
                log.error("  rpsarena %s", join_command(resume_arguments))
            raise typer.Exit(EXIT_INTERRUPTED) from None

    return run_command
