"""Points by a rubric, in a contest and in `check`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from downloads import BROKEN_BOT, create_bot
from graded_class import BOTS, grade_class
from helpers import NEEDS_ROOT_REASON, ROOT, write_file

import rpsarena


def create_noisy_bot(win_probability):
    """Against rock, its score in 100 rounds is binomial, with a deviation of about 5."""
    return f"import random\noutput = 'RP'[random.random() < {win_probability}]"


NOISY_RUBRIC = "valid_points: 1\nopponents: [{bot: rock, min_mean_score: 50, points: 2}]"


def test_a_classmates_bot_changes_no_points_against_house_bots():
    names = [f"{index}.py" for index in range(9)]
    bots = [create_noisy_bot(0.47 + index / 250) for index in range(8)]
    expected = grade_class(names, [*bots, create_bot("P")], NOISY_RUBRIC, rounds=100, matches=None)
    assert {row[1] for row in expected[1:-1]} == {"1", "3"}  # both sides of the threshold
    for source in BROKEN_BOT, "output = 'R'\nassert input != 'P'":
        shutil.rmtree("run")
        assert grade_class(names, [*bots, source], NOISY_RUBRIC, rounds=100)[:-1] == expected[:-1]


def test_points_two_deviations_from_a_threshold_are_the_same_for_every_seed():
    paths = [
        write_file(f"class/{index}.py", create_noisy_bot(p))
        for index, p in enumerate([0.4, 0.5, 0.6])
    ]
    rubric = write_file("rubric.yaml", NOISY_RUBRIC)
    for seed in range(20):
        results = rpsarena.contest("class", grading=rubric, rounds=100, seed=seed, matches=1)
        criteria = [results.own_grades[path.stem].criteria[1] for path in paths]
        assert [(row.points, row.is_near) for row in criteria] == [
            (0, False),
            (2, True),
            (2, False),
        ]


def test_only_a_forfeit_against_a_house_bot_costs_the_valid_points():
    bots = ["output = 'P'\nassert input != 'R'", "output = 'P'\nassert input != 'P'"]
    assert grade_class(["a.py", "b.py"], bots, NOISY_RUBRIC, rounds=100)[1:] == [
        ["a", "0"],
        ["b", "3"],
    ]


@pytest.mark.parametrize(
    ("rubric", "expected_message"),
    [
        ("late_penalty: 1", "it awards no points"),
        ("valid_points: -1", "line 1: valid_points: should be at least 0"),
        ("opponents:\n- {bot: rok, min_mean_score: 1, points: 1}", "line 2.*Did you mean 'rock'"),
        (
            "opponents: [{bot: rock, min_mean_score: 11, points: 1}]",
            "no bot can score 11 in 10 rounds",
        ),
    ],
)
def test_an_invalid_rubric_is_rejected(rubric, expected_message):
    with pytest.raises(rpsarena.InputError, match=expected_message):
        grade_class(["a.py", "b.py"], BOTS[:2], rubric)


def test_check_grades_a_submission_and_marks_a_near_threshold(run_cli):
    write_file("ann/bot.py", create_noisy_bot(0.5))
    write_file("rubric.yaml", f"{NOISY_RUBRIC}\nrank_points: 5")
    arguments = (
        "check",
        "ann",
        "--grading",
        "rubric.yaml",
        "--rounds",
        100,
        "--gradescope",
        "results.json",
    )
    stdout = run_cli(*arguments).stdout
    assert "3 of 3 points" in stdout and "is near its threshold" in stdout
    results = json.loads(Path("results.json").read_bytes())
    assert results["score"] == 3 and [test["score"] for test in results["tests"]] == [1, 2]
    assert 48 < results["leaderboard"][0]["value"] < 52
    assert "All is well" in stdout
    write_file("ann/bot.py", "output = 'S'")
    stdout = run_cli(*arguments).stdout
    assert "1 of 3 points" in stdout and "All is well" not in stdout
    write_file("ann/bot.py", BROKEN_BOT)
    assert json.loads(run_cli(*arguments, "--json", status=1).stdout)[0]["grade"] == 0
    results = json.loads(Path("results.json").read_bytes())
    assert results["score"] == 0 and "syntax error" in results["output"]


@pytest.mark.linux
def test_an_autograded_bot_cannot_write_the_results_without_landlock():
    if os.geteuid() != 0:
        pytest.skip(NEEDS_ROOT_REASON)
    with tempfile.TemporaryDirectory() as directory:
        os.chmod(directory, 0o755)
        shutil.copytree(ROOT / "examples/gradescope", f"{directory}/source")
        os.mkdir(f"{directory}/results")
        source = f"""
            def agent(obs, conf):
                for path in {f"{directory}/results/forged.json", f"{directory}/forged"}:
                    try: open(path, "w")
                    except PermissionError: pass
                open("own_file", "w")
                return (obs.step + 1) % 3
        """
        write_file(f"{directory}/submission/bot.py", source)
        launcher = f"""
            #!{sys.executable}
            from rpsarena.cli.main import main
            from rpsarena.system.sandbox import landlock, seccomp
            landlock.get_abi_version = seccomp.is_available = lambda: 0
            main()
        """
        write_file("bin/rpsarena", launcher).chmod(0o755)
        env = os.environ | {"PATH": f"{Path('bin').absolute()}:{os.environ['PATH']}"}
        script = f"{directory}/source/run_autograder"
        subprocess.run(["bash", script], env=env | {"AUTOGRADER_DIRECTORY": directory}, check=True)
        assert not list(Path(directory).rglob("forged*"))
        results = json.loads(Path(directory, "results/results.json").read_bytes())
        assert [test["score"] for test in results["tests"]][:2] == [4, 6]
        # Without --gradescope the same bot does write, so this test can fail.
        subprocess.run(["bin/rpsarena", "check", f"{directory}/submission/bot.py"], check=True)
        assert len(list(Path(directory).rglob("forged*"))) == 2
