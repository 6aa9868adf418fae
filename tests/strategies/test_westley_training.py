"""The scripts in tuning/, as far as they run without PyTorch."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, write_file

from rpsarena.strategies.westley.gating import WEIGHTS_PATH


@pytest.fixture
def dataset_module(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return import_module("tuning.dataset")


def run_script(name, *arguments):
    command = [sys.executable, "-m", f"tuning.{name}", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)


def test_a_wrong_input_path_leaves_the_weights_unchanged():
    weights = WEIGHTS_PATH.read_bytes()
    result = run_script("westley", "--entries", Path.cwd(), "--human-games", "missing.csv")
    assert result.returncode == 2
    assert "no .py file of the training set" in result.stderr
    assert WEIGHTS_PATH.read_bytes() == weights


def test_an_evaluation_requires_only_its_own_input():
    rows = [f"player{index},1,R,P" for index in range(10)]
    path = write_file("games.csv", "\n".join(["player,round,move,opponent_move", *rows]))
    result = run_script("evaluate", "--only", "human", "--human-games", path.absolute())
    assert "westley on 10 people" in result.stdout
    assert "requires --entries" in run_script("evaluate", "--only", "held-out").stderr


def test_a_dataset_includes_a_game_of_over_1000_rounds(dataset_module):
    history = np.random.default_rng(1).integers(3, size=(2, 1100))
    assert dataset_module.build_dataset([history], 1).labels.tolist() == history[1, 1:].tolist()


def test_fewer_entries_than_the_sample_size_are_all_played(dataset_module):
    paths = [write_file("paper.py", "output = 'P'")]
    (history,) = dataset_module.collect_entry_histories("rock", paths, sample_size=600, seed=1)
    assert history.tolist() == [[0] * 1000, [1] * 1000]
