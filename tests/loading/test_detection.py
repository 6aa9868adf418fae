"""A bot plays as intended or is rejected with the cause, and other files are skipped."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from helpers import CASES, write_file

import rpsarena
from rpsarena.system.shell import PYTHON_COMMAND

NON_BOTS = {
    "comment": "# Prints the output of each match.\nprint(1)",
    "local variable": "def format_row(row):\n    output = str(row)\n    return output",
    "report": "import json\noutput = json.dumps({})\nprint(output)",
    "subprocess": "import subprocess, sys\noutput = subprocess.check_output(sys.argv[1:])",
    "training": "def train(optimizer):\n    optimizer.step()",
    "evaluation": "def evaluate_agent(name):\n    print(name)",
    "python 2 runner": "import sys\noutput = open(sys.argv[1]).read()\nprint output",
    "executor": "import sys\nexec(open(sys.argv[1]).read())",
    "program": "while True:\n    output = 'P'\n    print(output, flush=True)\n    input()",
    "harness": """
        def dummy(observation, configuration): return 0
        def main(): print(dummy(None, None))
        if __name__ == "__main__": main()
    """,
}


@pytest.fixture(autouse=True)
def copy_cases(tmp_path):
    shutil.copytree(CASES / "bots", tmp_path, dirs_exist_ok=True)


def get_failure_message(bot):
    """Return the load error of `bot`, or the cause of its forfeit."""
    try:
        (fault,) = rpsarena.play_match(bot, "rock", rounds=5).results.faults.values()
    except rpsarena.InputError as error:
        return str(error)
    return fault.first.cause


@pytest.mark.parametrize("name", NON_BOTS)
def test_a_file_that_is_not_a_bot_is_skipped(name):
    write_file("with_runner/other.py", NON_BOTS[name])
    results = rpsarena.run_tournament("with_runner", matches=1, rounds=5)
    assert sorted(row.bot for row in results.standings) == ["echo", "paper"]
    assert not results.faults and not results.left_out
    skipped_names = {Path(entry["path"]).name for entry in results.metadata["passed_over"]}
    assert skipped_names == {"runner.py", "other.py"}
    assert sorted(row.bot for row in rpsarena.check("with_runner", rounds=5)) == ["echo", "paper"]


@pytest.mark.parametrize("source", ["ouput = 'R'", "def f():\n    output = input or 'R'\nf()"])
def test_a_broken_bot_is_not_skipped(source):
    write_file("with_runner/broken.py", source)
    assert "broken" in rpsarena.run_tournament("with_runner", matches=1, rounds=5).faults


@pytest.mark.parametrize(
    "source",
    [
        "def main():\n    print('P')\nmain()",
        "def report(score):\n    print(score)",
        "def agent(obs, conf): return 1\ndef main(): pass",
    ],
)
def test_a_function_that_returns_none_does_not_play_rock(source):
    assert "played None" in get_failure_message(write_file("a.py", source))


def test_a_kaggle_agent_may_return_none():
    bot = write_file("a.py", "def choose(state, config):\n    if state.step: return 1")
    assert rpsarena.play_match(bot, "rock", rounds=5).score == 4


@pytest.mark.parametrize(
    ("bot", "hints"),
    [
        ("stdio_program.py", [f"command: [{PYTHON_COMMAND}, stdio_program.py]"]),
        ("course_function.py", ["--adapter"]),
        ("old_numpy.py", ["older NumPy", "--python"]),
    ],
)
def test_an_error_includes_a_hint(bot, hints):
    error = get_failure_message(bot)
    assert all(hint in error for hint in hints), error


@pytest.mark.parametrize("command", ["./crlf.sh", "sh crlf.sh"])
def test_crlf_line_endings_in_a_script_are_reported(command):
    Path("crlf.sh").write_bytes(b"#!/bin/sh\r\necho P\r\nwhile read -r m; do echo P; done\r\n")
    assert "crlf.sh has CRLF line endings" in get_failure_message({"command": command})


@pytest.mark.parametrize(
    "bot",
    [
        "team/bot.py",
        "history_function.py",
        pytest.param("digits.yaml", marks=pytest.mark.posix),
        "child_process.py",
    ],
)
def test_each_example_file_plays_paper(bot):
    assert rpsarena.play_match(bot, "rock", rounds=5, matches=2).score == 5


def test_relative_imports_reach_the_package_and_its_parents():
    write_file("repo/__init__.py", "")
    write_file("repo/lib/moves.py", "from . import table\nMOVES = table.MOVES")
    write_file("repo/lib/table.py", "MOVES = 'RPS'")
    write_file("repo/agents/__init__.py", "INDEX = 1")
    source = """
        from . import INDEX
        from ..lib.moves import MOVES
        def player(prev_play): return MOVES[INDEX]
    """
    assert rpsarena.play_match(write_file("repo/agents/a.py", source), "rock", rounds=5).score == 5


@pytest.mark.posix
def test_a_program_that_prints_digits_reads_digits():
    bot = {"command": ["sh", "-c", "echo 1; while read m; do echo $(((m + 2) % 3)); done"]}
    assert rpsarena.play_match(bot, "rotate", rounds=9).score == 9


class InitParamsBot(rpsarena.Bot):
    def __init__(self, depth=1):
        self.lookback = depth

    def move(self, mine, theirs):
        return self.params.get("move", "R")


@dataclass
class DataclassBot(rpsarena.Bot):
    choice: str = "R"

    def move(self, mine, theirs):
        return self.choice


def test_an_unused_parameter_is_rejected():
    with pytest.raises(rpsarena.InputError, match="never reads the parameter 'lookback'"):
        rpsarena.rank("takes_depth.py,lookback=1,2,3", "tweak", top=1)
    for bot_class in InitParamsBot, DataclassBot:
        assert "'lookback'" in get_failure_message(
            {"strategy": bot_class, "params": {"lookback": 2}}
        )
    for bot_class, params in (
        (InitParamsBot, {"depth": 2, "move": "P"}),
        (DataclassBot, {"choice": "P"}),
    ):
        assert rpsarena.play_match({"strategy": bot_class, "params": params}, "rock").score == 1000


@pytest.mark.parametrize(
    ("body", "accepts_any_key"),
    [
        ("p = self.params; return p.get('first', 'R')", False),
        ("return Helper(**self.params).move", False),
        ("vars(self).update(self.params); return self.first", False),
        ("return self.params[f'fir{\"st\"}']", True),
        ("return min(self.params.values())", True),
    ],
)
def test_a_parameter_may_be_read_indirectly(body, accepts_any_key):
    source = f"""
        from rpsarena import Bot
        class Helper:
            def __init__(self, first): self.move = first
        class MyBot(Bot):
            def move(self, mine, theirs): {body}
    """
    write_file("a.py", source)
    assert rpsarena.play_match("a.py,first=P", "rock", rounds=5).score == 5
    (row,) = rpsarena.check("a.py,first=P,unused=S", rounds=5)
    assert ("'unused'" in row.problem) != accepts_any_key
