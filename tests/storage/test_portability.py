"""A run directory is the same on every platform, and survives a file that is held open."""

import json
import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from helpers import IS_WINDOWS, read_csv_rows, write_file

import rpsarena
from rpsarena.core import open_files

DATA_BOT = "import os\noutput = open(os.path.join('data', 'move.txt')).read()"


def extend_run(match_count):
    return rpsarena.run_tournament(["rock", "copy"], matches=match_count, rounds=5, out="run")


def read_result_files():
    return {path.name: path.read_bytes() for path in Path("run").glob("*.[cj]s*")}


@contextmanager
def hold_open(path):
    """Hold `path` open. POSIX would still replace it, so raise Windows's error there."""
    original_rename = os.rename

    def rename_unless_open(source, target):
        if Path(source) == Path(path) and not file.closed:
            error = PermissionError()
            error.winerror = open_files.ERROR_SHARING_VIOLATION
            raise error
        original_rename(source, target)

    with open(path, "rb") as file, pytest.MonkeyPatch.context() as patch:
        if not IS_WINDOWS:
            patch.setattr(os, "rename", rename_unless_open)
        patch.setattr(open_files, "CLOSE_TIMEOUT_SECONDS", 0)
        yield file


def test_result_files_have_slashes_and_line_feeds_and_a_moved_run_opens():
    write_file("old/my bots/Zoë/a.py", DATA_BOT)
    write_file("old/my bots/Zoë/data/move.txt", "P")
    write_file("old/my bots/Zoë/notes.md", "")
    os.chdir("old")
    options = {"allow_read": Path("my bots/Zoë/data"), "rounds": 5, "trust": True}
    rpsarena.run_tournament([Path("my bots/Zoë"), "rock"], out="runs/李 #1%", **options)
    rpsarena.write_report("runs/李 #1%")
    rpsarena.write_report("runs/李 #1%", "runs/李 #1%/scores.svg", figure="scores")
    os.chdir("..")
    directory = Path(shutil.move("old", "new"), "runs/李 #1%")
    for path in directory.iterdir():
        assert path.suffix == ".sqlite" or b"\r" not in path.read_bytes(), path
    metadata = json.loads((directory / "results.json").read_bytes())
    assert "\\" not in json.dumps(metadata, ensure_ascii=False)
    assert rpsarena.play_match("a", "rock", from_run=directory, trust=True).score == 5


def test_a_file_that_is_held_open_leaves_the_results_complete_and_loses_no_match():
    extend_run(1)
    original_files = read_result_files()
    with (
        hold_open("run/standings.csv"),
        pytest.raises(rpsarena.InputError, match=r"standings\.csv.*another program has it open"),
    ):
        extend_run(2)
    assert read_result_files() == original_files
    assert extend_run(2).played_count == 0


def test_at_a_terminal_the_run_completes_once_the_file_is_closed(monkeypatch):
    extend_run(1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with hold_open("run/matches.csv") as file:
        monkeypatch.setattr(open_files.log, "warning", lambda *_: file.close())
        extend_run(2)
        assert file.closed
    assert len(read_csv_rows("run/matches.csv")) == 2


def test_a_single_output_file_that_is_held_open_is_unchanged():
    rpsarena.play_match("rock", "copy", rounds=1, trace="t.csv")
    with hold_open("t.csv"), pytest.raises(rpsarena.InputError, match="has it open"):
        rpsarena.play_match("rock", "copy", rounds=2, trace="t.csv")
    assert len(read_csv_rows("t.csv")) == 1
    assert os.listdir() == ["t.csv"]
