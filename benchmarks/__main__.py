import argparse
import shutil
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Peers

GROUPS = ["analysis", "commands", "compiled", "evolution", "processes", "study", "training"]


def parse_absolute_path(path: str) -> Path:
    return Path(path).absolute()


parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("--only", choices=GROUPS, action="append")
parser.add_argument(
    "--python2", default=shutil.which("python2.7"), help="a Python for rpsrunner.py"
)
parser.add_argument("--rpsrunner", type=parse_absolute_path, help="RPSContest's rpsrunner.py")
parser.add_argument("--entries", type=parse_absolute_path, help="a directory of RPSContest entries")
parser.add_argument("--tweak", type=parse_absolute_path, help='the entry "Tweak the best"')
parser.add_argument("--kaggle-python", help="a Python that has kaggle-environments")
parser.add_argument("--human-games", type=parse_absolute_path, help="a CSV file of recorded games")
arguments = vars(parser.parse_args())
for group in arguments.pop("only") or GROUPS:
    module = import_module(f"benchmarks.{group}")
    print(module.__doc__)
    module.run_benchmarks(Peers(**arguments))
