"""The patterns and the best predictor that `match --explain` names."""

import json

import numpy as np
import pytest
from helpers import write_file

import rpsarena
from rpsarena.analysis.predictability import count_outcomes_by_round, find_best_predictor


def test_the_rounds_in_which_a_bot_is_predictable_are_found():
    source = """
        import random
        def move(mine, theirs):
            return "RRPSP"[len(mine) % 5] if 200 <= len(mine) < 320 else random.choice("RPS")
        """
    path = write_file("phased.py", source)
    match = rpsarena.play_match("random", path, rounds=400, matches=3, seed=1, explain=True)
    assert match.best_predictors["random"] is None
    score = match.best_predictors["phased"]
    assert score.first_round in (201, 221) and score.last_round == 320
    assert score.wins > 3 * score.losses


def test_random_outcomes_rarely_have_a_best_predictor():
    rng = np.random.default_rng(1)
    results = [
        find_best_predictor(
            {str(n): count_outcomes_by_round([rng.integers(3, size=300)], 300) for n in range(19)}
        )
        for _ in range(500)
    ]
    assert sum(map(bool, results)) <= 5


def test_a_forfeit_in_the_first_round_has_no_best_predictor():
    path = write_file("broken.py", "def move(mine, theirs): return 1 / 0")
    match = rpsarena.play_match(path, "rock", rounds=10, explain=True)
    assert match.best_predictors == {"broken": None, "rock": None}


def test_the_command_prints_the_predictor_and_defines_its_terms(run_cli):
    arguments = "match", "rotate", "random", "--explain", "--seed", 1, "--rounds", 200
    output = " ".join(run_cli(*arguments).stdout.split())
    document = json.loads(run_cli(*arguments, "--json").stdout)["best_predictors"]
    assert document["random"] is None
    assert f"reads rotate best is {document['rotate']['predictor']}, in rounds 1 to 200" in output
    assert "No built-in predictor reads random better than chance" in output
    assert "Up is to the move that beats its own last move" in output
    assert "Patterns depend on the opponent" in output


def test_explain_describes_each_pattern(run_cli):
    output = run_cli("match", "win-stay", "random", "--explain", "--seed", 1).stdout
    assert "after a loss it moves up 100% of the time" in output
    assert "The play of random shows no simple pattern" in output
    (pattern,) = rpsarena.play_match("random", "copy", seed=1).patterns(1)
    assert pattern.response == "copies the opponent's last move"


def test_a_side_is_an_index_a_letter_or_a_name():
    match = rpsarena.play_match("rotate", "rock")
    assert match.patterns("a") == match.patterns("rotate") == match.patterns(0)
    assert match.patterns("b") == match.patterns(1) != match.patterns(0)
    with pytest.raises(rpsarena.InputError, match="side"):
        match.patterns("paper")
