"""The exit status of `compare --require`, and the score change that is logged after an edit."""

import logging

import pytest
from helpers import write_file

import rpsarena


@pytest.mark.parametrize(
    ("arguments", "status_by_requirement"),
    [
        (["beat-last", "rock"], {"better": 0, "not-worse": 0}),
        (["rock", "rock"], {"better": 1, "not-worse": 0}),
        (["rock", "beat-last"], {"not-worse": 1}),
        (["random", "rock", "--matches", 2], {"not-worse": 1}),
        (["failing.py", "rock"], {"not-worse": 1}),
        (["rock", "failing.py"], {"better": 3}),
    ],
)
def test_require_sets_the_exit_status(run_cli, arguments, status_by_requirement):
    write_file("failing.py", "output = 'R'\nassert not input")
    for requirement, status in status_by_requirement.items():
        result = run_cli("compare", *arguments, "--require", requirement, status=status)
        assert ("--require" in result.stderr) == (status == 1)


def test_a_rerun_after_an_edit_reports_the_change_against_unchanged_opponents(caplog):
    caplog.set_level(logging.INFO)
    for move, pool in ("S", ["rock"]), ("P", ["rock", "copy"]):
        assert "went from" not in caplog.text
        bot = write_file("my.py", f"output = '{move}'")
        rpsarena.run_tournament(bot, pool, rounds=30, out="run")
    assert "against 1 unchanged opponent went from -30.0 to +30.0 (+60.0 ±" in caplog.text
