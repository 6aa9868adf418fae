"""The verdicts of `compare`."""

import pytest
from helpers import (
    CASES,
    read_csv_rows,
)

import rpsarena


def test_compare_names_the_opponents_that_a_difference_comes_from(run_cli):
    pool = ["--against", "rotate", "--against", "random", "--against", "rock"]
    output = " ".join(
        run_cli("compare", "markov1", "beat-frequent", *pool, "--seed", 1).stdout.split()
    )
    assert "markov1 is better than beat-frequent: +3" in output
    assert "most of all against rotate" in output


def test_compare_head_to_head_and_out_of_budget():
    assert rpsarena.compare("rock", "beat-last", seed=1).verdict == "worse"
    result = rpsarena.compare("random", "random", seed=1, out="run")
    assert result.verdict == "no different" and -5 < result.low < result.high < 5
    assert len(read_csv_rows("run/matches.csv")) == result.matches
    assert rpsarena.compare("random", "rock", matches=5, seed=1).verdict == "undecided"


def test_compare_drops_both_versions_from_the_pool():
    result = rpsarena.compare("copy", "rock", ["rock", "copy", "rotate"], seed=1)
    assert [gap.opponent for gap in result.gaps] == ["rotate"]


def test_compare_detects_a_rare_large_loss():
    result = rpsarena.compare(CASES / "answers/rare_loss.py", "rock", seed=6)
    assert result.verdict == "worse"
    assert result.low < -40 < result.high


def test_the_report_of_a_comparison_has_the_verdict():
    rpsarena.compare("markov1", "rock", "rotate", out="versions")
    assert "markov1 is better than rock" in rpsarena.write_report("versions").read_text("utf-8")


@pytest.mark.parametrize("margin", [-1, float("nan"), float("inf"), "5"])
def test_an_invalid_margin_is_rejected(margin):
    with pytest.raises(rpsarena.InputError, match="margin: should be a finite number"):
        rpsarena.compare("rock", "copy", margin=margin)
