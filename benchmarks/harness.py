"""Timing functions, the peers' configuration, and result formatting."""

import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import rpsarena
from rpsarena.players.process.profile import BOT_PROFILES

REPEAT_COUNT = 3
CPU_AFFINITY = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
# A child inherits its parent's peak RSS, so this small wrapper process starts the command.
WRAPPER_SOURCE = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
assert status in (0, 3), status  # 3 is a finished run in which a bot failed
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass(frozen=True)
class Peers:
    """The external programs and data to compare with. Those that are None are skipped."""

    python2: str | None
    rpsrunner: Path | None
    entries: Path | None
    tweak: Path | None
    kaggle_python: str | None
    human_games: Path | None

    @property
    def has_openspiel(self) -> bool:
        return importlib.util.find_spec("pyspiel") is not None


def time_function(function: Callable[[], object], repeat_count: int = REPEAT_COUNT) -> float:
    """Return the minimum seconds of `repeat_count` calls, which has the least system noise."""
    durations = []
    for _ in range(repeat_count):
        start = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start)
    return min(durations)


@contextmanager
def pin_to_one_core() -> Iterator[None]:
    if CPU_AFFINITY:
        os.sched_setaffinity(0, {min(CPU_AFFINITY)})
    try:
        yield
    finally:
        if CPU_AFFINITY:
            os.sched_setaffinity(0, CPU_AFFINITY)


def time_match(
    bots: Sequence[object], match_count: int, repeat_count: int = REPEAT_COUNT, **options: object
) -> float:
    """Return the seconds per match of a round robin, including its journal and result files."""
    pairing_count = rpsarena.run_tournament(bots, matches=1, **options).matches

    def run_tournament() -> None:
        BOT_PROFILES.clear()  # or else the replay check would be timed only once
        with tempfile.TemporaryDirectory() as directory:
            rpsarena.run_tournament(bots, matches=match_count, workers=1, out=directory, **options)

    return time_function(run_tournament, repeat_count) / (pairing_count * match_count)


def measure_command(*arguments: object, env: dict[str, str] | None = None) -> tuple[float, float]:
    """Run the CLI in an empty directory. Return its seconds and its peak RSS in megabytes."""
    command = [sys.executable, "-c", WRAPPER_SOURCE, sys.executable, "-m", "rpsarena", *arguments]
    with tempfile.TemporaryDirectory() as directory:
        options = {"cwd": directory, "env": os.environ | (env or {}), "input": b"RPPS" * 75}
        seconds, kilobytes = subprocess.check_output(list(map(str, command)), **options).split()
    return float(seconds), int(kilobytes) / 1024


def time_rpsrunner_match(
    peers: Peers, paths: Sequence[Path], match_count: int, repeat_count: int = REPEAT_COUNT
) -> float | None:
    """Return the seconds per match by rpsrunner.py's own timer, which excludes its start-up."""
    if not (peers.python2 and peers.rpsrunner):
        return None
    command = [peers.python2, peers.rpsrunner, "-t1", f"-m{match_count}", ",".join(map(str, paths))]
    with tempfile.TemporaryDirectory() as directory:
        outputs = [
            subprocess.check_output(command, cwd=directory, text=True) for _ in range(repeat_count)
        ]
    seconds = min(float(re.findall(r"total run time: ([\d.]+)", output)[0]) for output in outputs)
    return seconds / (match_count * len(paths) * (len(paths) - 1) / 2)


def format_duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def print_result(
    label: str, seconds: float, peer: str = "", peer_seconds: float | None = None, note: str = ""
) -> None:
    if peer_seconds:
        note = f"{peer} {format_duration(peer_seconds)}: {peer_seconds / seconds:.3g}x"
    print(f"  {label:<52}{format_duration(seconds):>9}  {note}".rstrip(), flush=True)
