"""A strategy or format plays the stored moves of its behaviour version.

Stored matches are reused by that version. After an intended change of play, increment the version
and add the new digest to stored/moves.json; never edit an existing entry.
"""

import hashlib
import json

import pytest
from helpers import ROOT, write_file

import rpsarena
from rpsarena.config.options import Options
from rpsarena.loading.formats.registry import FORMATS
from rpsarena.loading.resolver import BotResolver

STORED_DIGESTS = json.loads((ROOT / "tests/stored/moves.json").read_text("utf-8"))
# Each depends on its seed and on the history.
SOURCES = {
    "rpsarena": """
        import random
        from rpsarena import Bot
        class Sample(Bot):
            def move(self, mine, theirs):
                return self.rng.choice(mine[-1:] + theirs[-2:] + random.choice("RPS"))
    """,
    "rpscontest": """
        #!/usr/bin/env python3
        import random
        output = random.choice(input + "RPS")
    """,
    "rpscontest-python2": """
        import random
        counts = counts if input else {"R": 0, "P": 0, "S": 0}
        counts[input or "R"] += round(random.randint(0, 5) / 2 + 0.5)
        moves = [move for move in counts if counts[move] % 3]
        random.shuffle(moves)
        output = random.choice(moves + [move] + list(set("RPS"))[hash(input) % 3 :])
    """,
    "kaggle": """
        import os, random, numpy
        def agent(obs, conf):
            noise = numpy.random.randint(2) * os.urandom(1)[0] * random.Random().randrange(2)
            return (obs.reward + obs.get("lastOpponentAction", conf.signs) + noise) % 3
    """,
    "freecodecamp": """
        import random
        def player(prev_play, history=[]):
            history.append(prev_play)
            return random.choice(history[-3:]) or "R"
    """,
    "course": """
        import random
        class Player:
            moves = ["rock", "paper", "scissors"]
            def move(self): return random.choice(self.moves[-5:])
            def learn(self, my_move, their_move): self.moves += [my_move, their_move, their_move]
    """,
    "adapter": "import random\ndef choose(history): return random.choice(history[-3:] or 'RPS')",
}
ADAPTER_SOURCE = """
    from rpsarena import Bot
    def adapt(module):
        return type("Adapted", (Bot,), {"move": lambda _, mine, theirs: module.choose(theirs)})
"""
SHELL_SOURCE = "n=$RPS_SEED; while echo $((n % 3)) && read m; do n=$(((n * 7 + m) % 1009)); done"
OTHER_BOTS = {"command": {"command": ["sh", "-c", SHELL_SOURCE]}, "openspiel": "openspiel:shofar"}
FORMAT_NAMES = [
    *SOURCES,
    pytest.param("command", marks=pytest.mark.posix),
    pytest.param("openspiel", marks=pytest.mark.openspiel),
]


def check_moves(name, bot, **options):
    digest = hashlib.sha256()
    for opponent in "random", "rotate", "markov2":
        match = rpsarena.play_match(bot, opponent, seed=1, matches=2, rounds=400, **options)
        assert not match.results.faults
        for moves in match.moves:
            digest.update(moves[0].tobytes())
    key = f"{name} {BotResolver(Options(**options)).resolve_bot(bot).spec.behaviour_version}"
    assert digest.hexdigest()[:16] == STORED_DIGESTS.get(key), key


@pytest.mark.parametrize("name", rpsarena.list_bots())
def test_a_builtin_bot_plays_its_stored_moves(name):
    check_moves(name, name)


@pytest.mark.parametrize("name", FORMAT_NAMES)
def test_a_format_plays_its_stored_moves(name):
    bot = OTHER_BOTS.get(name) or write_file("bot.py", SOURCES[name])
    options = {"adapter": write_file("adapter.py", ADAPTER_SOURCE)} if name == "adapter" else {}
    check_moves(name, bot, **options)


def test_every_format_has_stored_moves():
    assert FORMATS.keys() <= {key.split()[0] for key in STORED_DIGESTS}
