"""Forking each match from a zygote gives the same results as loading the bot for each match."""

import pytest
from helpers import CASES, read_csv_rows, run_isolated_tournament, run_seeded_tournament, write_file

import rpsarena

pytestmark = pytest.mark.linux

# Exceeds the launcher's SLOW_LOAD_SECONDS, so the bot gets a zygote.
LOAD_DELAY = "import time as _time\n_time.sleep(0.03)\n"


@pytest.mark.parametrize(
    ("setup", "move_expression"),
    [
        ("calls = []", "calls.append(1) or len(calls)"),
        ("import random; move = random.randrange(99)", "move"),
        ("import random; rng = random.Random()", "rng.randrange(3)"),
        ("import numpy; rng = numpy.random.default_rng()", "int(rng.integers(3))"),
        ("import numpy; numpy.random.seed(4)", "numpy.random.randint(3)"),
        ("import random; random.seed(0)", "random.randrange(3)"),
        ("import os; os.mkdir('logs')", "open('logs/a', 'w').write('x')"),
        ("", "len(open('/proc/self/stat').read(1)) + open('/dev/stderr', 'w').write('x')"),
        ("import numpy", "numpy.random.randint(3)"),
        ("import mmap; data = mmap.mmap(-1, 9999)", "data.write(b'x') and data[:].count(b'x')"),
        ("file = open('data.txt', 'rb', 0)", "len(file.read(1))"),
        ("open('created', 'w').write('1')", "int(open('created').read())"),
        ("", "open('data.txt', 'a').write('x') and len(open('data.txt').read())"),
        ("import os", "open(str(os.getpid()) + str(obs.step), 'w') and len(os.listdir())"),
        ("import threading; threading.Timer(9, id).start()", "threading.active_count()"),
    ],
)
def test_a_slow_loading_bot_plays_as_if_it_were_loaded_for_each_match(setup, move_expression):
    write_file("data.txt", "x" * 50)
    source = f"{LOAD_DELAY}{setup}\ndef agent(obs, conf): return ({move_expression}) % 3"
    bots = [write_file("a.py", source), "tweak"]
    assert run_seeded_tournament(bots, "run", matches=4) == run_isolated_tournament(bots, matches=4)


def test_a_slow_loading_bot_is_loaded_once_for_all_matches():
    log_path = write_file("outside/log.txt", "").absolute()
    source = f"""{LOAD_DELAY}import rpsarena
class A(rpsarena.Bot):
    def __init__(self):
        with open({str(log_path)!r}, "a") as file:
            file.write("x")
    def move(self, mine, theirs):
        return self.rng.choice("RPS")
"""
    bots = [write_file("bots/a.py", source), "tweak", "rock"]
    actual = run_seeded_tournament(bots, "run", workers=1, trust=True)
    assert log_path.read_text() == "xx"  # by the preflight check and by the zygote
    assert actual == run_isolated_tournament(bots, trust=True)


@pytest.mark.parametrize(
    "hook",
    [
        "os.register_at_fork(before=lambda: calls.append(1))",
        "fork = os.fork; os.fork = lambda: calls.append(1) or fork()",
        "wait = os.wait4; os.wait4 = lambda *args: calls.append(1) or wait(*args)",
        "signal.signal(signal.SIGCHLD, lambda *_: calls.append(1))",
    ],
)
def test_a_zygote_cannot_count_its_matches(hook):
    setup = f"{LOAD_DELAY}import os, signal\ncalls = []\n{hook}"
    bot = write_file("a.py", f"{setup}\ndef agent(obs, conf): return len(calls)")
    match = rpsarena.play_match(bot, "rock", matches=5, rounds=1, workers=1)
    assert match.pairing.rounds_drawn == 5


def test_a_zygote_cannot_read_what_a_match_wrote_to_a_mapped_file():
    write_file("data.txt", "1")
    source = f"""{LOAD_DELAY}import ctypes, os
libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p
fd = os.open("data.txt", os.O_RDONLY)
address = libc.mmap(0, 1, 1, 2, fd, 0)  # PROT_READ, MAP_PRIVATE
os.close(fd)
def agent(obs, conf):
    move = int(ctypes.string_at(address, 1))
    with open("data.txt", "r+") as file:
        file.write("2")
    return move
"""
    match = rpsarena.play_match(write_file("a.py", source), "rock", matches=4, rounds=1, workers=1)
    assert match.score == 1


def test_numba_compiles_once_and_within_the_load_time_limit():
    rpsarena.play_match(CASES / "speed/counting.py", "rotate", matches=6, time_limit=0.3, out="run")
    assert all(
        int(row["score"]) > 900 and not row["fault"] for row in read_csv_rows("run/matches.csv")
    )


def test_numba_captures_the_value_that_each_match_assigns_to_a_global():
    source = """
        import numba, random
        VALUE = 0
        get_move = numba.njit(lambda: VALUE % 3)
        def agent(obs, conf):
            global VALUE
            VALUE = random.randrange(3, 6)
            return get_move() if get_move() == VALUE % 3 else 9
    """
    bot = write_file("a.py", source)
    match = rpsarena.play_match(bot, "rock", matches=4, rounds=1, seed=1, workers=1)
    assert not match.results.faults and len({moves[0, 0] for moves in match.moves}) > 1
