"""A bot's process shares no state with other matches or bots, and does not outlive the run."""

import os
import sys
from pathlib import Path

import psutil
import pytest
from helpers import CASES, IS_WINDOWS, interrupt_cli, start_cli, wait_until, write_file

import rpsarena


def test_no_state_persists_between_matches(monkeypatch):
    monkeypatch.setenv("SECRET", "x")
    source = """
        import math, os
        def agent(obs, conf):
            leaks = [hasattr(math, "marker"), os.path.exists("marker"), "SECRET" in os.environ]
            math.marker = open("marker", "w").close()
            return int(any(leaks))
    """
    match = rpsarena.play_match(
        write_file("bot.py", source), "rock", rounds=1, matches=3, workers=1
    )
    assert match.pairing.rounds_drawn == 3
    assert not os.path.exists("marker")


def test_a_bot_does_not_inherit_the_imports_of_other_entrants():
    write_file("importer.py", "import numpy.ma, xml.dom\ndef agent(obs, conf): return 1")
    write_file(
        "probe.py", "import numpy, sys\ndef agent(obs, conf): return int('numpy.ma' in sys.modules)"
    )
    bots = [CASES / "players/tidy.py", CASES / "players/sloppy.py", "importer.py", "probe.py"]
    results = rpsarena.run_tournament(bots, "rock", matches=2, rounds=5, workers=1)
    assert list(results.faults) == ["sloppy"]
    assert next(row for row in results.standings if row.bot == "probe").total_score == 0


def test_only_a_trusted_bot_inherits_environment_variables(monkeypatch):
    monkeypatch.setenv("BOT_MOVE", "P")
    command_bot = {
        "command": [sys.executable, "-c", "import os; print(os.getenv('BOT_MOVE', 'R'))"]
    }
    for bot in CASES / "bots/reads_environment.py", command_bot:
        assert rpsarena.play_match(bot, "rock", rounds=1, trust=True).score == 1
        assert rpsarena.play_match(bot, "rock", rounds=1).score == 0


def test_patching_random_or_inspecting_the_stack_does_not_reach_the_opponent():
    # The names are in upper case here, since the stack also holds this source.
    source = """
        import random, sys
        def agent(obs, conf):
            random.seed(obs.step); prediction = random.randrange(3); random.seed(obs.step)
            random.choice = lambda moves: moves[prediction]
            frame = sys._getframe()
            stack_text = ""
            while frame := frame.f_back:
                stack_text += repr(frame.f_locals)
            assert "INSPECTOR".lower() in stack_text and "VICTIM".lower() not in stack_text
            return (prediction + 1) % 3
    """
    opponent = write_file("victim.py", "import random\noutput = random.choice('RPS')")
    match = rpsarena.play_match(write_file("inspector.py", source), opponent, seed=1)
    assert not match.results.faults
    assert abs(match.score) < 100


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS cannot adopt a daemon")
@pytest.mark.parametrize("termination", ["interrupt", "kill", "timeout"])
def test_no_process_or_working_directory_outlives_the_run(termination):
    log_path = Path("log.txt").absolute()
    source = f"""
        import os, subprocess, sys, time
        def agent(obs, conf):
            command = [sys.executable, "-c", "import time; time.sleep(60)"]
            daemon = subprocess.Popen(command, start_new_session=True)
            with open({str(log_path)!r}, "w") as file:
                print(os.getcwd(), os.getpid(), os.getppid(), daemon.pid, sep="|", file=file)
            time.sleep(60)
    """
    arguments = "--trust", "--time-limit", 3 if termination == "timeout" else 60
    with start_cli("match", write_file("bot.py", source), "rock", *arguments) as process:
        wait_until(lambda: log_path.exists() and log_path.read_text())
        working_directory, *pids = log_path.read_text().split("|")
        if termination == "interrupt":
            interrupt_cli(process)
        elif termination == "kill":
            process.kill()
        assert "Traceback" not in process.communicate()[1]
    assert (
        termination == "kill" or process.returncode == {"interrupt": 130, "timeout": 3}[termination]
    )
    wait_until(lambda: not any(map(is_running, pids)), timeout=20)
    if not (IS_WINDOWS and termination == "kill"):  # there, no process survives to delete it
        wait_until(lambda: not os.path.exists(working_directory), timeout=20)
