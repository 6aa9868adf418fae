import os
import shutil
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from helpers import (
    ROOT,
    create_virtual_environment,
    find_python_interpreter,
    format_moves,
    read_csv_rows,
    write_file,
)

import rpsarena
from rpsarena.loading.formats.registry import SELECTABLE_FORMAT_NAMES

# Each plays rock, then the move that beats the opponent's last move.
BEAT_LAST_BOTS = {
    "rpsarena": """
        from rpsarena import Bot
        class MyBot(Bot):
            def move(self, mine, theirs):
                return {"R": "P", "P": "S", "S": "R", "": "R"}[theirs[-1:]]
    """,
    "rpscontest": """
        print "thinking"
        output = "R" if input == "" else "RPS"[("RPS".index(input) + 1) % 3]
    """,
    "kaggle": """
        import numpy as np
        from kaggle_environments.envs.rps.utils import get_score
        def helper(): return 2
        def agent(obs, conf):
            assert conf.signs == conf["signs"] == 3
            assert ("lastOpponentAction" in obs) == (obs.step > 0)
            if obs["step"]:
                return np.int64(max(range(3), key=lambda m: get_score(m, obs.lastOpponentAction)))
    """,
}
RANDOM_BOTS = {
    "script": "import random\noutput = random.choice('RPS')",
    "numpy": "import numpy as np\nact = lambda obs, conf: np.random.randint(3)",
    "generator": "import numpy\nact = lambda obs, conf: numpy.random.default_rng().integers(3)",
    "hashing": "act = lambda obs, conf: hash(str(obs.step)) % 3",
    "rng": "import rpsarena\nclass A(rpsarena.Bot):\n move = lambda s, a, b: s.rng.choice('RPS')",
}


def play_moves(bot, opponent="rotate", rounds=7, **options):
    match = rpsarena.play_match(bot, opponent, rounds=rounds, **options)
    assert not match.results.faults
    return format_moves(match.moves[0][0])


@pytest.mark.parametrize("format_name", BEAT_LAST_BOTS)
def test_each_format_is_detected_and_plays(format_name):
    path = write_file("bot.py", BEAT_LAST_BOTS[format_name])
    assert play_moves(path) == "RPSRPSR"
    assert rpsarena.check(path, rounds=5)[0].format == format_name


@pytest.mark.parametrize("format_name", BEAT_LAST_BOTS)
def test_two_subprocess_bots_exchange_the_same_moves_as_compiled_bots(format_name):
    preamble = "n = n + 1 if input else 0\nif n == 150: __import__('time').sleep(0.05)\n"
    opponent = write_file("other.py", preamble + "output = 'RPS'[n * n // 7 % 3]")
    expected = play_moves("beat-last", opponent, 300)
    assert play_moves(write_file("bot.py", BEAT_LAST_BOTS[format_name]), opponent, 300) == expected


@pytest.mark.parametrize("rng_name", RANDOM_BOTS)
def test_the_seed_determines_random_moves(rng_name):
    path = write_file("bot.py", RANDOM_BOTS[rng_name])
    original, same_seed, other_seed = (play_moves(path, rounds=40, seed=seed) for seed in (1, 1, 2))
    assert original == same_seed
    assert (original == other_seed) == (rng_name == "hashing")


@pytest.mark.parametrize(
    "agent",
    [
        "def agent(observation):\n    return observation.step % 3",
        "class A:\n    def __call__(self, obs, conf):\n        return obs.step % 3\nagent = A()",
        "def play(a, b):\n    return a.step % 3",
        "def agent(obs, conf):\n    output = obs.step % 3\n    return output",
    ],
)
def test_a_kaggle_agent_may_be_any_callable(agent):
    assert play_moves(write_file("bot.py", agent)) == "RPSRPSR"


def test_a_kaggle_agent_receives_its_cumulative_score():
    agent = "def agent(obs, conf):\n    return 1 if obs.reward < 2 else 2"
    assert play_moves(write_file("bot.py", agent), "rock", 5) == "PPSPS"


def test_a_class_from_a_script_gets_params_and_rounds():
    opening_move = "S"

    class LocalBot(rpsarena.Bot):
        def __init__(self):
            self.plan = opening_move + self.params.get("then", "R") * self.rounds

        def move(self, mine, theirs):
            return self.plan[len(mine)]

    assert play_moves(LocalBot, rounds=3) == "SRR"
    assert play_moves({"strategy": LocalBot, "params": {"then": "P"}}, rounds=3) == "SPP"


@pytest.mark.posix
def test_a_command_uses_the_line_protocol():
    write_file(
        "bots/echo.sh", 'printf " P\\r\\n"; echo noise >&2; while read m; do echo "$m"; done'
    )
    assert play_moves(write_file("bots/echo.yaml", "command: sh echo.sh")) == "PRPSRPS"


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_example():
    assert play_moves(ROOT / "examples" / "beat_last.yaml")[1:] == "PSRPSR"


def test_another_interpreter_does_not_need_rpsarena_installed():
    python, site_packages = create_virtual_environment("env")
    write_file(site_packages / "venv_only.py", "MOVE = 'S'")
    write_file(
        "bot.py",
        "import venv_only, rpsarena\n"
        + "class A(rpsarena.Bot):\n"
        + " move = lambda *_: venv_only.MOVE",
    )
    assert play_moves(write_file("bot.yaml", f"file: bot.py\npython: {python}")) == "SSSSSSS"
    with pytest.raises(rpsarena.InputError, match="imports 'venv_only'"):
        play_moves("bot.py")


@pytest.mark.parametrize("format_name", BEAT_LAST_BOTS)
def test_each_format_plays_on_the_oldest_supported_python(format_name):
    source = (
        dedent(BEAT_LAST_BOTS[format_name])
        .replace("import numpy as np", "")
        .replace("np.int64", "int")
    )
    if format_name == "rpscontest":
        source += "\nprint {'R': 1}.keys(), set('RP'), max(None, 1)"
    bot = write_file("bot.py", f"{source}\nimport sys\nassert sys.version_info[:2] == (3, 8)")
    assert play_moves({"file": bot, "python": find_python_interpreter("3.8")}) == "RPSRPSR"


def test_sibling_modules_and_data_are_found_and_shadow_no_installed_module():
    write_file("bots/random.py", "raise SystemExit")
    write_file("bots/numpy.py", "raise SystemExit")
    write_file("bots/plan.txt", "SSP")
    write_file("bots/helper.py", "PLAN = open('plan.txt').read()\nHALF = 3 / 2")
    bot = write_file(
        "bots/a.py", "import random, numpy, helper\noutput = helper.PLAN[helper.HALF + 1]"
    )
    assert play_moves(bot, rounds=2) == "PP"


def test_the_dialect_defaults_to_python_2(run_cli):
    script = "output = 'RPS'[int(3 / 2 * 2) - 1]"
    assert play_moves(write_file("a.py", script), rounds=1) == "P"
    assert play_moves(write_file("b.py", "#!/usr/bin/env python3\n" + script), rounds=1) == "S"
    assert play_moves({"file": "a.py", "dialect": "python3"}, rounds=1) == "S"
    stderr = run_cli("match", "a.py", "b.py").stderr
    assert stderr.count("Read as Python 2, as on RPSContest: a.py.") == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_script_may_have_a_windows_encoding_and_crlf_line_endings(encoding):
    Path("A.PY").write_bytes("# café\r\nif 1:\r\n\toutput = 'S'".encode(encoding))
    assert play_moves("A.PY", rounds=1) == "S"


def test_a_directory_adds_each_bot_once_and_reports_load_errors(run_cli):
    write_file("class/ada.py", "import shared\noutput = shared.move()")
    write_file("class/shared.py", "def move():\n    output = 'R'\n    return output")
    write_file("class/bo.py", BEAT_LAST_BOTS["rpsarena"])
    write_file("class/bo.yaml", "name: Bo\nfile: bo.py")
    write_file("class/cy.py", "output = 'R' +")
    write_file("class/di.py", "import not_a_package\noutput = 'R'")
    write_file("class/contest.yaml", "bots: [.]")
    write_file("class/._ada.py", "\0")
    result = run_cli("tournament", "class", "--out", "run", "--rounds", 5, status=3)
    assert sorted(row["bot"] for row in read_csv_rows("run/standings.csv")) == ["Bo", "ada"]
    assert "cy.py, line 1: syntax error" in result.stderr
    assert "nor among its files (di.py, line 1)" in result.stderr
    assert len(rpsarena.run_tournament("rock", "class/[ab]*.py", rounds=1).metadata["bots"]) == 3


@pytest.mark.parametrize(
    ("definition", "expected_message"),
    [
        ("file: a.py\nstrategy: rock", "exactly one of"),
        ("strategy: rock\ndialect: python2", "dialect cannot be combined with strategy"),
        ("file: gone.py", "line 1: file: gone.py: cannot be read"),
        ("file: a.py\nparams: {x: 1}", "line 2: params"),
        ("file: a.py\npython: no-such-python", "line 2: python"),
        ("file: a.py\nformat: kagle", "line 2: format: should be"),
        ("command: [no-such-program]", "cannot start 'no-such-program'"),
    ],
)
def test_an_invalid_definition_is_rejected_before_any_match(definition, expected_message):
    write_file("a.py", "output = 'R'")
    with pytest.raises(rpsarena.InputError) as exc_info:
        rpsarena.play_match(write_file("d.yaml", definition), "rock", out="run")
    assert expected_message in str(exc_info.value)
    assert not os.path.exists("run")


@pytest.mark.openspiel
def test_openspiel_bots_play_on_either_side_and_are_seeded_and_reset():
    match = rpsarena.play_match("openspiel:greenberg", "rotate", rounds=200, seed=1)
    assert match.score > 180
    for name in "sunCrazybot", "SUNCRAZYBOT":
        assert rpsarena.play_match(f"openspiel:{name}", "rock").names[0] == "openspiel:sunCrazybot"
    pair = "openspiel:randbot", "openspiel:shofar"
    first, second = (rpsarena.play_match(*pair, matches=2, seed=1, rounds=1100) for _ in "ab")
    assert format_moves(first.moves[0][0]) != format_moves(first.moves[1][0])
    assert first.pairing == second.pairing
    with pytest.raises(rpsarena.InputError, match="Did you mean 'greenberg'"):
        rpsarena.play_match("openspiel:greenburg", "rock")


@pytest.mark.parametrize(
    ("source", "expected_note"),
    [
        ("from rpsarena import Bot\ndef agent(obs, conf): return obs.step % 3", "imports rpsarena"),
        ("import helper\ndef agent(obs, conf): return obs.step % 3", "imports rpsarena"),
        ("output = f'{input}' or 'P'", "RPSContest runs only Python 2"),
        ("import random\noutput = random.choices('RPS')[0]", "RPSContest runs only Python 2"),
    ],
)
def test_check_warns_of_code_that_kaggle_or_rpscontest_cannot_run(source, expected_note):
    write_file("helper.py", "import rpsarena")
    (row,) = rpsarena.check(write_file("bot.py", source), rounds=5)
    assert not row.problem
    assert expected_note in row.note


@pytest.mark.parametrize("format_name", SELECTABLE_FORMAT_NAMES)
def test_a_starter_passes_check_and_is_never_overwritten(run_cli, format_name):
    run_cli("new", "my.py", "--format", format_name)
    (row,) = rpsarena.check("my.py", rounds=30)
    assert (row.format, row.problem, row.note) == (format_name, "", "")
    assert "exists already" in run_cli("new", "my.py", status=2).stderr


def test_check_fails_illegal_nondeterministic_and_broken_bots(run_cli):
    write_file("clock.py", "import time\noutput = 'RPS'[int(time.time() * 1e6) % 3]")
    write_file("lizard.py", "print('debug output')\noutput = 'L'")
    write_file("broken.py", "def agent(obs, conf:\n")
    stdout = run_cli("check", "clock.py", "lizard.py", "broken.py", status=1).stdout
    assert all(
        part in stdout for part in ("same seed", "played 'L'", "debug output", "syntax error")
    )


def test_a_python_program_can_run_as_a_command():
    write_file(
        "bot.py", "import os\nfor n in range(int(os.environ['RPS_ROUNDS'])): print('RPS'[n % 3])"
    )
    assert play_moves({"command": [sys.executable, "bot.py"]}) == "RPSRPSR"


def test_a_command_may_not_name_two_files_with_the_same_base_name():
    paths = [write_file(f"{directory}/bot.py", "print('R')").as_posix() for directory in "ab"]
    with pytest.raises(rpsarena.InputError, match=r"both be copied to \./bot\.py"):
        rpsarena.play_match({"command": [sys.executable, *paths]}, "rock")


def test_a_command_that_exits_with_an_error_fails_to_load():
    with pytest.raises(rpsarena.InputError, match=r"cannot load: .*mising\.py"):
        rpsarena.play_match({"command": [sys.executable, "mising.py"]}, "rock")


def test_malformed_bots_in_a_directory_are_reported_as_errors_and_not_skipped():
    write_file("class/good.py", "output = 'R'")
    write_file(
        "class/baseless.py", "class A:\n    def move(self, mine, theirs):\n        return 'R'"
    )
    write_file("class/typo.yaml", "stratgy: rock")
    errors = " ".join(rpsarena.run_tournament(["class", "rock"], matches=1).left_out)
    assert "no subclass of rpsarena.Bot" in errors and "Did you mean 'strategy'" in errors


def test_listed_files_may_be_in_the_definitions_directory():
    write_file("table", "P")
    write_file("code/bot.py", "output = open('tab' + 'le').read()")
    bot = write_file("bot.yaml", "file: code/bot.py\nfiles: [table]")
    assert rpsarena.play_match(bot, "rock", rounds=5).score == 5


def test_equal_file_names_are_disambiguated_by_directory(run_cli):
    for student in "ann", "bob":
        write_file(f"class/{student}/bot.py", f"output = 'R'  # by {student}")
    write_file("class/cy.py.txt", "output = 'P'")
    assert "add 'class/*/*.py'" in run_cli("tournament", "class", "rock").stderr.replace('"', "'")
    results = rpsarena.run_tournament(["class", "class/*/*.py"], matches=1)
    assert results.metadata["config"]["bots"] == ["cy", "ann/bot", "bob/bot"]
    assert rpsarena.check("class/b*/*.py", rounds=1)[0].bot == "bob/bot"


def test_a_syntax_error_in_a_module_names_its_location_once():
    write_file("helper.py", "MOVE = (")
    write_file("bot.py", "import helper\ndef agent(obs, conf): return helper.MOVE")
    with pytest.raises(rpsarena.InputError, match=r"never closed \(helper.py, line 1\)(?! \()"):
        rpsarena.play_match("bot.py", "rock", rounds=5)
