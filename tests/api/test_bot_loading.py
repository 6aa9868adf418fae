"""Resolving and running bots through the library."""

import sys

import pytest
from helpers import (
    CASES,
    format_moves,
    write_file,
)

import rpsarena


def test_a_bot_can_be_called_in_its_authors_tests():
    class MyBot(rpsarena.Bot):
        def __init__(self):
            self.choices = self.params.get("choices", "RPS")

        def move(self, mine, theirs):
            return "".join(self.rng.choices(self.choices, k=20))

    moves = [MyBot.create(seed, {"choices": "RP"}).move("", "") for seed in (1, 1, 2)]
    assert moves[0] == moves[1] != moves[2] and set(moves[0]) == {"R", "P"}
    assert "S" in MyBot().move("", "")


def test_a_builtin_bot_is_not_treated_as_a_misspelt_config():
    assert rpsarena.run_tournament("gairps", "rock", rounds=5, matches=1).matches == 1
    with pytest.raises(rpsarena.InputError, match="Did you mean 'ectia2019'"):
        rpsarena.run_tournament("ectia219")


def test_a_generator_is_not_exhausted_by_a_comparison_of_mixed_types():
    match = rpsarena.play_match(CASES / "answers/generator_max.py", "rock", rounds=2)
    assert format_moves(match.moves[0][0]) == "SS"


@pytest.mark.parametrize(
    "copy_expression", ["copy.deepcopy(o)", "copy.copy(o)", "pickle.loads(pickle.dumps(o))"]
)
def test_an_observation_can_be_copied(copy_expression):
    write_file(
        "a.py", f"import copy, pickle\ndef agent(o, c):\n    return {copy_expression}.step % 3"
    )
    assert format_moves(rpsarena.play_match("a.py", "rock", rounds=4).moves[0][0]) == "RPSR"


def test_a_program_that_never_flushes_cannot_load(monkeypatch):
    monkeypatch.setattr("rpsarena.core.limits.BOT_LOAD_SECONDS", 0.3)
    with pytest.raises(rpsarena.InputError, match=r"cannot load.*flush"):
        rpsarena.play_match({"command": [sys.executable, "-c", "open(0).read()"]}, "rock")
