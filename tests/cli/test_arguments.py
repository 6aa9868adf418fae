"""Paths, globs and text as cmd and PowerShell pass them, and the commands that we suggest."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import write_file

import rpsarena
from rpsarena.core.files import get_cache_directory
from rpsarena.loading import specs
from rpsarena.system import shell
from rpsarena.system.shell import quote_windows_argument, split_command

FAST_OPTIONS = {"rounds": 3, "matches": 1, "seed": 1, "trust": True}
FAST_FLAGS = "--rounds", 3, "--matches", 1, "--trust"
GAMES_CSV = "player,move,opponent_move\n{},R,P\n"
PAPER_CLASS = "import rpsarena\nclass Paper(rpsarena.Bot):\n    def move(self, a, b): return 'P'"


@pytest.fixture
def home_directory(tmp_path, monkeypatch):
    directory = tmp_path / "Zoë [home] 李"
    directory.mkdir()
    monkeypatch.setenv("RPSARENA_CACHE", str(get_cache_directory()))
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(directory))
    return directory


def list_bot_names(bots, **options):
    return rpsarena.run_tournament(bots, **FAST_OPTIONS | options).metadata["config"]["bots"]


def test_a_glob_reaches_the_resolver_unexpanded(run_cli):
    for name in "ab":
        write_file(f"class/{name}.py", "output = 'R'")
    results = json.loads(run_cli("tournament", "class/*.py", "--json", *FAST_FLAGS).stdout)
    assert [bot["origin"]["was_found"] for bot in results["bots"]] == [True, True]


@pytest.mark.parametrize("pattern", ["class", "class/*.py", r"class\*.py", r".\class"])
def test_a_directory_or_glob_has_the_same_order_on_every_platform(pattern):
    for name in "a", "B", "c":
        write_file(f"class/{name}.py", "output = 'R'")
    assert list_bot_names(pattern) == ["B", "a", "c"]


def test_a_glob_may_match_definitions_or_one_tournament_file():
    write_file("bots/a.yaml", "strategy: rock")
    write_file("bots/b.yaml", "strategy: copy")
    write_file("league.yaml", "bots: [rock, rotate]")
    assert list_bot_names("bots/*.yaml") == ["a", "b"]
    assert list_bot_names("lea*.yaml") == ["rock", "rotate"]


def test_a_glob_selects_recorded_games():
    for name in "ann", "al", "bo":
        write_file(f"games/{name}.csv", GAMES_CSV.format(name))
    players = rpsarena.measure_people(r"games\a*.csv").players
    assert [row["player"] for row in players] == ["al", "ann"]


def test_a_tilde_is_the_home_directory_in_every_path(home_directory, run_cli):
    for name in "ab":
        write_file(home_directory / f"class/{name}/bot.py", "output = 'R'")
    write_file(home_directory / "t.yaml", "bots: ['~/class/*/*.py']")
    write_file(home_directory / "games.csv", GAMES_CSV.format("ann"))
    write_file(home_directory / "roster.csv", "Name\na\nb")
    assert list_bot_names("~/t.yaml", out="~/run") == ["a/bot", "b/bot"]
    rpsarena.write_report("~/run", "~/page.html")
    rpsarena.play_match("a/bot", "b/bot", from_run="~/run", trace="~/trace.csv", trust=True)
    rpsarena.contest("~/class", "~/roster.csv", **FAST_OPTIONS)
    rpsarena.replay("~/games.csv", "rock")
    run_cli("new", "~/my.py")
    assert {"run", "page.html", "trace.csv", "my.py"} < {
        path.name for path in home_directory.iterdir()
    }
    assert not Path("~").exists()


def test_a_file_name_may_start_with_a_tilde():
    assert list_bot_names([str(write_file("~old.py", "output = 'R'")), "rock"]) == ["~old", "rock"]


def test_a_mistyped_file_name_gets_a_suggestion():
    write_file("bots/my.py", "output = 'R'")
    with pytest.raises(rpsarena.InputError, match=r"no such file.*Did you mean 'my\.py'"):
        list_bot_names(["bots/my.pyy", "rock"])


def test_an_absolute_path_may_have_an_entry_point_and_spaces(home_directory):
    path = write_file(home_directory / "my bot.py", PAPER_CLASS)
    assert list_bot_names([f"{path}:Paper", "rock"]) == ["my bot:Paper", "rock"]
    with pytest.raises(rpsarena.InputError, match="no such file or directory"):
        list_bot_names([r"C:\missing\bot", "rock"])


def test_a_command_may_name_its_files_with_backslashes():
    write_file("src/bot.py", "import sys\nprint('P', flush=True)\nsys.stdin.read()")
    write_file("bot.yaml", f'command: >-\n  "{sys.executable}" src\\bot.py')
    assert rpsarena.play_match("bot.yaml", "rock", rounds=1).score == 1


@pytest.mark.parametrize(
    ("line", "arguments"),
    [
        (r"C:\Python\python.exe ..\src\bot.py", [r"C:\Python\python.exe", r"..\src\bot.py"]),
        (r'"C:\Program Files\node.exe" bot.js', [r"C:\Program Files\node.exe", "bot.js"]),
        (r"\\server\share\bot.exe", [r"\\server\share\bot.exe"]),
        (r"""sh my\ bot.sh "a\"b" 'c\d' e\\f""", ["sh", "my bot.sh", 'a"b', r"c\d", r"e\f"]),
    ],
)
def test_a_command_line_keeps_windows_paths_and_posix_escapes(line, arguments):
    assert split_command(line) == arguments


@pytest.mark.parametrize(
    ("argument", "quoted"),
    [
        (r"results\run-1", r"results\run-1"),
        ("Zoë O'Neil & co", '"Zoë O\'Neil & co"'),
        ("my.py,depth=2", '"my.py,depth=2"'),
        ("-a.b", '"-a.b"'),
        ("", '""'),
        ("my bots\\", r'"my bots\\"'),
        ('a"&b', '"a""&b"'),
        ("$(code)`”", '"`$(code)```”"'),
        (r"\\host\c$\bot.py", r'"\\host\c$\bot.py"'),
    ],
)
def test_an_argument_is_quoted_for_cmd_and_powershell(argument, quoted):
    assert quote_windows_argument(argument) == quoted


def test_a_suggested_command_runs_with_non_ascii_names_and_spaces(run_cli):
    output = run_cli("new", "my bots/Zoë 李.py").stdout
    command = re.search(r"rpsarena (check .*)", output)[1]
    assert "Zoë 李" in run_cli(*split_command(command), "--rounds", 3).stdout


@pytest.mark.parametrize("encoding", ["ascii", "cp437", "cp1252"])
def test_an_output_encoding_may_lack_a_names_characters(encoding):
    write_file("t.yaml", "bots: [{name: 李, strategy: rock}, copy]")
    command = sys.executable, "-m", "rpsarena", "tournament", "t.yaml"
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": encoding})
    assert "shared by copy, ?." in output.decode(encoding)


def test_a_directory_is_refused_without_a_sandbox_and_the_message_names_wsl(monkeypatch):
    restrictions = tuple(specs.Restriction)
    monkeypatch.setattr(specs, "list_unenforced_restrictions", lambda: restrictions)
    write_file("class/a.py", "output = 'R'")
    with pytest.raises(rpsarena.InputError, match=r"Linux.*WSL 2.*--trust"):
        rpsarena.run_tournament("class", "rock", trust=False)


def test_openspiel_is_not_suggested_where_its_wheel_has_no_bots(monkeypatch):
    monkeypatch.setattr(shell, "CAN_INSTALL_ROSHAMBO_BOTS", False)
    for call in rpsarena.benchmark, lambda bot: rpsarena.play_match(bot, "openspiel:greenberg"):
        with pytest.raises(rpsarena.InputError, match="Windows wheel has no RoShamBo") as error:
            call("rock")
        assert "pip" not in str(error.value)
