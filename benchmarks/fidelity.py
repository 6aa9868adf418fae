"""Compare translated RPSContest entries with the same entries on Python 2.7.

    python -m benchmarks.fidelity --python2 PATH --entries DIR

Review the entries first: they run unsandboxed, in a subprocess and a temporary directory.
"""

import argparse
import json
import multiprocessing
import operator
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUND_COUNT = 1000
SEED = 2019
PYTHON2_TIMEOUT_SECONDS = 5
TRANSLATED_TIMEOUT_SECONDS = 30

# Runs an entry as rpsrunner.py does, but with deterministic system seeding, as in the runtime.
PYTHON2_DRIVER = """
import json, os, random, signal, sys, time
path, opponent_moves, seed, timeout = sys.argv[1:]
result_file = sys.stdout
sys.stdout = open(os.devnull, "w")
original_seed = random.Random.seed
random.Random.seed = lambda self, a=None: original_seed(
    self, random.getrandbits(64) if a is None else a)
random.WichmannHill.seed = lambda self, a=None, seed=random.WichmannHill.seed: seed(
    self, random.getrandbits(64) if a is None else a)
random.SystemRandom = random.Random
random.seed(int(seed))
def seed_global_generator(a=None, seed=random.seed, seed_source=[]):
    if a is not None:
        seed_source[:] = seed_source or [random.Random(random.getrandbits(64))]
        seed(a)
    elif seed_source:
        seed(seed_source[0].getrandbits(64))
random.seed = seed_global_generator
code = compile(open(path, "U").read() + "\\n", path, "exec")
signal.alarm(int(timeout))
namespace = {}
moves = []
start_time = time.clock()
for last_move in [""] + list(opponent_moves[:-1]):
    namespace["input"] = last_move
    exec code in namespace
    moves.append(namespace["output"])
seconds = time.clock() - start_time
assert all(move in ("R", "P", "S") for move in moves)
json.dump({"moves": "".join(moves), "seconds": seconds}, result_file)
"""


def generate_opponent_moves() -> str:
    """Alternate random segments and short cycles, so that predictors both fail and succeed."""
    rng = random.Random(SEED)
    moves = ""
    while len(moves) < ROUND_COUNT:
        moves += "".join(rng.choices("RPS", k=rng.randint(10, 60)))
        moves += "".join(rng.choices("RPS", k=rng.randint(1, 6))) * rng.randint(3, 12)
    return moves[:ROUND_COUNT]


def play_on_python2(python2: str, path: Path) -> dict:
    arguments = [path, generate_opponent_moves(), str(SEED), str(PYTHON2_TIMEOUT_SECONDS)]
    process = subprocess.run(
        [python2, "-S", "-c", PYTHON2_DRIVER, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    return json.loads(process.stdout) if process.returncode == 0 and process.stdout else {}


def play_translated(source: str) -> dict:
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    timeout_message = f"timed out after {TRANSLATED_TIMEOUT_SECONDS} s"
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(timeout_message))
    signal.alarm(TRANSLATED_TIMEOUT_SECONDS)
    inputs = ["", *generate_opponent_moves()[:-1]]
    code = compile(source, "<entry>", "exec")
    namespace = {}
    random.seed(SEED)
    start_time = time.process_time()
    try:
        exec(code, namespace)
        generator = namespace["__play__"]()
        next(generator)
        moves = [generator.send(last_move) for last_move in inputs]
        return {"seconds": time.process_time() - start_time, "moves": "".join(moves)}
    except BaseException as error:
        return {"error": repr(error)}


def translate_and_play(path: Path) -> dict:
    import rpsarena.loading.python2.runtime  # noqa: F401  (loaded before the fork, as in a tournament)
    from rpsarena.loading.python2.prepare import prepare_script

    text = path.read_text(encoding="latin-1").removeprefix("\xef\xbb\xbf")
    start_time = time.process_time()
    try:
        source = prepare_script(text, None, per_round=True).source
    except SyntaxError as error:
        return {"error": repr(error)}
    translation_seconds = time.process_time() - start_time
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return {"translation_seconds": translation_seconds, **pool.apply(play_translated, [source])}


def compare_entries(python2: str, paths: list[Path], references: dict[str, dict]) -> None:
    finished_count = deterministic_count = identical_count = 0
    timings = []
    translation_times = []
    paths = [path for path in paths if references[path.name]]
    for path in paths:
        expected, actual = references[path.name], translate_and_play(path)
        if "error" in actual:
            deterministic_count += 1
            print(f"{path.name}: {actual['error']:.150}", flush=True)
            continue
        finished_count += 1
        translation_times.append(actual["translation_seconds"])
        speedup = expected["seconds"] / actual["seconds"]
        timings.append((speedup, expected["seconds"], actual["seconds"]))
        if speedup < 0.7 and actual["seconds"] > 0.05:
            print(f"{path.name}: slow, {actual['seconds']:.2f} s vs {expected['seconds']:.2f} s")
        if actual["moves"] == expected["moves"]:
            deterministic_count += 1
            identical_count += 1
        elif play_on_python2(python2, path).get("moves") == expected["moves"]:
            deterministic_count += 1
            is_equal = list(map(operator.eq, actual["moves"], expected["moves"], strict=False))
            print(f"{path.name}: moves differ from round {is_equal.index(False) + 1}", flush=True)
    speedups, python2_times, translated_times = zip(*timings, strict=True)
    slower_count = sum(speedup < 1 for speedup in speedups)
    print(f"Finished on 2.7: {len(paths)}; also when translated: {finished_count}")
    print(f"Deterministic on 2.7: {deterministic_count}; same moves translated: {identical_count}")
    print(f"CPU time: {sum(python2_times):.1f} s on 2.7, {sum(translated_times):.1f} s translated")
    print(f"Speed-up: median {statistics.median(speedups):.2f}, {slower_count} below 1")
    median_time = statistics.median(translation_times)
    print(f"Translation time: median {median_time:.3f} s, max {max(translation_times):.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python2", required=True)
    parser.add_argument("--entries", required=True, type=Path)
    parser.add_argument("--record", type=Path, help="JSON file that caches the Python 2.7 results")
    parser.add_argument("names", nargs="*", help="file names to compare (default: all)")
    options = parser.parse_args()
    paths = sorted(options.entries.absolute().glob("*.py"))
    paths = [path for path in paths if path.name in options.names or not options.names]
    cache_path = options.record and options.record.absolute()
    references = json.loads(cache_path.read_text()) if cache_path and cache_path.exists() else {}
    with tempfile.TemporaryDirectory() as working_directory:
        os.chdir(working_directory)
        for path in paths:
            if path.name not in references:
                references[path.name] = play_on_python2(options.python2, path)
        if cache_path:
            cache_path.write_text(json.dumps(references))
        compare_entries(options.python2, paths, references)


if __name__ == "__main__":
    main()
