"""The output of the `tournament` and `match` commands."""

import json
import os
from pathlib import Path

from helpers import read_csv_rows, start_cli, write_file

import rpsarena


def test_the_command_defaults_to_a_random_seed_and_the_results_directory(run_cli):
    result = run_cli("tournament", "random", "copy", "rock", "--json")
    (run_directory,) = Path("results").iterdir()
    metadata = json.loads((run_directory / "results.json").read_text())
    assert json.loads(result.stdout) == metadata
    assert f"Seed: {metadata['seed']}" in result.stderr
    assert metadata["format_version"] == 1
    assert len(read_csv_rows(run_directory / "pairs.csv")) == len(metadata["pairs"]) == 3


def test_flags_override_the_config_and_tables_fit_the_terminal_width(run_cli):
    write_file(
        "config.yaml",
        f"bots: [rock, {{name: {'long' * 25}, strategy: tweak}}]\nmatches: 7\nseed: 1",
    )
    result = run_cli("tournament", "config.yaml", "--matches", 2, "--rounds", 50, "--out", "run")
    assert len(read_csv_rows("run/matches.csv")) == 2
    assert max(map(len, result.stdout.splitlines())) <= 80


def test_match_prints_the_winner_and_writes_no_files(run_cli):
    assert "beat-last won by 999 points, beyond" in run_cli("match", "rock", "beat-last").stdout
    assert "A tie: the score was level" in run_cli("match", "rock", "copy").stdout
    assert "tweak is ahead" in run_cli("match", "xgene", "tweak", "--matches", 5).stdout
    assert not list(Path().iterdir())


def test_the_cli_prints_the_bot_list_bot_parameters_and_version(run_cli):
    assert "win-stay" in run_cli("bots").stdout
    assert "learning_rate" in run_cli("bots", "GAiRPS").stdout
    assert run_cli("--version").stdout == f"rpsarena {rpsarena.__version__}\n"


def test_an_uncaught_exception_prints_a_traceback():
    """The positive control for every assertion that stderr has no traceback."""
    write_file("broken/numpy.py", "1 // 0")
    with start_cli("match", "rock", "copy", env=os.environ | {"PYTHONPATH": "broken"}) as process:
        assert "Traceback" in process.communicate()[1]
