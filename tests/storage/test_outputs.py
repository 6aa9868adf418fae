"""No command loses a file that it did not write, or that was edited since."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import read_csv_rows, write_file

import rpsarena

GAMES_CSV = "move,opponent_move\nR,P\n"
PR_CAPBSET_DROP = 24
CAP_DAC_OVERRIDE = 1


def extend_run(match_count, **options):
    return rpsarena.run_tournament(
        ["rock", "copy"], matches=match_count, rounds=5, out="run", **options
    )


def list_backups():
    return sorted(path.as_posix() for path in Path().glob("**/edited-*/**/*.*"))


def run_unprivileged(*arguments, env=None):
    """Run the command without CAP_DAC_OVERRIDE, which lets root write any file."""
    return subprocess.run(
        [sys.executable, "-m", "rpsarena", *arguments],
        preexec_fn=lambda: ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0),
        env=env,
        capture_output=True,
        text=True,
    )


def test_user_files_in_a_run_directory_are_preserved():
    extend_run(1)
    names = "figures.csv entrants.csv bracket.csv moves.csv report.html .notes.draft notes.csv"
    paths = [write_file(f"run/{name}", "a,b\n1,2") for name in names.split()]
    for match_count in 2, 3:
        extend_run(match_count)
    rpsarena.write_report("run", "page.html")
    assert [path.read_text("utf-8") for path in paths] == ["a,b\n1,2"] * len(paths)
    assert list_backups() == []


@pytest.mark.parametrize("name", ["results.json", "matches.csv", "report.html"])
@pytest.mark.parametrize("padding", [1, 11_000_000])
def test_an_edited_result_file_is_backed_up(name, padding):
    extend_run(1)
    rpsarena.write_report("run")
    edited_text = Path("run", name).read_text("utf-8") + " " * padding
    Path("run", name).write_text(edited_text, "utf-8")
    for match_count in 2, 3:
        extend_run(match_count)
    assert list_backups() == [f"run/edited-1/{name}"]
    assert Path("run/edited-1", name).read_text("utf-8") == edited_text
    assert len(read_csv_rows("run/matches.csv")) == 3


def test_saved_moves_are_backed_up_when_a_run_is_extended_without_them():
    extend_run(1, save_moves=True)
    extend_run(2, save_moves=True)
    moves = Path("run/moves.csv").read_bytes()
    extend_run(3)
    assert list_backups() == ["run/edited-1/moves.csv"]
    assert Path("run/edited-1/moves.csv").read_bytes() == moves


def test_a_stale_result_file_is_removed():
    write_file("bot.py", "output = None")
    rpsarena.run_tournament(["bot.py", "rock", "copy"], matches=1, out="run")
    assert Path("run/standings_without_forfeits.csv").exists()
    rpsarena.run_tournament(["rock", "copy"], matches=1, out="run")
    assert not Path("run/standings_without_forfeits.csv").exists() and list_backups() == []


WRITERS = {
    "grades.csv": lambda count: rpsarena.play_match(
        "rock", "copy", rounds=count, trace="grades.csv"
    ),
    "photo.png": lambda count: rpsarena.play_match("rock", "copy", rounds=count, plot="photo.png"),
    "index.html": lambda count: extend_run(count) and rpsarena.write_report("run", "index.html"),
    "figure.svg": lambda count: (
        extend_run(count) and rpsarena.write_report("run", "figure.svg", figure="scores")
    ),
    "players.csv": lambda count: rpsarena.measure_people(
        write_file(f"{count}.csv", GAMES_CSV), out="."
    ),
    "people.json": lambda count: rpsarena.measure_people(
        write_file(f"{count}.csv", GAMES_CSV), out="."
    ),
    "replay.csv": lambda count: rpsarena.replay(
        write_file(f"{count}.csv", GAMES_CSV), "rock", out="."
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_only_a_file_that_rpsarena_did_not_write_is_backed_up(name, caplog):
    write_file(name, "user data")
    for count in 2, 3:
        WRITERS[name](count)
    assert list_backups() == [f"edited-1/{name}"]
    assert Path("edited-1", name).read_text("utf-8") == "user data"
    assert f"kept as {Path('edited-1', name)}" in caplog.text
    write_file(name, "edited")
    WRITERS[name](4)
    assert Path("edited-2", name).read_text("utf-8") == "edited"


@pytest.mark.linux
@pytest.mark.parametrize("path", ["run", "run/journal.sqlite"])
def test_a_read_only_run_gives_a_permission_error(path):
    extend_run(1)
    os.chmod(path, 0o555)
    result = run_unprivileged("tournament", "rock", "copy", "--rounds", "5", "--out", "run")
    assert result.returncode == 2
    assert f"{path}: cannot be written: Permission denied" in result.stderr


@pytest.mark.linux
def test_a_read_only_run_can_be_reported():
    extend_run(1)
    Path("run/.lock").unlink()  # as in a run of an earlier release
    for path in *Path("run").iterdir(), Path("run"):
        path.chmod(0o555)
    result = run_unprivileged("report", "run", "--out", "page.html")
    assert result.returncode == 0, result.stderr
    assert "copy" in Path("page.html").read_text("utf-8")


@pytest.mark.linux
def test_a_script_plays_without_a_writable_home_directory():
    Path("home").mkdir(mode=0o555)
    env = {"HOME": os.path.abspath("home"), "PATH": os.environ["PATH"]}
    result = run_unprivileged("check", write_file("a.py", "print 1\noutput = 'P'"), env=env)
    assert result.returncode == 0, result.stderr
    assert not os.listdir("home")
