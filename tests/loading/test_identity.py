"""A stored match is reused exactly when both bots would play the same moves again."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import HAS_SANDBOX, ROOT, create_virtual_environment, write_file

import rpsarena

CONSTANT_BOT = "import rpsarena\nclass A(rpsarena.Bot):\n    def move(self, a, b): return MOVE\n"
SHELL_BOT = "#!/bin/sh\nwhile echo {} && read m; do :; done\n"


def play_against_rock(bot, **options):
    """Return the score, or None if the sandbox prevents `bot` from loading."""
    try:
        match = rpsarena.play_match(bot, "rock", rounds=10, out="run", **options)
    except rpsarena.InputError as error:
        assert "--trust" in str(error)
        return None
    return match.score


@pytest.mark.parametrize(
    ("preamble", "files", "is_rejected"),
    [
        ("from inner import MOVE", ["inner.py"], False),
        ("from outer import MOVE", ["inner.py", "outer.py"], False),
        ("from pack.inner import MOVE", ["pack/inner.py"], False),
        ("def f():\n    import inner\n    return inner.MOVE\nMOVE = f()", ["inner.py"], False),
        ("MOVE = open('move.txt').read()[8]", ["move.txt"], False),
        (
            "import sys\nLIB = 'lib'\nsys.path.append(LIB)\nfrom inner import MOVE",
            ["lib/inner.py"],
            False,
        ),
        ("from outer import MOVE", ["../path/inner.py", "../path/outer.py"], False),
        (
            "import pack\nMOVE = open(pack.__path__[0] + '/m' + 'ove').read()[8]",
            ["../path/pack/move"],
            False,
        ),
        ("MOVE = open('{cwd}/external.txt').read()[8]", ["../external.txt"], True),
        ("MOVE = open('{cwd}/bot/' + 'mo' + 've').read()[8]", ["move"], True),
        (
            "import sys\nLIB = '{cwd}/external'\nsys.path.insert(0, LIB)\nfrom inner import MOVE",
            ["../external/inner.py"],
            True,
        ),
    ],
)
def test_editing_a_dependency_invalidates_stored_matches(monkeypatch, preamble, files, is_rejected):
    if is_rejected and not HAS_SANDBOX:
        pytest.skip("this machine has no sandbox")
    write_file("bot/bot.py", f"{preamble.format(cwd=Path.cwd())}\n{CONSTANT_BOT}")
    write_file("path/pack/__init__.py" if "import pack" in preamble else "unused", "")
    for name in files[1:]:
        write_file(f"bot/{name}", "from inner import MOVE")
    monkeypatch.setenv("PYTHONPATH", str(Path("path").absolute()))
    for move, expected in ("P", 10), ("S", -10):
        write_file(os.path.normpath(f"bot/{files[0]}"), f"MOVE = '{move}'")
        assert play_against_rock("bot/bot.py") == (None if is_rejected else expected)


@pytest.mark.parametrize(
    ("command", "is_rejected"),
    [
        ("[myprog]", False),
        ("[sh, -c, 'exec myprog']", False),
        ("['{bin}/myprog']", False),
        ("[sh, by_name.sh]", False),
        ("[sh, by_path.sh]", True),
    ],
)
@pytest.mark.sandbox
def test_editing_a_program_invalidates_stored_matches(monkeypatch, command, is_rejected):
    bin_directory = Path("tools/bin").absolute()
    monkeypatch.setenv("PATH", f"{bin_directory}:{os.environ['PATH']}")
    write_file("bot/by_name.sh", "exec myprog")
    write_file("bot/by_path.sh", f"exec {bin_directory}/myprog")
    write_file("bot/bot.yaml", f"command: {command.format(bin=bin_directory)}")
    for move, expected in ("P", 10), ("S", -10):
        write_file(bin_directory / "myprog", SHELL_BOT.format(move)).chmod(0o755)
        assert play_against_rock("bot/bot.yaml") == (None if is_rejected else expected)


def test_a_new_package_version_invalidates_stored_matches():
    python, site_packages = create_virtual_environment("env")
    bot = {
        "file": write_file("bot.py", f"from moves import MOVE\n{CONSTANT_BOT}"),
        "python": python,
    }
    for version, move, expected in (1, "P", 10), (2, "S", -10):
        shutil.rmtree(site_packages / "moves-1.dist-info", ignore_errors=True)
        write_file(site_packages / "moves.py", f"MOVE = '{move}'")
        write_file(
            site_packages / f"moves-{version}.dist-info/METADATA",
            f"Name: moves\nVersion: {version}",
        )
        write_file(site_packages / f"moves-{version}.dist-info/RECORD", "moves.py,,")
        assert play_against_rock(bot) == expected


def test_only_a_new_behaviour_version_invalidates_stored_matches(run_cli):
    for directory in "rpsarena", "bots":
        shutil.copytree(
            ROOT / directory, f"copy/{directory}", ignore=shutil.ignore_patterns("*.pyc")
        )
    write_file("old.py", "output = 'RPS'[1 / 2 + len(input) / 2]")
    write_file("new.py", f"MOVE = 'P'\n{CONSTANT_BOT}")

    def run_after_replacing(pattern, replacement):
        """Edit a copy of the package, and return the stderr of a run that uses it."""
        replacement_count = 0
        for path in Path("copy/rpsarena").rglob("*.py"):
            text, count = re.subn(pattern, replacement, path.read_text("utf-8"))
            path.write_text(text, "utf-8")
            replacement_count += count
        assert replacement_count
        env = {"PYTHONPATH": str(Path("copy").absolute())}
        bots = "old.py", "new.py", "copy"
        return run_cli("tournament", *bots, "--rounds", 10, "--out", "run", env=env).stderr

    run_after_replacing("import", "import")
    assert "Nothing to play" in run_after_replacing(r"\btheirs\b", "opponent_history")
    assert "Nothing to play" in run_after_replacing(r"\bdivide_operands\b", "divide_renamed")
    assert "stored run: copy." in run_after_replacing(r'"copy": (\d)', r'"copy": 9\1')
    assert "stored run: old." in run_after_replacing(r"(PYTHON2_BEHAVIOUR_VERSION = )", r"\g<1>9")


def test_a_trusted_bots_matches_are_reused_only_with_out_or_after_an_interruption(run_cli):
    external_file = Path("external.txt").absolute()
    bot_directory = Path("bot").absolute()
    preamble = f"LOG = {str(bot_directory)!r} + '/notes.txt'\nopen(LOG, 'a').write('x')"
    write_file(
        "bot/bot.py", f"{preamble}\nMOVE = open({str(external_file)!r}).read()\n{CONSTANT_BOT}"
    )
    arguments = "tournament", "bot/bot.py", "--against", "rock", "--trust", "--rounds", 10
    for move, expected_mean in ("P", "+10.0"), ("S", "-10.0"):
        write_file(external_file, move)
        assert f"bot scored {expected_mean}" in run_cli(*arguments).stdout
    run_directory = max(Path("results").iterdir())
    (run_directory / "results.json").unlink()
    assert "Nothing to play" in run_cli(*arguments).stderr
    run_cli(*arguments, "--out", "run")
    assert "Nothing to play" in run_cli(*arguments, "--out", "run").stderr


@pytest.mark.sandbox
def test_trust_invalidates_the_stored_matches_of_a_sandboxed_bot():
    external_file = write_file("external/move.txt", "P").absolute()
    bot = write_file(
        "bot/bot.py", f"output = open({str(external_file)!r}).read() if input else 'P'"
    )
    assert play_against_rock(bot) == -8
    assert play_against_rock(bot, trust=True) == 10


def test_matches_of_a_class_in_a_script_are_reused_until_it_is_edited():
    script = """
        from random import choice
        import rpsarena
        {extra_import}
        MOVE_SET = {{"R", "P", "S", "lizard"}}
        class MyBot(rpsarena.Bot):
            def move(self, mine, theirs):
                return choice({moves!r}) if mine[-1:] in {{"R", "P", "S", ""}} & MOVE_SET else "R"
        match = rpsarena.play_match(MyBot, "rock", matches=2, out="run")
        print(match.results.played_count, (match.moves[0] != match.moves[1]).any())
    """

    def run_script(**fields):
        return subprocess.check_output(
            [sys.executable, write_file("s.py", script.format(**fields))], text=True
        )

    assert run_script(extra_import="", moves="RPS") == "2 True\n"
    assert run_script(extra_import="\n        import os", moves="RPS") == "0 True\n"
    assert run_script(extra_import="", moves="RP") == "2 True\n"


@pytest.mark.parametrize("edited_file", ["pack/move.txt", "inner.py"])
def test_editing_a_package_directory_on_pythonpath_invalidates_stored_matches(
    monkeypatch, edited_file
):
    write_file("path/pack-1.dist-info/METADATA", "Name: pack\nVersion: 1")
    write_file("path/pack-1.dist-info/RECORD", "pack/__init__.py,,")
    init_source = (
        "from inner import MOVE"
        if edited_file == "inner.py"
        else "exec(open(__path__[0] + '/move.txt').read())"
    )
    write_file("path/pack/__init__.py", init_source)
    monkeypatch.setenv("PYTHONPATH", str(Path("path").absolute()))
    write_file("bot/bot.py", f"from pack import MOVE\n{CONSTANT_BOT}")
    for move, expected in ("P", 10), ("S", -10):
        write_file(f"path/{edited_file}", f"MOVE = '{move}'")
        assert play_against_rock("bot/bot.py") == expected
