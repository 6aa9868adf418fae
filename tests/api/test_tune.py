"""`tune` and `tune_bot`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import read_csv_rows, write_file

import rpsarena
from rpsarena.engine.runner import TournamentRunner
from rpsarena.loading.resolver import BotResolver

pytest.importorskip("optuna")

# Against rock it wins the first `10 - |depth - 3|` rounds if `mode` is "1e3", and ties the others.
PEAKED_BOT = """
    from rpsarena import Bot

    class Peaked(Bot):
        def __init__(self, depth=8, mode="off"):
            self.win_count = 10 - abs(depth - 3) if mode == "1e3" else 0

        def move(self, mine, theirs):
            return "P" if len(mine) < self.win_count else "R"
"""
SMALL_RUN = {"budget": 40, "rounds": 10, "seed": 1}
NN2_RUN = {"bot": "nn2,memory=1..8,decay=0.5..1.0", "against": ["copy", "markov1"], "rounds": 30}


class Threshold(rpsarena.Bot):
    def move(self, mine, theirs):
        return "P" if self.params.get("level", 0) > 1 else "R"


def get_digest(bot):
    return BotResolver().resolve_bot(bot).digest


def test_the_command_finds_the_optimum_and_writes_its_files(run_cli, monkeypatch):
    write_file("bots/my.py", PEAKED_BOT)
    arguments = "tune", "bots/my.py:Peaked,depth=1..5,mode='1e3'", "--against", "rock"
    arguments += "--budget", 40, "--rounds", 10, "--seed", 1, "--out", "run"
    document = json.loads(run_cli(*arguments, "--json").stdout)
    assert document["best_params"] == {"depth": 3}
    assert (document["mean_score"], document["default_mean_score"]) == (10, 5)
    assert document["mean_score_low"] < 10 == document["mean_score_high"]
    trial_matches = sum(int(row["matches"]) for row in read_csv_rows("run/trials.csv"))
    assert document["matches"] == trial_matches + len(read_csv_rows("run/matches.csv")) == 40
    assert Path("run/tuning.png").read_bytes().startswith(b"\x89PNG")
    name = "my:Peaked-mode=1e3-tuned"
    assert name in rpsarena.write_report("run").read_text("utf-8")
    assert rpsarena.play_match(name, "rock", from_run="run").score == 10

    rerun = run_cli(*arguments)
    assert "Best: depth=3" in rerun.stdout
    assert rerun.stderr == "Nothing to play: reused all 40 stored matches.\nResults are in run\n"

    Path("a/b").mkdir(parents=True)
    shutil.copy("run/best.yaml", "a/b")
    monkeypatch.chdir("a")
    assert rpsarena.play_match("b/best.yaml", "rock", rounds=10).score == 10


def test_a_definition_keeps_its_files_and_constants_in_best_yaml():
    write_file("bots/data/move.txt", "1")
    source = """
        LEVEL = 0

        def agent(observation, configuration):
            with open("da" + "ta/mo" + "ve.txt") as file:
                return int(file.read()) if LEVEL == 2 else 0
    """
    write_file("bots/agent.py", source)
    write_file("bots/my.yaml", "File: agent.py\nfiles: data/*.txt")
    rpsarena.tune_bot("bots/my.yaml,LEVEL=1,2", "rock", out="run", budget=12, rounds=10, seed=1)
    assert rpsarena.play_match("run/best.yaml", "rock", rounds=10, matches=1).score == 10


def test_a_class_is_tuned_through_space():
    result = rpsarena.tune_bot(Threshold, "rock", space={"level": range(3)}, **SMALL_RUN)
    assert (result.best_params, result.verdict) == ({"level": 2}, "better")
    assert result.definition["entry"] == "Threshold"


def test_a_builtin_bot_keeps_its_other_parameters_and_can_play_itself():
    bot = "markov2,predict=likeliest"
    result = rpsarena.tune_bot(f"{bot},focus=1..99:log", "markov2", out="run", **SMALL_RUN)
    assert get_digest("run/best.yaml") == get_digest(f"{bot},focus={result.best_params['focus']}")


def test_an_interrupted_run_resumes_to_the_same_result_at_any_worker_count(monkeypatch):
    expected = rpsarena.tune_bot(**NN2_RUN, budget=200, seed=1, workers=1)
    play_matches = TournamentRunner.play_matches

    def play_until_interrupted(run, *arguments, **options):
        if run.played_count >= 60:
            raise KeyboardInterrupt
        play_matches(run, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TournamentRunner, "play_matches", play_until_interrupted)
        rpsarena.tune_bot(**NN2_RUN, budget=200, seed=1, out="run")
    resumed = rpsarena.tune_bot(**NN2_RUN, budget=200, workers=3, out="run")
    assert (resumed.trials, resumed.mean_score) == (expected.trials, expected.mean_score)
    assert 0 < resumed.results.played_count <= resumed.matches - 60


def test_a_parameter_without_effect_gains_within_chance(run_cli):
    bot = "dllu1,random_share=0.0..1.0"
    flags = "--budget", 60, "--rounds", 30, "--seed", 1
    assert "is within chance" in run_cli("tune", bot, "--against", "random", *flags).stdout


def test_defaults_that_win_have_no_gain():
    result = rpsarena.tune_bot("nn2,learning_rate=0,0.25", "rotate", budget=30, rounds=50, seed=1)
    assert result.best_params == {"learning_rate": 0.25}
    assert (result.gain_low, result.gain_high, result.verdict) == (0, 0, "within chance")


def test_trials_that_forfeit_or_cannot_load_lose():
    source = """
        from rpsarena import Bot

        class Fragile(Bot):
            def __init__(self, level=0):
                assert level != 1
                self.level = level

            def move(self, mine, theirs):
                assert self.level != 2 or len(mine) < 9
                return "P" if self.level == 2 else "R"
    """
    result = rpsarena.tune_bot(f"{write_file('my.py', source)},level=1..3", "rock", **SMALL_RUN)
    assert result.best_params == {"level": 3}
    failures = {row["level"]: row["failure"] for row in result.trials if not row["rank"]}
    assert failures.keys() == {1, 2}
    assert failures[2].startswith("round 10: ")


def test_values_that_a_builtin_bot_rejects_lose(caplog):
    result = rpsarena.tune_bot("nn2,decay=0.5..1.5", "rock", **SMALL_RUN)
    assert result.best_params["decay"] <= 1
    assert "decay: should be at most 1" in caplog.text


def test_an_opponents_forfeit_does_not_fail_a_trial():
    opponent = write_file("broken.py", "def move(mine, theirs):\n    return 'R' * (len(mine) < 5)")
    result = rpsarena.tune_bot("nn2,memory=1,2", opponent, budget=12, rounds=10, seed=1)
    assert list(result.results.faults) == ["broken"]
    assert not any(row["failure"] for row in result.trials)


@pytest.mark.parametrize(
    ("bot", "options", "message"),
    [
        ("nn2,memory=3", {}, "no parameter has a range"),
        ("nn2,memory=8..1", {}, "memory: LOW must be less than HIGH"),
        ("nn2,memory=1..", {}, "memory: expected LOW..HIGH"),
        ("nn2,memory=1...8", {}, "memory: expected LOW..HIGH"),
        ("nn2,memory=1..8:lin", {}, "memory: expected LOW..HIGH"),
        ("nn2,memory=1..3,5", {}, "memory: expected LOW..HIGH"),
        ("nn2,decay=0..1e999", {}, "decay: the bounds must be within"),
        ("nn2,decay=0..1.0:log", {}, "needs LOW above 0"),
        ("nn2,memory=1..8,Memory=2", {}, "given twice"),
        ("nn2,memroy=1..8", {}, "Did you mean 'memory'"),
        ("my.py,dept=1..2", {"budget": 12}, "every trial failed.*dept"),
        ("nn2", {"space": {"decay": (0.5, 0.9)}}, "decay: expected a range such as"),
        ("nn2,memory=1..8", {"budget": 11}, "budget: must be at least 12"),
        ("nn2,memory=1..8", {"against": []}, "at least one opponent"),
    ],
)
def test_invalid_input_is_rejected_with_its_cause(bot, options, message):
    write_file("my.py", PEAKED_BOT)
    with pytest.raises(rpsarena.InputError, match=message):
        rpsarena.tune_bot(bot, **{"against": "rock", "rounds": 10} | options)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_git_revision_is_rejected_with_a_command_that_checks_it_out():
    write_file("my.py", PEAKED_BOT)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in ["init"], ["add", "my.py"], ["commit", "-m", "Add a bot"]:
        subprocess.run([*git, *arguments], check=True)
    with pytest.raises(rpsarena.InputError, match="does not accept a git revision") as error_info:
        rpsarena.tune_bot("my.py@HEAD,depth=1..5", "rock")
    subprocess.run(str(error_info.value).split("`")[1].split(), check=True)
    result = rpsarena.tune_bot("DIR/my.py,depth=1..5,mode='1e3'", "rock", **SMALL_RUN)
    assert result.best_params == {"depth": 3}


def test_a_missing_extra_error_has_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    with pytest.raises(rpsarena.InputError, match=r"Optuna is missing.*\[tune\]"):
        rpsarena.tune_bot("nn2,memory=1..8", "rock")
