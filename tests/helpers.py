import csv
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
import uuid
import venv
from itertools import chain
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import rpsarena
from rpsarena.loading.launch_spec import LoadStage
from rpsarena.loading.resolver import BotResolver
from rpsarena.players.compiled import CompiledPlayer
from rpsarena.players.match_state import create_match_state
from rpsarena.players.process.launcher import Launcher
from rpsarena.players.subprocess import SubprocessPlayer
from rpsarena.system.sandbox import list_unenforced_restrictions

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"
OPPONENTS = ROOT / "tests" / "opponents"
NEEDS_ROOT_REASON = "only root can change its user"
IS_WINDOWS = sys.platform == "win32"
HAS_SANDBOX = not list_unenforced_restrictions()
CLI_COMMAND = [sys.executable, "-m", "rpsarena"]
if not HAS_SANDBOX:
    CLI_COMMAND[1:] = [str(ROOT / "tests" / "cli_without_sandbox.py")]


def find_python_interpreter(version):
    """Return the path of Python `version`, or skip the test if it is not installed."""
    directories = chain(
        ROOT.glob(f".pythons/{version}/bin"),
        Path.home().glob(f".pyenv/versions/{version}.*/bin"),
        [None],  # makes `which` search PATH
    )
    for directory in directories:
        if interpreter := shutil.which(f"python{version}", path=directory):
            return interpreter
    pytest.skip(f"Python {version} is not installed")


def write_file(filename, text):
    path = Path(filename)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text).lstrip("\n"), "utf-8", newline="")
    return path


def create_virtual_environment(directory):
    """Return its interpreter, and its site-packages directory."""
    venv.create(directory, symlinks=not IS_WINDOWS)
    paths = sysconfig.get_paths("venv", {"base": directory})
    return Path(paths["scripts"], "python").as_posix(), Path(paths["purelib"])


def read_csv_rows(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def parse_moves(letters):
    return ["RPS".index(letter) for letter in letters]


def format_moves(moves):
    return "".join("RPS"[move] for move in moves)


class Stepper:
    """Drives a compiled bot from Python, one round at a time."""

    def __init__(self, bot, round_count, **state_options):
        self._match_state = create_match_state(round_count)
        self.mine, self.theirs = self._match_state.moves[0]
        self.player = CompiledPlayer(
            BotResolver().resolve_bot(bot).spec, self._match_state, 0, **state_options
        )

    def play_match(self, opponent, seed=0, forced_moves=None):
        """Return the moves that the bot chooses in one match.

        `opponent` is a list of moves, or a function of its own history and the bot's.
        `forced_moves` replace the chosen moves in the bot's history.
        """
        mine, theirs = self.mine, self.theirs
        self._match_state.rngs[0, 0] = seed
        chosen_moves = []
        for n in range(len(mine)):
            chosen_moves.append(self.player.get_move_function(0)(n))
            theirs[n] = opponent(theirs[:n], mine[:n]) if callable(opponent) else opponent[n]
            mine[n] = chosen_moves[-1] if forced_moves is None else forced_moves[n]
        return chosen_moves

    @property
    def score(self):
        outcomes = (self.mine - self.theirs) % 3
        return int(np.sum(outcomes == 1) - np.sum(outcomes == 2))


def play_against(bot, opponent_letters, seed=0):
    """Return the moves of `bot` against `opponent_letters`, as letters."""
    return format_moves(
        Stepper(bot, len(opponent_letters)).play_match(parse_moves(opponent_letters), seed)
    )


def run_seeded_tournament(bots, out, **options):
    """Return the bytes of a short tournament's matches.csv."""
    rpsarena.run_tournament(bots, **{"matches": 7, "rounds": 40, "seed": 1, "out": out} | options)
    return Path(out, "matches.csv").read_bytes()


def run_isolated_tournament(bots, **options):
    """Call `run_seeded_tournament` with one process per match and no zygotes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SubprocessPlayer, "max_slot_count", 1)
        patch.setattr(Launcher, "get_zygote_stage", lambda *_: LoadStage.NONE)
        return run_seeded_tournament(bots, "isolated", **options)


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"condition still false after timeout={timeout} s"
        time.sleep(0.01)
    return result


def start_cli(*arguments, **options):
    """Start the CLI in a new process group, with SIGINT enabled even if pytest ignores it."""
    interrupt_path = Path(tempfile.gettempdir(), f"interrupt-{uuid.uuid4()}")
    if IS_WINDOWS:
        options["env"] = {**options.get("env", os.environ), "INTERRUPT_PATH": str(interrupt_path)}
    else:
        options["start_new_session"] = True
        options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    process = subprocess.Popen(
        [*CLI_COMMAND, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        **options,
    )
    process.interrupt_path = interrupt_path
    return process


def interrupt_cli(process):
    """Send Ctrl-C to the process group of `start_cli`."""
    if IS_WINDOWS:
        process.interrupt_path.touch()
    else:
        os.killpg(process.pid, signal.SIGINT)
