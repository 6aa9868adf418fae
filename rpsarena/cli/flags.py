"""The flags that commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rpsarena.config.options import OPTION_METADATA, OPTION_TYPES, Options, list_option_names

Command = Callable[..., None]

# How --help describes the defaults. A command overrides those that differ.
DEFAULT_DESCRIPTIONS = {
    "rounds": Options.rounds,
    "matches": Options.matches,
    "tie_band": "50 at 1000 rounds",
    "seed": "the stored run's, or random",
    "workers": "the usable cores",
}
DEFAULT_RUN_DIRECTORY = "under results/"

JsonFlag = Annotated[bool, Option("--json", help="Print only the result, as JSON.")]
EntryFlag = Annotated[
    str | None,
    Option(metavar="FILE:NAME", help="The bot in each submission: a file, a :NAME, or both."),
]
GradingFlag = Annotated[Path | None, Option(metavar="FILE", help="Award points by this rubric.")]
PlotFlag = Annotated[
    Path | None, Option(metavar="FILE", help="Plot the result as PNG, SVG or PDF.")
]
AgainstFlag = Annotated[
    list[str] | None,
    Option("--against", metavar="POOL", help="A bot, directory or glob to play; can be repeated."),
]


def create_budget_option(default_description: str) -> Any:
    help_text = _format_help("The maximum number of matches in all.", default_description)
    return Option(metavar="MATCHES", help=help_text)


def add_option_flags(
    options_type: type, **default_descriptions: str
) -> Callable[[Command], Command]:
    """Add a flag for each key of the TypedDict `options_type`, collected in `options`.

    `default_descriptions` overrides DEFAULT_DESCRIPTIONS. The library applies the defaults.
    """
    names = list_option_names(options_type)
    flags = [
        _create_option_flag(name, (DEFAULT_DESCRIPTIONS | default_descriptions).get(name))
        for name in names
        if OPTION_METADATA[name].help
    ]

    def decorate_command(command: Command) -> Command:
        @wraps(command)
        def run_command(**arguments: Any) -> None:
            options = {flag.name: arguments.pop(flag.name) for flag in flags}
            if "progress" in names:
                options["progress"] = True
            command(options=options, **arguments)

        parameters = dict(inspect.signature(command).parameters)
        del parameters["options"]
        return set_parameters(run_command, [*parameters.values(), *flags])

    return decorate_command


def _format_help(help_text: str, default_description: object) -> str:
    """Append the default in Typer's own notation."""
    return f"{help_text}  [default: {default_description}]" if default_description else help_text


def _create_option_flag(name: str, default_description: object) -> inspect.Parameter:
    metadata = OPTION_METADATA[name]
    help_text = _format_help(metadata.help, default_description)
    option = Option(f"--{name.replace('_', '-')}", metavar=metadata.metavar, help=help_text)
    return create_flag(name, OPTION_TYPES[name], option)


def create_flag(name: str, value_type: Any, option: Any) -> inspect.Parameter:
    """Return a keyword parameter that defaults to None."""
    annotation = Annotated[value_type | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def set_parameters(command: Command, parameters: list[inspect.Parameter]) -> Command:
    """Replace the signature of `command`, from which Typer builds its flags."""
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command
