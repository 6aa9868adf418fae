"""A crash, an exceeded limit or an invalid move is a forfeit, and its cause is reported."""

import random
import sys
from itertools import takewhile
from pathlib import Path

import pytest
from helpers import IS_WINDOWS, read_csv_rows, write_file

import rpsarena

# By bot name: the failing statement and the expected cause.
FAULTS = {
    "exception": ("1 // 0", "ZeroDivisionError"),
    "system_exit": ("raise SystemExit", "exited"),
    "os_exit": ("os._exit(7)", "exited with status 7"),
    "segfault": ("ctypes.string_at(0)", "crashed: Segmentation fault"),
    "infinite_loop": ("all(iter(lambda: 1, 0))", "exceeded its time limit of 1 s"),
    "sleep": ("time.sleep(60)", "exceeded its time limit of 1 s"),
    "too_much_output": ("while True: print('x' * 99999)", "printed or wrote more than"),
    "one_large_output": ("print('x' * 30_000_000)", "printed or wrote more than"),
    "too_much_memory": ("bytearray(3 * 2**30)", "exceeded the memory limit"),
    "invalid_move": ("return 5", "played 5, where 0, 1 or 2 is needed"),
}
if IS_WINDOWS:  # ctypes handles an access violation there, and Wine has no hard memory limit
    FAULTS["segfault"] = ("os.abort()", "")
    del FAULTS["too_much_memory"]
FAULTS_WITHOUT_LINE_NUMBER = ["os_exit", "invalid_move", *(["segfault"] if IS_WINDOWS else [])]


def write_faulty_bot(name, step=4):
    body = f"if obs.step == {step}:\n        {FAULTS[name][0]}\n    return 1"
    return write_file(f"{name}.py", f"import ctypes, os, time\ndef agent(obs, conf):\n    {body}")


def test_each_fault_forfeits_its_own_matches_and_no_others(run_cli):
    valid_bot = write_file("valid.py", "import random\noutput = random.choice('RPS')")
    arguments = ["tournament", valid_bot, "tweak", "rock", "--against", valid_bot]
    arguments += "--rounds", 20, "--matches", 1, "--seed", 1, "--time-limit", 1
    run_cli(*arguments, "--out", "baseline")
    for name in FAULTS:
        arguments += "--against", write_faulty_bot(name)
    result = run_cli(*arguments, "--out", "run", status=3)

    matches = read_csv_rows("run/matches.csv")
    assert [row for row in matches if not row["fault"]] == read_csv_rows("baseline/matches.csv")
    forfeits = [row for row in matches if row["bot_b"] in FAULTS]
    assert len(forfeits) == 3 * len(FAULTS)
    for row in forfeits:
        name = row["bot_b"]
        assert row["fault"].startswith(f"{name}: round 5: {FAULTS[name][1]}")
        assert row["fault"].endswith(f"({name}.py, line 4)") or name in FAULTS_WITHOUT_LINE_NUMBER
        assert row["result"] == "a"
        if row["bot_a"] == "rock":
            assert (row["wins_a"], row["wins_b"], row["draws"]) == ("16", "4", "0")
    assert "without forfeits" in result.stdout
    assert "exception forfeited 3 matches, first against rock in round 5" in result.stdout


def test_a_forfeit_loses_despite_a_lead_and_simultaneous_forfeits_both_lose():
    bot = write_faulty_bot("exception", step=19)
    rpsarena.play_match(bot, "rock", rounds=20, tie_band=0, out="single")
    assert [(row["score"], row["result"]) for row in read_csv_rows("single/matches.csv")] == [
        ("18", "b")
    ]
    opponent = write_faulty_bot("system_exit", step=19)
    match = rpsarena.play_match(bot, opponent, rounds=30, out="both")
    (row,) = read_csv_rows("both/matches.csv")
    assert (row["draws"], row["score"], row["result"]) == ("19", "0", "neither")
    assert match.results.standings[0].matches_lost == 1
    assert match.results.faults.keys() == {"exception", "system_exit"}


def test_an_error_in_a_python_2_script_reports_the_original_line_number():
    script = write_file(
        "py2.py", "# one\n\nprint 'three'\nif input:\n\tx = {}[object()]\noutput = 'R'"
    )
    fault = rpsarena.play_match(script, "rock").results.faults["py2"].first
    assert str(fault) == "py2: round 2: KeyError: <object object> (py2.py, line 5)"


@pytest.mark.parametrize("has_procfs", [True, False])
def test_a_bot_that_holds_too_much_memory_forfeits(has_procfs, monkeypatch):
    monkeypatch.setattr("rpsarena.core.limits.BOT_MEMORY_BYTES", 300_000_000)
    setup = ""
    if not has_procfs:  # as on macOS, where RLIMIT_DATA does not cover `mmap`
        monkeypatch.setattr("rpsarena.system.posix.procfs.PROC_DIRECTORY", "/missing")
        setup = "" if IS_WINDOWS else "import mmap; bytearray = lambda size: mmap.mmap(-1, size)"
    source = f"""
        import time
        {setup}
        def agent(obs, conf):
            table = bytearray(400_000_000)
            table[::4000] = b"x" * 100_000
            time.sleep(30)
    """
    fault = rpsarena.play_match(write_file("bot.py", source), "rock").results.faults["bot"].first
    assert fault.cause.startswith("exceeded the memory limit")


@pytest.mark.parametrize(
    ("script", "expected_cause"),
    [
        ("print('Rock'); print('rocks')", "round 2: printed 'rocks', where R, P or S is needed"),
        ("print('R'); exit(3)", "round 2: exited with status 3"),
        ("print('R'); import time; time.sleep(60)", "round 2: exceeded its time limit of 0.5 s"),
        ("while True: print(end='R')", "round 1: printed 'RRRR"),
    ],
)
def test_a_command_that_violates_the_protocol_forfeits(script, expected_cause):
    bot = {"name": "bot", "command": [sys.executable, "-c", script], "time_limit": 0.5}
    assert expected_cause in str(rpsarena.play_match(bot, "rock").results.faults["bot"].first)


@pytest.mark.posix
@pytest.mark.parametrize("seed", range(3))
def test_a_command_with_fuzzed_output_forfeits_at_the_first_invalid_line(seed):
    rng = random.Random(seed)
    tokens = [b"R", b"P", b"S", b"\n", b"\n", b"\r\n", b" ", b"\t", b"\xff", b"?", b"!", b"\x1b"]
    for _ in range(15):
        valid_lines = [rng.choice([b"R\n", b" P\r\n", b"S \n"]) for _ in range(rng.randrange(5))]
        output = b"".join([*valid_lines, *rng.choices(tokens, k=8), b"\n"])
        Path("output.txt").write_bytes(output)
        match = rpsarena.play_match({"command": ["cat", "output.txt"]}, "rock", rounds=20)
        lines = [bytes(byte for byte in line if byte > 32) for line in output.split(b"\n")]
        expected_moves = takewhile((b"R", b"P", b"S").__contains__, lines)
        assert match.moves[0][0].tolist() == [b"RPS".index(move) for move in expected_moves]
        assert str(match.results.faults["output"].first).isprintable()


def test_the_output_limit_is_per_match():
    bot = write_file("verbose.py", "print 'x' * 1000000\noutput = 'R'")
    assert not rpsarena.play_match(bot, "rock", rounds=5, matches=8, workers=1).results.faults
