"""`create_bot`, in a script and in a bot's process."""

import copy
import random
import time

import pytest
from helpers import (
    Stepper,
    find_python_interpreter,
    format_moves,
    parse_moves,
    run_isolated_tournament,
    run_seeded_tournament,
    write_file,
)

import rpsarena
from rpsarena.core.files import get_cache_directory
from rpsarena.loading.resolver import BotResolver
from rpsarena.players.process import object_code
from rpsarena.strategies import BEHAVIOUR_VERSIONS

ROUNDS = 120
MINE, THEIRS = ("".join(random.Random(seed).choices("RRPS", k=ROUNDS)) for seed in (1, 2))
WRAPPER = """
from rpsarena import Bot, create_bot

class Wrapper(Bot):
    def __init__(self):
        self.bot = create_bot("multi5")
        assert isinstance(self.bot, Bot)

    def move(self, mine, theirs):
        return self.bot.move(mine, theirs)
"""
# Each plays as beat-last.
SOURCES_BY_FORMAT = {
    "rpsarena": """
        import rpsarena
        bots = [rpsarena.create_bot(name + "-last") for name in ["beat"]]
        def move(mine, theirs):
            return bots[0].move(mine, theirs)
        """,
    "rpscontest": """
        from rpsarena import create_bot
        if input == "":
            print "Python 2"
            create_bot("markov", params={"orders": [2], "focus": 3})
            bot, mine, theirs = create_bot("beat-last"), "", ""
        else:
            mine += output
            theirs += input
        output = bot.move(mine, theirs)
        """,
    "kaggle": """
        from rpsarena import create_bot
        bot = create_bot("beat-last")
        theirs = []
        def agent(observation, configuration):
            if observation.step:
                theirs.append("RPS"[observation.lastOpponentAction])
            return "RPS".index(bot.move("R" * len(theirs), theirs))
        """,
    "freecodecamp": """
        import importlib
        bot = getattr(importlib.import_module("rpsarena"), "create_bot")("beat-last")
        def player(prev_play, history=[]):
            history += prev_play
            return bot.move(history, history)
        """,
    "course": """
        from rpsarena import create_bot
        class Player:
            def __init__(self):
                self.bot, self.mine, self.theirs = create_bot("beat-last"), [], []
            def move(self):
                return self.bot.move(self.mine, self.theirs)
            def learn(self, my_move, their_move):
                self.mine.append(my_move)
                self.theirs.append(their_move)
        """,
}


def play_history(bot):
    return "".join(bot.move(MINE[:index], THEIRS[:index]) for index in range(ROUNDS))


@pytest.mark.parametrize("name", BEHAVIOUR_VERSIONS)
def test_moves_equal_those_of_the_compiled_player(name):
    stepper = Stepper({"strategy": name}, ROUNDS)
    expected = stepper.play_match(parse_moves(THEIRS), seed=7, forced_moves=parse_moves(MINE))
    assert play_history(rpsarena.create_bot(name, 7, ROUNDS)) == format_moves(expected)


def test_params_override_those_of_the_definition():
    bot = rpsarena.create_bot("multi5", seed=1, params={"orders": [2]})
    assert bot.params["focus"] == 5
    assert play_history(bot) == play_history(rpsarena.create_bot("markov2", seed=1))


def test_skipped_repeated_and_restarted_rounds_give_the_same_moves():
    expected = play_history(rpsarena.create_bot("multi5", seed=1))
    bot = rpsarena.create_bot("multi5", seed=1)
    bot.move(THEIRS[:30], MINE[:30])
    indices = [*range(40, 50), 49, 49, 50, *range(60, ROUNDS, 3), 0, 1, 2]
    assert [bot.move(MINE[:index], THEIRS[:index]) for index in indices] == [
        expected[index] for index in indices
    ]


def test_a_deep_copy_is_independent():
    expected = play_history(rpsarena.create_bot("multi5", seed=1))
    bot = rpsarena.create_bot("multi5", seed=1)
    moves = ""
    for index in range(ROUNDS):
        moves += bot.move(MINE[:index], THEIRS[:index])
        copy.deepcopy(bot).move(MINE[:index] + "S", THEIRS[:index] + "S")
    assert moves == expected


@pytest.mark.parametrize(
    ("arguments", "history", "message"),
    [
        ({"name": "wesley"}, (), "Did you mean 'westley'"),
        ({"name": "markov", "params": {"focus": 0}}, (), "params.focus: should be at least 1"),
        ({"name": "rock", "params": [1]}, (), "params: should be a dict"),
        ({"name": "rock", "rounds": 0}, (), "rounds: should be an integer from 1"),
        ({"name": "rock", "seed": "1"}, (), "seed: should be an integer"),
        ({"name": "rock", "rounds": 2}, ("RR", "RR"), "round 3 exceeds create_bot's rounds=2"),
        ({"name": "rock"}, ("R", ""), "equal lengths, not 1 and 0"),
        ({"name": "rock"}, ("R", [0]), "should have R, P or S, not 0"),
    ],
)
def test_invalid_arguments_are_reported(arguments, history, message):
    with pytest.raises(rpsarena.InputError, match=message):
        rpsarena.create_bot(**arguments).move(*history)


def test_every_python_format_can_call_it():
    paths = [write_file(f"{name}/my_{name}.py", text) for name, text in SOURCES_BY_FORMAT.items()]
    assert [BotResolver().resolve_bot(path).spec.format.name for path in paths] == [
        *SOURCES_BY_FORMAT
    ]

    class Pickled(rpsarena.Bot):
        def __init__(self):
            self.bot = rpsarena.create_bot("beat-last")

        def move(self, mine, theirs):
            return self.bot.move(mine, theirs)

    # The default of `rounds` must be the match's, which exceeds 1,000.
    results = rpsarena.run_tournament([*paths, Pickled], "rock", rounds=1001, matches=2, workers=1)
    assert [pairing.mean_score for pairing in results.pairings()] == [1000] * 6


def test_shared_matches_equal_isolated_matches(monkeypatch):
    monkeypatch.setattr("rpsarena.engine.lockstep_batch.verify_shared_matches", lambda *_: True)
    bots = [write_file("wrapper.py", WRAPPER), "rotate"]
    assert BotResolver().resolve_bot(bots[0]).spec.can_share
    matches = run_seeded_tournament(bots, "shared", workers=1)
    assert matches == run_isolated_tournament(bots, workers=1)
    assert len({tuple(line.split(b",")[3:]) for line in matches.splitlines()[1:]}) > 1


def test_compilation_during_a_move_is_not_charged(monkeypatch):
    get_object_code = object_code.get_cached_object_code

    def compile_slowly(*arguments):
        time.sleep(1.2)
        return get_object_code(*arguments)

    monkeypatch.setattr(object_code, "get_cached_object_code", compile_slowly)
    source = """
        from rpsarena import create_bot
        def move(mine, theirs):
            return create_bot("beat-last").move(mine, theirs) if len(mine) == 5 else "R"
        """
    match = rpsarena.play_match(write_file("late.py", source), "rock", rounds=9, time_limit=1)
    assert match.score == 1


@pytest.mark.sandbox
def test_the_cache_stays_inaccessible():
    rpsarena.create_bot("rock")
    entry = next(get_cache_directory().glob("rock-*"))
    source = f"""
        import os
        from rpsarena import create_bot
        def is_denied(function, *arguments):
            try:
                function(*arguments)
            except PermissionError:
                return True
        def move(mine, theirs):
            create_bot("rock")
            path = {str(entry)!r}
            calls = [(open, path, "rb"), (open, path, "ab"), (os.listdir, os.path.dirname(path))]
            return "P" if all(is_denied(*call) for call in calls) else "R"
        """
    assert rpsarena.play_match(write_file("reader.py", source), "rock", rounds=1).score == 1


def test_only_a_wrapping_bots_hash_covers_the_behaviour_versions(monkeypatch):
    paths = write_file("wrapper.py", WRAPPER), write_file("plain.py", "output = 'R'")
    old_digests = [BotResolver().resolve_bot(path).digest for path in paths]
    monkeypatch.setitem(BEHAVIOUR_VERSIONS, "markov", 0)
    new_digests = [BotResolver().resolve_bot(path).digest for path in paths]
    assert new_digests[0] != old_digests[0]
    assert new_digests[1] == old_digests[1]


def test_a_call_that_the_hash_does_not_cover_is_rejected():
    source = "import rpsarena\ngetattr(rpsarena, 'create' + '_bot')('rock')\ndef move(a, b): pass"
    with pytest.raises(rpsarena.InputError, match="requires `from rpsarena import create_bot`"):
        rpsarena.play_match(write_file("obscure.py", source), "rock")


def test_another_interpreter_is_rejected():
    bot = {"file": "wrapper.py", "python": str(find_python_interpreter("3.8"))}
    write_file("wrapper.py", WRAPPER)
    with pytest.raises(rpsarena.InputError, match="requires rpsarena's own interpreter"):
        rpsarena.play_match(bot, "rock")
