"""The static check admits ordinary bots, and none that could pass state between matches."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import CASES, run_isolated_tournament, run_seeded_tournament, write_file

import rpsarena
from rpsarena.core.limits import UNSHARED_BUILTINS
from rpsarena.engine import lockstep_batch
from rpsarena.players.process.server import BotServer


@pytest.fixture(autouse=True)
def disable_replay_check(monkeypatch):
    """The replay check would mask the differences that these tests must detect."""
    monkeypatch.setattr(lockstep_batch, "verify_shared_matches", lambda *_: True)


@pytest.fixture
def started_configs(monkeypatch):
    configs = []
    start_process = BotServer.start_process

    def record_config(server, spec, config):
        configs.append(config)
        return start_process(server, spec, config)

    monkeypatch.setattr(BotServer, "start_process", record_config)
    return configs


# Each value is setup code and an expression for a move.
ORDINARY_BOTS = {
    "unused": ("import dataclasses, os, time, asyncio\nfrom pathlib import Path", "obs.step"),
    "dataclass": (
        """
from dataclasses import asdict, dataclass, field
from typing import Dict, List, Optional
History = List[int]
@dataclass
class State:
    moves: History = field(default_factory=list)
    counts: Optional[Dict[str, int]] | None = None
state = State()""",
        "state.moves.append(obs.reward) or sum(asdict(state)['moves'])",
    ),
    "enum": (
        "import enum\nclass Move(enum.IntEnum):\n A = enum.auto()\n B = enum.auto()",
        "Move[random.choice([move.name for move in Move])].value",
    ),
    "abc": (
        """
from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, TypeVar
T = TypeVar("T")
class Pair(NamedTuple):
    first: int
class Base(ABC, Generic[T]):
    def __init__(self): self.total = 0
    @abstractmethod
    def predict(self): ...
class Counting(Base):
    def __init__(self): super().__init__()
    def predict(self): self.total += random.randrange(3); return Pair(self.total)
predictor = Counting()""",
        "predictor.predict().first",
    ),
    "numbers": (
        "import cmath, json, statistics, sys\nfrom fractions import Fraction\nvalues = [1]",
        "values.append(random.random()) or print(file=sys.stderr) or "
        "len(json.dumps(statistics.mean(values))) + int(cmath.phase(obs.step - 9) + Fraction(7))",
    ),
    "entropy": (
        "import secrets\nown = random.Random()\nrandom.seed()",
        "own.randrange(3) + secrets.randbelow(3) + secrets.SystemRandom().randint(0, 2)",
    ),
    "numpy_global": (
        "import numpy as np\nfrom numpy.random import choice\nnp.seterr(all='ignore')",
        "np.random.seed(3) or 1 if obs.step == 20 else choice(3) + np.random.normal() // 1",
    ),
    "numpy_generator": (
        "import numpy.random as npr, numpy\nrng = npr.default_rng()\ntable: numpy.ndarray = 0",
        "max(rng.random((3, 3)), key=numpy.sum).argmax() + numpy.add.reduce(npr.randint(3, size=2))"
        " + numpy.linalg.norm([numpy.finfo(float).eps, npr.seed() or obs.step]) // 1",
    ),
    "helpers": (
        "import counting\nfrom package.drawing import *\nfrom package import drawing",
        "counting.count() + draw() + drawing.counting.count()",
    ),
}
HELPER_MODULES = {
    "counting.py": "total = 0\ndef count():\n global total\n total += 1\n return total // 2",
    "package/drawing.py": "import counting, numpy, random\n"
    "def draw(): return numpy.random.randint(3) + random.randrange(3)",
}


@pytest.mark.parametrize("name", ORDINARY_BOTS)
def test_an_ordinary_bot_shares_a_process_and_plays_as_in_isolation(name, started_configs):
    for path, source in HELPER_MODULES.items():
        write_file(path, source)
    setup, move = ORDINARY_BOTS[name]
    source = f"import random\n{setup}\ndef agent(obs, conf): return int({move}) % 3"
    bots = [write_file(f"{name}_bot.py", source), "tweak"]
    actual = run_seeded_tournament(bots, "run", workers=1)
    assert [config.is_shared for config in started_configs] == [True]
    assert actual == run_isolated_tournament(bots) and b"Error" not in actual


def test_a_numpy_class_from_a_script_shares_a_process(started_configs):
    class Sampler(rpsarena.Bot):
        def move(self, mine, theirs):
            return "RPS"[np.random.randint(3)]

    actual = run_seeded_tournament([Sampler, "tweak"], "run", workers=1)
    assert [config.is_shared for config in started_configs] == [True]
    assert actual == run_isolated_tournament([Sampler, "tweak"])


def test_a_ranking_starts_one_process_for_each_bot(started_configs):
    for index in range(6):
        write_file(f"bots/{index}.py", f"import random\noutput = random.choice('RPS{'P' * index}')")
    rpsarena.rank("bots", rounds=20, budget=300, seed=1, workers=1)
    assert sum(config.is_shared for config in started_configs) == 6


def test_check_names_the_line_that_prevents_sharing():
    write_file("clock.py", "import time\n\ndef read(): return time.time()")
    write_file("new.py", "import clock\ndef agent(obs, conf): return obs.step % 3")
    write_file("old.py", "import time\nprint 1\noutput = input or 'P'\ntime.sleep(0)")
    rows = rpsarena.check(["new.py", "old.py", CASES / "speed/unused_import.py"], rounds=5)
    assert "`time.time` (clock.py, line 3)" in rows[0].note
    assert "because of old.py, line 4" in rows[1].note
    assert rows[2].note == ""


def test_every_mutable_builtin_is_excluded_from_sharing():
    script = """if True:
        import builtins
        for name, value in list(vars(builtins).items()):
            try:
                value.probe = 1
                print(name)
            except (AttributeError, TypeError):
                pass
    """
    mutable_names = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "help" in mutable_names
    assert {name for name in mutable_names if not name.startswith("__")} <= set(UNSHARED_BUILTINS)


# Each value is setup code and an expression for an object on which the bot sets an attribute.
MUTATION_TARGETS = {
    "module": ("import math", "math"),
    "alias": ("import math\nalias = [math][0]", "alias"),
    "random": ("import random", "random"),
    "import in a class": ("class K:\n import math", "K.math"),
    "base class": ("import rpsarena", "rpsarena.Bot"),
    "inherited method": ("import rpsarena\nclass K(rpsarena.Bot): pass", "getattr(K, 'move', K)"),
    "library class": ("from collections import Counter", "Counter"),
    "library function": ("import heapq", "heapq.nlargest"),
    "subclass": ("import collections\nclass K(collections.Counter): pass", "K.most_common"),
    "factory": (
        "from collections import Counter, defaultdict",
        "defaultdict(Counter).default_factory",
    ),
    "type": ("", "type(obs)"),
    "__class__": ("", "obs.__class__"),
    "getattr": ("", "getattr(obs, '__cla' + 'ss__')"),
    "attrgetter": ("import operator", "operator.attrgetter('__class__')(obs)"),
    "comparison": (
        "class K:\n def __eq__(self, other): K.operand = other\n",
        "(K() == type(obs)) or K.operand",
    ),
    "frame": ("def generate(): yield", "generate().gi_frame.f_builtins['type'](obs)"),
    "built-in": ("", "license"),
    "shadowed built-in": ("if 0: eval = 1", "eval('type')(obs)"),
    "Kaggle stub": ("from kaggle_environments.envs.rps.utils import get_score", "get_score"),
    "helper module": ("import helper", "helper"),
    "numpy": ("import numpy", "numpy"),
    "numpy submodule": ("import numpy", "numpy.linalg"),
    "numpy function": ("import numpy", "numpy.ones"),
    "ufunc": ("import numpy", "numpy.add"),
    "finfo": ("import numpy", "numpy.finfo(float)"),
    "json": ("from json import dumps", "dumps"),
    "statistics": ("from statistics import *", "mean"),
    "cmath": ("import cmath", "cmath"),
    "stream": ("import sys", "sys.stderr"),
    "generator class": ("import random", "random.Random"),
    "enum": ("import enum", "enum.Enum"),
    "enum method": ("import enum\nclass K(enum.Enum): pass", "K._generate_next_value_"),
    "protocol": ("import typing\nclass K(typing.Protocol): pass", "K.__init__"),
    "auto": ("from enum import auto", "auto().value"),
    "abc": ("from abc import ABC", "ABC"),
    "metaclass": (
        "import abc\nclass K(abc.ABC, metaclass=lambda _, bases, __: bases): pass",
        "K[0]",
    ),
    "type alias": ("import typing\nAlias = typing.Counter[int]", "Alias"),
    "callback": ("import json", "max([json.dumps], key=id)"),
    "import of a helper": ("import helper", "helper.json"),
    "renamed import of a helper": ("from helper import json as alias", "alias"),
    "star import of a helper": ("from helper import *", "json"),
}
if sys.version_info < (3, 15):  # since then, dataclasses.MISSING is immutable
    MUTATION_TARGETS["field"] = ("import dataclasses", "dataclasses.field().default")
STATE_LEAK_SOURCES = {
    "dispatch_table": """
        from copy import dispatch_table as table
        def agent(obs, conf): is_set = 1 in table; table[1] = 1; return int(is_set)
    """,
    "file": """
        import os
        def agent(obs, conf): is_set = os.path.exists('f'); open('f', 'w'); return int(is_set)
    """,
    "abc_registry": """
        from abc import ABC
        def agent(obs, conf):
            class K(ABC): pass
            is_set = isinstance(1, ABC); agent.kept = K; K.register(int); return int(is_set)
    """,
    "numpy_errors": """
        import numpy
        def agent(obs, conf): return int(numpy.seterr(all="ignore")["divide"] == "ignore")
    """,
    "numpy_printing": """
        import numpy
        def agent(obs, conf):
            is_set = len(str(numpy.ones(1) / 3)) < 9; numpy.set_printoptions(2); return int(is_set)
    """,
    "numpy_table": """
        import numpy
        def agent(obs, conf):
            is_set = "x" in numpy.typecodes; numpy.typecodes["x"] = ""; return int(is_set)
    """,
    "numpy_seed": """
        import numpy
        def agent(obs, conf):
            is_set = numpy.random.rand() == numpy.random.RandomState(1).rand()
            numpy.random.seed(1); return int(is_set)
    """,
    "helper_global": """
        import helper
        def agent(obs, conf): is_set = helper.is_set; helper.is_set = 1; return is_set
    """,
    "runtime": "output = 'P' if hasattr(sorted, 'marker') else 'R'\nsorted.marker = 1",
}


def test_no_mutable_state_leaks_between_matches():
    write_file("bots/helper.py", "import json\nis_set = 0")
    for index, (setup, expression) in enumerate(MUTATION_TARGETS.values()):
        source = (
            f"{setup}\ndef agent(obs, conf):\n target = {expression}\n"
            " is_set = hasattr(target, 'marker'); target.marker = 1; return int(is_set)"
        )
        write_file(f"bots/mutator{index}.yaml", f"file: mutator{index}.py\nformat: kaggle")
        write_file(f"bots/mutator{index}.py", source)
    for name, source in STATE_LEAK_SOURCES.items():
        write_file(f"bots/{name}.py", source)
    results = rpsarena.run_tournament("bots", "rock", matches=4, rounds=1, workers=1)
    assert len(results.standings) == len(MUTATION_TARGETS) + len(STATE_LEAK_SOURCES)
    assert [row.bot for row in results.standings if row.rounds_drawn != 4] == []
