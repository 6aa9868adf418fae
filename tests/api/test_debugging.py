"""Replaying, tracing and debugging a match."""

import os
import re

import pytest
from helpers import (
    read_csv_rows,
    write_file,
)

import rpsarena
from rpsarena.system.shell import split_command

PRINTING_BOT = """
import random
print("=loaded")
def agent(obs, conf):
    print("round", obs.step)
    assert random.random() > 0.02, "random failure"
    return random.randrange(3)
"""


@pytest.fixture
def tournament_process(run_cli):
    write_file("class/zed/bot.py", PRINTING_BOT)
    write_file("sweep.yaml", "strategy: multi5\nsweep: {focus: [2, 3]}")
    flags = "--rounds", 20, "--seed", 3, "--out", "run"
    return run_cli("tournament", "class/*/*.py", "sweep.yaml", *flags, status=3)


def test_a_repeat_equals_the_tournaments_row_and_its_trace_has_the_bots_output(tournament_process):
    stored_row = [row for row in read_csv_rows("run/matches.csv") if row["bot_b"] == "zed/bot"][6]
    os.mkdir("elsewhere")
    os.chdir("elsewhere")
    names = stored_row["bot_a"], stored_row["bot_b"]
    rpsarena.play_match(*names, from_run="../run", repeat=7, trace="t.csv", out="one")
    assert read_csv_rows("one/matches.csv") == [stored_row]
    rpsarena.play_match(*names[::-1], from_run="../run", repeat=7, trace="swapped.csv")
    trace, swapped_trace = read_csv_rows("t.csv"), read_csv_rows("swapped.csv")
    assert [row["printed_b"] for row in trace[:2]] == ["'=loaded\nround 0", "round 1"]
    assert [(row["move_a"], row["printed_b"]) for row in trace] == [
        (row["move_b"], row["printed_a"]) for row in swapped_trace
    ]
    assert stored_row["fault"] or (len(trace), trace[-1]["score"]) == (20, stored_row["score"])


def test_a_fault_is_reported_with_the_command_that_reproduces_it(run_cli, tournament_process):
    round_number, command = re.search(
        r"round\s(\d+):.*?\n  rpsarena (.*?)\n", tournament_process.stdout, re.S
    ).groups()
    rerun = run_cli(*split_command(command), status=3)
    assert f"in round {round_number}: AssertionError" in " ".join(rerun.stdout.split())
    assert (
        'bot.py", line 5, in agent' in run_cli(*split_command(command), "--debug", status=3).stdout
    )
    assert "has changed" not in rerun.stderr
    write_file("class/zed/bot.py", PRINTING_BOT + "is_edited = True")
    assert "has changed" in run_cli(*split_command(command), status=3).stderr


def test_compiled_bots_can_be_traced():
    rpsarena.play_match("rotate", "copy", rounds=3, trace="t.csv")
    assert [[*row.values()][:4] for row in read_csv_rows("t.csv")] == [
        list("1RR0"),
        list("2PR1"),
        list("3SP2"),
    ]


@pytest.mark.parametrize(
    "source",
    [
        "def agent(obs, conf):\n    answer = 6 * 7\n    breakpoint()\n    return 1",
        "print 1\n\nanswer = 84 / 2; breakpoint()\noutput = 'P'",
    ],
)
def test_a_breakpoint_stops_only_under_debug(run_cli, source):
    arguments = "match", write_file("a.py", source), "rock", "--rounds", 1
    output = run_cli(*arguments, "--debug", stdin="p answer\nc\n").stdout
    assert "a.py(3)" in output and "(Pdb) 42" in output and "a led by 1 point" in output
    assert "needs `rpsarena match --debug`" in " ".join(
        run_cli(*arguments, status=3).stdout.split()
    )


def test_debug_disables_the_time_limit():
    bot = write_file("a.py", "import time\ntime.sleep(0.3)\noutput = 'P'")
    assert rpsarena.play_match(bot, "rock", rounds=2, time_limit=0.1, debug=True).score == 2


def test_the_library_logs_a_fault_and_its_repeat_reproduces_it(caplog):
    write_file("my.py", "import random\noutput = 'R'\nassert random.random() > 0.01")
    options = {"rounds": 20, "seed": 2}
    fault = rpsarena.run_tournament("my.py", "rock", matches=30, **options).faults["my"].first
    assert "my forfeited" in caplog.text
    rerun = rpsarena.play_match("my.py", "rock", repeat=fault.repeat, **options)
    assert rerun.results.faults["my"].first == fault
