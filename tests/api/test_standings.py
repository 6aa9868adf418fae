"""The standings of a tournament, and their terminal output."""

import re
import shutil

import pytest
from helpers import (
    CASES,
    read_csv_rows,
    write_file,
)

import rpsarena


@pytest.fixture(autouse=True)
def copy_case_files(tmp_path):
    shutil.copytree(CASES / "answers", tmp_path, dirs_exist_ok=True)


def collapse_whitespace(text):
    return " ".join(text.split())


def test_the_standings_show_ratings_a_cross_table_and_cycles(run_cli):
    for name in "RPS":
        write_file(f"{name}.py", f"output = '{name}'")
    output = run_cli("tournament", "R.py", "P.py", "S.py", "--rounds", 100, "--out", "run").stdout
    assert any(f"{a} beats {b} beats {c} beats {a}" in output for a, b, c in ("PRS", "RSP", "SPR"))
    assert "Nash average" in output and "-100" in output
    assert [float(row["nash_weight"]) for row in read_csv_rows("run/standings.csv")] == [0.3333] * 3


def test_a_single_match_of_random_play_is_marked_as_not_significant(run_cli):
    assert "(+" in run_cli("tournament", *["random"] * 3, "--matches", 1, "--seed", 2).stdout


def test_a_gauntlet_shows_who_beats_the_challenger_and_no_ratings(run_cli):
    output = run_cli("tournament", "copy", "--against", "beat-last", "--against", "rock").stdout
    assert "copy: its worst and best opponents" in output
    assert "Elo" not in output
    assert "Elo" in run_cli("tournament", "copy", "beat-last", "rock").stdout


def test_a_challenger_in_the_pool_is_ranked_on_the_same_opponents_as_the_others():
    pool = ["markov1", "rock", "rotate", "win-stay"]
    first, second = rpsarena.run_tournament(["markov1", "markov2"], pool, seed=1).standings
    assert first.matches == second.matches == 30
    assert first.mean_score > second.mean_score > 990


def test_without_forfeits_all_are_ranked_on_the_same_opponents():
    bots = ["shy.py", "paper1.py", "paper2.py", "rock"]
    standings = rpsarena.run_tournament(bots, matches=3, seed=1).standings_without_forfeits
    assert [(row.bot, row.matches) for row in standings] == [
        ("paper1", 6),
        ("paper2", 6),
        ("rock", 6),
    ]


def test_without_forfeits_a_partly_forfeited_pairing_keeps_its_full_weight():
    write_file("flaky.py", "import random\nassert input or random.random() < 0.5\noutput = 'P'")
    results = rpsarena.run_tournament(["flaky.py", "rock", "paper1.py"], rounds=10, seed=1)
    means = {row.bot: row.mean_score for row in results.standings_without_forfeits}
    assert results.faults and means == {"flaky": 5, "paper1": 5, "rock": -10}


def test_without_forfeits_a_gauntlet_drops_the_opponent_and_keeps_the_challenger():
    results = rpsarena.run_tournament(
        ["shy.py", "rock"], ["paper1.py", "paper2.py", "copy"], matches=1
    )
    assert [row.matches for row in results.standings_without_forfeits] == [2, 2]


def test_one_decisive_match_is_significant_and_tied_bots_share_a_rank(run_cli):
    for bots in ["rock", "markov1"], ["rock", "markov1", "rotate"]:
        output = collapse_whitespace(
            run_cli("tournament", *bots, "--matches", 1, "--seed", 1).stdout
        )
        assert re.search(r"markov1 tops the open ranking, ahead of \w+ by more than chance", output)
    tied_arguments = "rock", "rotate", "copy", "--matches", 1, "--rounds", 1, "--tie-band", 0
    output = collapse_whitespace(run_cli("tournament", *tied_arguments).stdout)
    assert "shared by copy, rock, rotate" in output and "ahead" not in output


def test_nash_averages_are_stable_across_seeds_and_copies_of_random():
    bots = ["tweak", "nn2", "markov2", "xgene", "rotate"]
    xgene_rows = []
    for seed, copy_count in (1, 1), (1, 6), (2, 1), (2, 6):
        standings = rpsarena.run_tournament(bots + ["random"] * copy_count, seed=seed).standings
        xgene_rows += [row for row in standings if row.bot == "xgene"]
    for row in xgene_rows:
        assert row.nash_average_high < -100
        assert all(
            row.nash_average_low < other.nash_average < row.nash_average_high
            for other in xgene_rows
        )


def test_results_show_as_tables_in_a_notebook():
    markup_named_bot = {"name": "<b>", "strategy": "rock"}
    for result in (
        rpsarena.run_tournament([markup_named_bot, "copy"]),
        rpsarena.play_match(markup_named_bot, "copy"),
        rpsarena.check([markup_named_bot]),
        rpsarena.compare("markov1", "rock", [markup_named_bot]),
    ):
        assert "<td>&lt;b&gt;</td>" in result._repr_html_()
        assert len(repr(result)) < 1000


def test_a_gauntlet_with_one_opponent_has_one_table_for_all_challengers(run_cli):
    output = run_cli("tournament", "copy", "rotate", "--against", "rock", "--rounds", 10).stdout
    assert output.count("Mean score against each") == 1
    assert "worst and best" not in output
