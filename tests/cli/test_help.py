"""The commands' flags are consistent with each other and with the library."""

import inspect
from collections import defaultdict

import pytest
import typer

import rpsarena
from rpsarena.cli.app import COMMANDS
from rpsarena.config.options import OPTION_TYPES

FUNCTION_NAMES = {
    "benchmark": "benchmark",
    "check": "check",
    "compare": "compare",
    "contest": "contest",
    "evolve": "simulate_evolution",
    "match": "play_match",
    "people": "measure_people",
    "rank": "rank",
    "replay": "replay",
    "report": "write_report",
    "reproduce": "reproduce",
    "tournament": "run_tournament",
    "tune": "tune_bot",
}
KEYWORDS_BY_FLAG = {"--from": "from_run", "--with": "with_bots"}
CLI_ONLY_FLAGS = {"--json", "--require"}
FLAGS_WITH_COMMAND_DEFAULTS = {"--budget", "--matches", "--out", "--rounds", "--seed"}


def get_flags(command_name):
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command()(COMMANDS[command_name])
    parameters = typer.main.get_command(app).params
    return {flag.opts[0]: flag for flag in parameters if flag.opts[0].startswith("--")}


def test_a_shared_flag_has_one_definition():
    definitions = defaultdict(set)
    for command_name in COMMANDS:
        for name, flag in get_flags(command_name).items():
            if (command_name, name) == ("report", "--out"):  # it also accepts a file
                continue
            help_text = flag.help
            if name in FLAGS_WITH_COMMAND_DEFAULTS:
                help_text = help_text.partition("  [default: ")[0]
            definitions[name].add((*flag.opts, flag.metavar, flag.default, help_text))
    assert "--seed" in definitions
    assert {name: values for name, values in definitions.items() if len(values) > 1} == {}


@pytest.mark.parametrize("command_name", FUNCTION_NAMES)
def test_each_flag_is_a_keyword_of_the_library_with_the_same_default(command_name):
    parameters = inspect.signature(getattr(rpsarena, FUNCTION_NAMES[command_name])).parameters
    for name, flag in get_flags(command_name).items():
        keyword = KEYWORDS_BY_FLAG.get(name, name[2:].replace("-", "_"))
        if keyword in parameters:
            default = parameters[keyword].default
            assert default is inspect.Parameter.empty or (default or None) == (flag.default or None)
        elif name.endswith("-column"):
            assert "columns" in parameters
        elif name not in CLI_ONLY_FLAGS:
            assert keyword in OPTION_TYPES and "options" in parameters


def test_help_groups_the_commands_and_truncates_no_summary(run_cli):
    output = " ".join(run_cli("--help").stdout.split())
    assert "Study how people play: play Play against a bot" in output
    for name, command in COMMANDS.items():
        summary = " ".join(inspect.getdoc(command).partition("\n\n")[0].split())
        assert f"{name} {summary}" in output
