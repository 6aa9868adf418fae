"""Users' bots in sandboxed subprocesses, in seconds per match."""

import inspect
import random
import runpy
import subprocess
import tempfile
from itertools import islice
from pathlib import Path

import rpsarena
from benchmarks.compiled import time_openspiel_match
from benchmarks.harness import (
    Peers,
    pin_to_one_core,
    print_result,
    time_function,
    time_match,
    time_rpsrunner_match,
)

TRIVIAL_SOURCES = {
    "rock.py": "output = 'R'\n",
    "random_bot.py": "import random\noutput = random.choice('RPS')\n",
    "echo.py": "output = input or 'P'\n",
    "agent.py": "def agent(observation, configuration):\n    return observation.step % 3\n",
    "clock_agent.py": "import time\ndef agent(observation): return int(time.time() > 0)\n",
    "command.yaml": "command: [sh, -c, 'echo R; exec cat']\n",
}
CASES = Path(__file__).parents[1] / "tests/cases/speed"
NUMBA_BOT = CASES / "counting.py"
KAGGLE_DRIVER = """
import sys, time, kaggle_environments
game = kaggle_environments.make("rps", configuration={"episodeSteps": 1001})
start = time.perf_counter()
game.run([sys.argv[1]] * 2)
print(time.perf_counter() - start)
"""


class Echo(rpsarena.Bot):
    def move(self, mine, theirs):
        return theirs[-1] if theirs else "R"


def time_bare_loop_match(class_a: type, class_b: type, match_count: int) -> float:
    """Return the seconds per match in an in-process loop, as a bot's author would write it."""
    losing_moves = {"R": "S", "P": "R", "S": "P"}

    def play_matches() -> None:
        for _ in range(match_count):
            bot_a, bot_b = class_a(), class_b()
            bot_a.rng = bot_b.rng = random.Random(1)
            moves_a = moves_b = ""
            score = 0
            for _ in range(1000):
                move_a, move_b = bot_a.move(moves_a, moves_b), bot_b.move(moves_b, moves_a)
                score += (losing_moves[move_a] == move_b) - (losing_moves[move_b] == move_a)
                moves_a, moves_b = moves_a + move_a, moves_b + move_b

    return time_function(play_matches) / match_count


def time_kaggle_match(peers: Peers, agent: Path) -> float | None:
    if not peers.kaggle_python:
        return None
    command = [peers.kaggle_python, "-c", KAGGLE_DRIVER, agent]
    outputs = (subprocess.check_output(command, stderr=subprocess.DEVNULL) for _ in range(2))
    return min(float(output.split()[-1]) for output in outputs)


def sample_valid_entries(directory: Path, entry_count: int, seed: int) -> list[Path]:
    paths = sorted(directory.glob("?*.py"))
    random.Random(seed).shuffle(paths)
    valid_paths = (path for path in paths if not rpsarena.check(path)[0].problem)
    return list(islice(valid_paths, entry_count))


def run_benchmarks(peers: Peers) -> None:
    with tempfile.TemporaryDirectory() as directory, pin_to_one_core():
        for name, source in TRIVIAL_SOURCES.items():
            Path(directory, name).write_text(source)
        *scripts, agent, clock_agent, command = (Path(directory, name) for name in TRIVIAL_SOURCES)
        peer_seconds = time_rpsrunner_match(peers, scripts, 10)
        for match_count in 100, 1000:
            label = f"two trivial scripts, {match_count} matches"
            print_result(label, time_match(scripts[:2], match_count), "rpsrunner.py", peer_seconds)
        copies = [Path(directory, f"script{index}.py") for index in range(100)]
        for index, path in enumerate(copies):
            path.write_text(f"{scripts[index % 3].read_text()}# {index}\n")
        for bot_count, match_count in (20, 10), (20, 1), (100, 1):
            label = f"{bot_count} trivial scripts, {match_count} per pairing"
            seconds = time_match(copies[:bot_count], match_count)
            print_result(label, seconds, "rpsrunner.py", peer_seconds)

        echo_path = Path(directory, "echo_class.py")
        echo_path.write_text(f"import rpsarena\n{inspect.getsource(Echo)}")
        peer_seconds = time_bare_loop_match(Echo, Echo, 100)
        for match_count in 100, 1000:
            for variant, bot in ("files", echo_path), ("classes", Echo):
                label = f"two trivial Bot {variant}, {match_count} matches"
                print_result(label, time_match([bot] * 2, match_count), "bare loop", peer_seconds)
        for path, class_name in (
            (CASES / "numpy_markov.py", "Markov"),
            (CASES / "unused_import.py", "MyBot"),
        ):
            bot_class = runpy.run_path(str(path))[class_name]
            peer_seconds = time_bare_loop_match(bot_class, bot_class, 100)
            for match_count in 100, 1000:
                label = f"two of {path.name}, {match_count} matches"
                print_result(label, time_match([path] * 2, match_count), "bare loop", peer_seconds)
        peer_seconds = time_bare_loop_match(runpy.run_path(str(NUMBA_BOT))["Counting"], Echo, 50)
        for match_count in 100, 1000:
            label = f"a Numba bot against a built-in one, {match_count} matches"
            seconds = time_match([NUMBA_BOT, "copy"], match_count, repeat_count=1)
            print_result(label, seconds, "bare loop", peer_seconds)

        peer_seconds = time_kaggle_match(peers, agent)
        seconds = time_match([agent] * 2, 100)
        print_result("trivial Kaggle agents, 100 matches", seconds, "Kaggle", peer_seconds)
        print_result(
            "the same with a clock, a process per match", time_match([clock_agent] * 2, 50)
        )
        print_result("trivial commands", time_match([command] * 2, 50))
        names = "greenberg", "iocainebot"
        if peer_seconds := time_openspiel_match(peers, *names, 10):
            label = "OpenSpiel's Greenberg and Iocaine, 100 matches"
            seconds = time_match([f"openspiel:{name}" for name in names], 100, repeat_count=1)
            print_result(label, seconds, "OpenSpiel", peer_seconds)
        if peers.entries:
            for seed in range(3):
                entries = sample_valid_entries(peers.entries, 12, seed)
                label = f"12 RPSContest entries, sample {seed + 1}"
                seconds = time_match(entries, 10, repeat_count=1)
                peer_seconds = time_rpsrunner_match(peers, entries, 2, repeat_count=1)
                print_result(label, seconds, "rpsrunner.py", peer_seconds)
