"""Parameters and sweeps of bots."""

import numpy as np
import pytest
from helpers import (
    write_file,
)

import rpsarena

PARAMETERIZED_BOT = """
    from rpsarena import Bot
    class Parameterized(Bot):
        def __init__(self, first="R"):
            self.first = first
        def move(self, mine, theirs):
            return self.params.get("later", "R") if mine else self.first
"""


def test_parameters_are_passed_to_the_constructor_and_a_list_of_values_is_a_sweep():
    write_file("my.py", PARAMETERIZED_BOT)
    results = rpsarena.run_tournament("my.py,first=P,S,later=P", "rock", rounds=np.int64(5))
    assert [(row.bot, row.mean_score) for row in results.standings] == [
        ("my-first=P-later=P", 5),
        ("my-first=S-later=P", 3),
    ]
    definition = {"strategy": "nn2", "sweep": {"memory": range(1, 4)}}
    assert len(rpsarena.run_tournament([definition], rounds=5, matches=1).standings) == 3


def test_a_parameter_is_forwarded_to_a_base_class():
    subclass_source = """
    class Subclass(Parameterized):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)
    """
    write_file("my.py", PARAMETERIZED_BOT + subclass_source)
    assert rpsarena.play_match("my.py:Subclass,first=P,later=S", "rock", rounds=5).score == -3


@pytest.mark.parametrize(("misspelt_name", "correct_name"), [("latre", "later"), ("firs", "first")])
def test_a_misspelt_parameter_is_rejected(misspelt_name, correct_name):
    write_file("my.py", PARAMETERIZED_BOT)
    with pytest.raises(
        rpsarena.InputError, match=f"parameter '{misspelt_name}'. Did you mean '{correct_name}'"
    ):
        rpsarena.play_match(f"my.py,{misspelt_name}=P", "rock")


def test_a_parameter_may_have_a_computed_name_but_no_stray_comma():
    write_file(
        "my.py",
        PARAMETERIZED_BOT.replace("if mine else", 'if mine else self.params.get(f"later_{1}") or'),
    )
    assert rpsarena.play_match("my.py,later_1=P", "rock").score == 1
    for values in "P,", "1,000":
        with pytest.raises(rpsarena.InputError, match="commas"):
            rpsarena.run_tournament(f"my.py,later={values}", "rock")


def test_a_sweep_expands_into_named_bots():
    sweep = "strategy: multi10\nsweep: {focus: [2, 3], predict: [sample, likeliest]}"
    bots = rpsarena.run_tournament([write_file("m.yaml", sweep)], matches=1).metadata["bots"]
    assert bots[1]["name"] == "m-focus=2-predict=likeliest"
    assert bots[3]["params"] == {"orders": [*range(1, 11)], "focus": 3, "predict": "likeliest"}


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("{fokus: [1]}", "line 2: sweep.fokus: unknown key. Did you mean 'focus'"),
        ("{focus: [1, 0]}", "line 2: sweep.focus: should be at least 1"),
        ("{focus: 3}", "line 2: sweep.focus: should be a list"),
        (f"{{focus: {[1] * 100}, orders: {[1] * 100}}}", "limit of 5,000"),
    ],
)
def test_an_invalid_sweep_is_rejected(sweep, message):
    with pytest.raises(rpsarena.InputError, match=message):
        rpsarena.run_tournament([write_file("m.yaml", f"strategy: multi5\nsweep: {sweep}"), "rock"])
