"""A bot is charged all of its own time, and no other time.

The bots measure CPU time, so the results do not depend on the machine's speed.
"""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from helpers import CASES, read_csv_rows, write_file

import rpsarena
from rpsarena.loading.formats.registry import FORMATS, KAGGLE, TimeLimits

SOURCE = """
import ctypes, os, signal, struct, threading, time
def set_nocldwait():  # SA_NOCLDWAIT, which /proc does not show
    ctypes.CDLL(None).sigaction(signal.SIGCHLD, struct.pack("136xi12x", 2), None)
def use_cpu(seconds):
    deadline = time.thread_time() + seconds
    while time.thread_time() < deadline: pass
def agent(obs, conf):
    {statement}
    return 0
"""
BUSY_LOOP = "import time\nwhile time.process_time() < 30: pass"


def write_bot(name, statement):
    return write_file(f"{name}.py", SOURCE.format(statement=statement))


def define_bot(name, statement, time_limit):
    return {"file": write_bot(name, statement), "time_limit": time_limit}


def collect_fault_causes(bot_a, bot_b, rounds=20):
    """Play one match, and return the causes of its faults by bot name."""
    faults = rpsarena.play_match(bot_a, bot_b, rounds=rounds).results.faults
    return {name: summary.first.cause for name, summary in faults.items()}


@pytest.mark.linux
def test_two_slow_moves_in_one_round_are_charged_separately():
    bot = define_bot("slow", "if obs.step == 10: use_cpu(0.6)", time_limit=1)
    assert not collect_fault_causes(bot, bot)


@pytest.mark.linux
def test_cpu_contention_from_the_opponent_is_not_charged():
    bot = define_bot("bot", "use_cpu(0.03)", time_limit=1)
    assert collect_fault_causes(bot, CASES / "players/ponder.py").keys() <= {"ponder"}


@pytest.mark.linux
def test_cpu_contention_from_other_processes_is_not_charged():
    with ExitStack() as stack:
        for _ in range(3 * len(os.sched_getaffinity(0))):
            process = subprocess.Popen([sys.executable, "-c", BUSY_LOOP], start_new_session=True)
            stack.callback(process.wait)
            stack.callback(process.kill)
        bot = define_bot("bot", "use_cpu(0.03)", time_limit=1)
        assert not collect_fault_causes(bot, bot)


def test_sleep_is_charged():
    bot = define_bot("bot", "time.sleep(0.05)", time_limit=0.3)
    assert collect_fault_causes(bot, "rock")["bot"].startswith("exceeded its time limit")


@pytest.mark.linux
@pytest.mark.parametrize(
    "statement",
    [
        "obs.step or threading.Thread(target=use_cpu, args=[9]).start()",
        "obs.step or os.fork() or use_cpu(9)",
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN); os.fork() or os._exit(use_cpu(0.15) or 0)",
        "set_nocldwait(); os.fork() or os._exit(use_cpu(0.08) or 0)",
        "obs.step or os.fork() or (os.setsid(), os.fork() and os._exit(0), use_cpu(9))",
    ],
)
def test_threads_and_child_processes_are_charged(statement):
    bot = define_bot("bot", statement, time_limit=0.3)
    opponent = define_bot("opponent", "time.sleep(0.1)", time_limit=60)
    causes = collect_fault_causes(bot, opponent, rounds=100)
    assert causes["bot"].startswith("exceeded its time limit")


def test_a_kaggle_agent_is_charged_only_beyond_its_free_time_per_move(monkeypatch):
    time_limits = TimeLimits(per_move=0.7, per_match=0.5, free_per_move=0.2)
    monkeypatch.setitem(FORMATS, "kaggle", KAGGLE._replace(time_limits=time_limits))
    assert not collect_fault_causes(write_bot("fast", "time.sleep(0.1)"), "rock", rounds=10)
    causes = collect_fault_causes(write_bot("slow", "time.sleep(0.45)"), "rock", rounds=10)
    assert "0.5 s" in causes["slow"]


def test_the_timer_falls_back_to_wall_time_without_procfs(monkeypatch):
    monkeypatch.setattr("rpsarena.system.posix.procfs.PROC_DIRECTORY", "/missing")
    slow_bot = define_bot("slow", "time.sleep(0.2)", time_limit=1)
    fast_bot = define_bot("fast", "pass", time_limit=0.9)
    assert list(collect_fault_causes(slow_bot, fast_bot)) == ["slow"]


def test_waiting_for_the_opponent_is_not_charged():
    slow_bot = write_file("slow.py", "import time\ntime.sleep(0.1)\noutput = 'R'")
    fast_bot = {"file": write_file("fast.py", "output = 'R'"), "time_limit": 0.5}
    assert not collect_fault_causes(slow_bot, fast_bot, rounds=12)


@pytest.mark.parametrize("round_count", [1, 40, 200])
def test_a_builtin_bot_is_not_charged_its_opponents_time(round_count):
    slow_bot = define_bot("slow", f"use_cpu({0.2 / round_count})", time_limit=60)
    rpsarena.play_match(slow_bot, "rock", rounds=round_count, out="run")
    timings = {row["bot"]: float(row["ms_per_match"]) for row in read_csv_rows("run/timings.csv")}
    assert timings["rock"] < timings["slow"] / 10
