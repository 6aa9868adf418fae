"""Limits on a bot's whole process group. The tests lower them, to keep resource use small."""

import pytest
from helpers import write_file

import rpsarena
from rpsarena.core import limits

pytestmark = pytest.mark.sandbox

SOURCE = """
import ctypes, mmap, os, threading, time
references = []
def start_child(byte_count=0):
    if os.fork() == 0:
        os.setsid()
        references.append(b"x" * byte_count)
        time.sleep(60)
def fill_file(file):
    references.append(file)
    file.write(bytes(2_000_000))
    file.flush()
def agent(obs, conf):
    if obs.step == 0:
        for n in range({repeat_count}):
            {statement}
        time.sleep({sleep_seconds})
    return 1
"""
# Each statement is within the limits when it runs twice, and exceeds one when it runs 12 times.
CAUSE_BY_STATEMENT = {
    "start_child()": "limit of 8 processes",
    "[threading.Timer(60, id).start() for _ in 'ab']": "limit of 20 threads",
    "start_child(40_000_000)  # with few processes": "memory limit",
    "references.append(mmap.mmap(-1, 50_000_000))": "memory limit",
    "fill_file(open(str(n), 'wb'))": "disk limit",
    "fill_file(open('deleted', 'wb')); os.unlink('deleted')": "disk limit",
    "fill_file(open(ctypes.CDLL(None).memfd_create(b'a', 0), 'wb'))": "disk limit",
    "[os.mkdir(f'{n}-{m}') for m in range(20)]": "disk limit",
}


@pytest.fixture(autouse=True)
def lower_limits(monkeypatch):
    monkeypatch.setattr(limits, "BOT_PROCESSES", 8)
    monkeypatch.setattr(limits, "BOT_THREADS", 20)
    monkeypatch.setattr(limits, "BOT_DISK_BYTES", 10_000_000)
    monkeypatch.setattr(limits, "BOT_DISK_ENTRIES", 100)
    monkeypatch.setattr(limits, "BOT_MEMORY_BYTES", 300_000_000)


def play_bot(statement, repeat_count, sleep_seconds, opponent="rock"):
    bot = write_file(
        "bot.py",
        SOURCE.format(statement=statement, repeat_count=repeat_count, sleep_seconds=sleep_seconds),
    )
    return rpsarena.play_match(bot, opponent, rounds=2)


@pytest.mark.parametrize("statement", CAUSE_BY_STATEMENT)
def test_a_bot_forfeits_only_above_the_limit(statement, monkeypatch):
    if "few processes" in statement:
        monkeypatch.setattr(limits, "BOT_PROCESSES", 20)
    assert play_bot(statement, repeat_count=2, sleep_seconds=0.2).score == 2
    faults = play_bot(statement, repeat_count=12, sleep_seconds=30).results.faults
    assert CAUSE_BY_STATEMENT[statement] in faults["bot"].first.cause


def test_copy_on_write_pages_are_counted_once():
    statement = "references.append(b'x' * 150_000_000) if n == 0 else start_child()"
    assert play_bot(statement, repeat_count=4, sleep_seconds=0.3).score == 2


def test_limits_are_enforced_during_the_opponents_move():
    opponent = write_file("slow.py", "import time\ndef agent(obs, conf): return time.sleep(1) or 0")
    match = play_bot("start_child()", repeat_count=12, sleep_seconds=0, opponent=opponent)
    assert list(match.results.faults) == ["bot"]


def test_exceeding_a_limit_while_loading_is_a_forfeit():
    source = "import mmap, time\nmapping = mmap.mmap(-1, 400_000_000)\ntime.sleep(20)\noutput = 'R'"
    fault = rpsarena.play_match(write_file("bot.py", source), "rock").results.faults["bot"].first
    assert (fault.round, fault.cause) == (1, "exceeded the memory limit")
