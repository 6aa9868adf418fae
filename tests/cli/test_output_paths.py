"""The files and directories that commands create."""

from pathlib import Path

import pytest
from helpers import (
    read_csv_rows,
)

import rpsarena


def test_moves_are_saved_without_out(run_cli):
    for _ in range(2):
        run_cli("match", "random", "rock", "--save-moves")
    first, second = (read_csv_rows(path) for path in Path("results").glob("*/moves.csv"))
    assert first != second


def test_a_path_with_a_file_extension_is_not_created_as_a_directory(run_cli):
    rpsarena.run_tournament(["rock", "copy"], out="run.v2")
    assert "end in .html" in run_cli("report", "run.v2", "--out", "fig.pdf", status=2).stderr
    assert (
        "expected a directory"
        in run_cli("match", "rock", "copy", "--out", "m.csv", status=2).stderr
    )
    assert not Path("fig.pdf").exists() and not Path("m.csv").exists()


@pytest.mark.parametrize("name", [".", "my.txt"])
def test_new_rejects_a_path_that_is_not_a_python_file(run_cli, name):
    assert "ends in .py" in run_cli("new", name, status=2).stderr
    assert not [*Path().iterdir()]


def test_new_adds_the_suffix_and_ignores_the_case_of_the_format(run_cli):
    run_cli("new", "my", "--format", "Kaggle")
    assert "def agent" in Path("my.py").read_text("utf-8")
