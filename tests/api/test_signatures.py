"""The library's static and documented signatures agree with its run-time behaviour."""

import ast
import inspect
import re
from pathlib import Path
from typing import get_args

import pytest
from helpers import ROOT

import rpsarena
from rpsarena.config.options import OPTION_TYPES, RunOptions

# Each function's command, and its required arguments.
FUNCTIONS = {
    "benchmark": ("benchmark", ["rock"]),
    "check": ("check", ["rock"]),
    "compare": ("compare", ["rock", "copy"]),
    "contest": ("contest", ["submissions"]),
    "LiveGame": ("play", []),
    "measure_people": ("people", ["games.csv"]),
    "play_match": ("match", ["rock", "copy"]),
    "rank": ("rank", ["rock"]),
    "replay": ("replay", ["games.csv", "rock"]),
    "reproduce": ("reproduce", []),
    "run_tournament": ("tournament", ["rock"]),
    "tune_bot": ("tune", ["nn2,memory=1..8", "rock"]),
}


def get_declared_options(function):
    (options_type,) = get_args(inspect.signature(function).parameters["options"].annotation)
    return set(options_type.__annotations__)


def get_accepted_options(function, *arguments):
    with pytest.raises(rpsarena.InputError, match="zzz: unknown key") as error_info:
        function(*arguments, zzz=1)
    return set(re.findall(r"\w+", str(error_info.value).split("Valid keys:")[1]))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_declares_the_options_that_it_and_its_command_accept(run_cli, name):
    command, arguments = FUNCTIONS[name]
    function = getattr(rpsarena, name)
    declared_options = get_declared_options(function)
    assert declared_options == get_accepted_options(function, *arguments)
    flags = re.findall(r"^  --([\w-]+)", run_cli(command, "--help").stdout, re.M)
    flag_options = {flag.replace("-", "_") for flag in flags} & OPTION_TYPES.keys()
    assert flag_options == declared_options - {"progress"}


def test_the_environments_declare_the_options_that_they_accept():
    pytest.importorskip("gymnasium")
    from rpsarena.env.single import RPSEnv
    from rpsarena.env.vector import RPSVectorEnv

    assert get_declared_options(RPSEnv) == get_accepted_options(RPSEnv)
    assert get_declared_options(RPSVectorEnv) == get_accepted_options(RPSVectorEnv, 2)


def test_every_option_is_declared_with_its_type_and_is_optional():
    # Path options also accept strings and any path-like object, and lists a single item.
    converted_names = "out", "adapter", "allow_read", "allow_env"
    converted_types = {name: OPTION_TYPES[name] for name in converted_names}
    assert RunOptions.__annotations__ | converted_types == OPTION_TYPES
    assert not RunOptions.__required_keys__


def test_the_static_exports_are_the_lazy_ones():
    tree = ast.parse(Path(rpsarena.__file__).read_text("utf-8"))
    (block,) = (node for node in tree.body if isinstance(node, ast.If))
    static_modules = {node.names[0].asname: node.module for node in block.body}
    names = *rpsarena.__all__, "create_study_app"
    assert static_modules == {name: getattr(rpsarena, name).__module__ for name in names}


def test_dir_lists_the_lazy_exports():
    assert set(rpsarena.__all__) <= set(dir(rpsarena))


def test_the_documented_keywords_exist():
    page = (ROOT / "docs/library.md").read_text("utf-8")
    calls = re.findall(r"^\| `(\w+)\(([\w, ]*)\)` \|", page.partition("## Results")[0], re.M)
    assert len(calls) > 10
    for name, keywords in calls:
        parameters = inspect.signature(getattr(rpsarena, name)).parameters
        assert set(keywords.replace(",", " ").split()) <= set(parameters), name


def test_every_result_type_is_exported():
    exports = [getattr(rpsarena, name) for name in rpsarena.__all__]
    for function in [*filter(inspect.isfunction, exports), rpsarena.LiveGame.answer]:
        return_type = inspect.signature(function, eval_str=True).return_annotation
        for result_type in get_args(return_type) or [return_type]:
            assert result_type in [*exports, str, Path]
