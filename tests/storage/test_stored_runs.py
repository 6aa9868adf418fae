"""Runs and games in each released storage format open without data loss.

format-1 was written by commit 0ff7424, and format-2 by commit 6fca921.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from helpers import ROOT, read_csv_rows

import rpsarena

STORED_DIRECTORY = ROOT / "tests" / "stored"
RANKED_BOTS = ["markov1", "markov2", "rock", "rotate", "copy", "tweak"]
# By format and directory: the call that made the run, without its seed.
RUN_CALLS = {
    "1/run": lambda out: rpsarena.run_tournament("tournament.yaml", save_moves=True, out=out),
    "2/run": lambda out: rpsarena.run_tournament("tournament.yaml", save_moves=True, out=out),
    "2/contest": lambda out: rpsarena.contest("class", rounds=20, matches=2, knockout=2, out=out),
    "2/ranking": lambda out: rpsarena.rank(RANKED_BOTS, rounds=20, top=1, budget=40, out=out),
    "2/comparison": lambda out: rpsarena.compare(
        "markov1", "rock", "rotate", rounds=20, matches=4, out=out
    ),
}


def copy_stored_files(version):
    shutil.copytree(STORED_DIRECTORY / f"format-{version}", ".", dirs_exist_ok=True)
    return STORED_DIRECTORY / f"format-{version}"


def read_stored_series(directory):
    with closing(sqlite3.connect(f"{directory}/journal.sqlite")) as journal:
        columns = "name, digest, b, first, faults, records, moves"
        return set(journal.execute(f"SELECT {columns} FROM chunks JOIN bots ON a = bots.id"))


@pytest.mark.parametrize("run_id", RUN_CALLS)
def test_a_stored_run_reports_and_extends_to_the_same_matches(run_id):
    version, name = run_id.split("/")
    original_directory = copy_stored_files(version) / name
    series = read_stored_series(name)
    page = rpsarena.write_report(name).read_text("utf-8")
    assert all(row["bot"] in page for row in read_csv_rows(original_directory / "standings.csv"))
    RUN_CALLS[run_id](name)
    original_names = {path.name for path in original_directory.iterdir()}
    for file_name in {"matches.csv", "moves.csv", "bracket.csv"} & original_names:
        assert Path(name, file_name).read_bytes() == (original_directory / file_name).read_bytes()
    assert read_stored_series(name) >= series
    assert not Path(name, "damaged-1").exists()


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_match_is_played_again_with_the_same_moves(version):
    copy_stored_files(version)
    stored_row = next(row for row in read_csv_rows("run/moves.csv") if row["repeat"] == "2")
    match = rpsarena.play_match(stored_row["bot_a"], stored_row["bot_b"], from_run="run", repeat=2)
    assert "".join("RPS"[move] for move in match.moves[0][0]) == stored_row["moves_a"]


def test_matches_that_lockstep_scored_incorrectly_are_played_again(caplog):
    caplog.set_level("INFO")
    copy_stored_files(2)
    assert {row["score"] for row in read_csv_rows("wrong/matches.csv")} == {"-20"}
    rpsarena.run_tournament(["ensemble.py:Ensemble", "rock"], rounds=20, out="wrong")
    assert {row["score"] for row in read_csv_rows("wrong/matches.csv")} == {"20"}
    assert "Changed since the stored run: ensemble:Ensemble" in caplog.text


@pytest.mark.parametrize(
    ("version", "round_counts"), [(1, {"ann": 10}), (2, {"ann": 10, "p07": 8})]
)
def test_stored_games_are_measured_and_replayed(version, round_counts):
    copy_stored_files(version)
    players = rpsarena.measure_people("games").players
    assert {row["player"]: row["rounds"] for row in players} == round_counts
    rpsarena.replay("games", "markov1", seed=1, out="replayed")
    assert read_csv_rows("replayed/replay.csv") == read_csv_rows("expected-replay.csv")
