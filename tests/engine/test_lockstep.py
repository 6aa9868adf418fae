"""Matches that share a process give the same results as isolated matches."""

import random
import sys
from collections import Counter
from pathlib import Path
from random import choice
from unittest.mock import Mock, create_autospec

import pytest
from helpers import (
    CASES,
    IS_WINDOWS,
    OPPONENTS,
    run_isolated_tournament,
    run_seeded_tournament,
    write_file,
)

import rpsarena
from rpsarena.engine import lockstep, lockstep_batch
from rpsarena.loading.resolver import BotResolver
from rpsarena.players.process.launcher import Launcher

MOVE_WEIGHTS = {"R": 2, "P": 1, "S": 1}


def sample_move():
    return random.choices(list(MOVE_WEIGHTS), MOVE_WEIGHTS.values())[0]


class StatefulBot(rpsarena.Bot):
    """Stores state in a class attribute, in a global and in `params`."""

    history = []  # noqa: RUF012

    def move(self, mine, theirs):
        self.history.append(theirs[-1:] or choice("RPS"))
        MOVE_WEIGHTS[self.history[-1]] += 1
        self.params["count"] = self.params.get("count", 0) + 1
        most_common = Counter(self.history).most_common(1)[0][0]
        return [sample_move(), self.rng.choice("RPS"), most_common][self.params["count"] % 3]


SHAREABLE_SOURCES = {
    "script": """
        import random, math
        n = n + 1 if input else 0
        if n == 9: random.seed(3)
        if n == 20: random.seed()
        scores = {'R': random.random(), 'P': math.floor(random.random() * 2), 'S': 0.5}
        output = max(scores, key=scores.get)
    """,
    "shadowed_builtins": """
        from random import randint
        round = round + 1 if input else 0
        eval = randint(0, 2)
        output = 'RPS'[(round + eval) % 3]
    """,
    "python3": """
        #!/usr/bin/env python3
        import random
        random.seed()
        output = random.choices('RPS')[0]
    """,
    "kaggle": """
        rewards = []
        def agent(obs, conf):
            import random
            rewards.append(obs.reward)
            conf.n = len(rewards)
            return (sum(rewards) + random.randrange(2)) % 3
    """,
    "class": """
        from rpsarena import Bot
        import random
        INITIAL_MOVE = random.choice('RPS')
        class A(Bot):
            def move(self, mine: str, theirs: str) -> str:
                Bot.n = getattr(Bot, 'n', 0) + 1
                return self.rng.choice(INITIAL_MOVE + 'RPS'[Bot.n % 3])
    """,
}
SHAREABLE_SOURCES["reseeding"] = SHAREABLE_SOURCES["class"].replace(
    "Bot.n = ", "self.rng.seed(); Bot.n = "
)
FAULTS = ["1 // 0", "raise SystemExit", "output = 'RP'", "print 'x' * 30000000"]
if not IS_WINDOWS:  # Wine has no hard memory limit, so the time limit may be reached first
    FAULTS.append("x = 'a' * 2**32")


@pytest.fixture(autouse=True)
def disable_replay_check(monkeypatch):
    """The replay check would mask the differences that these tests must detect."""
    monkeypatch.setattr(lockstep_batch, "verify_shared_matches", lambda *_: True)


@pytest.fixture
def lockstep_spy(monkeypatch):
    spy = Mock(wraps=lockstep_batch.play_in_lockstep)
    monkeypatch.setattr(lockstep_batch, "play_in_lockstep", spy)
    return spy


def test_lockstep_results_equal_isolated_results(lockstep_spy, monkeypatch):
    bots = [write_file(f"{name}.py", source) for name, source in SHAREABLE_SOURCES.items()]
    bots += StatefulBot, OPPONENTS / "never_repeat.py"
    for index, fault in enumerate(FAULTS):
        source = f"import random\noutput = random.choice('RPS')\nif random.random() < 0.01: {fault}"
        bots.append(write_file(f"fault{index}.py", source))
    assert [bot.name for bot in BotResolver().resolve_bots(bots) if not bot.spec.can_share] == []
    opponents = ["script.py", "tweak", "kaggle.py"]
    expected = run_isolated_tournament(bots, against=opponents)
    assert not lockstep_spy.called and b"ZeroDivisionError" in expected
    assert run_seeded_tournament(bots, "large_batches", workers=1, against=opponents) == expected
    monkeypatch.setattr("rpsarena.engine.match_runner.MAX_SLOTS", 3)
    assert run_seeded_tournament(bots, "small_batches", workers=3, against=opponents) == expected
    batch_sizes = {len(call.args[0].matches) for call in lockstep_spy.call_args_list}
    assert {3, 7} <= batch_sizes and max(batch_sizes) > 100


@pytest.mark.openspiel
def test_openspiel_bots_play_the_same_in_lockstep():
    bots = ["openspiel:randbot", "openspiel:markov5", "openspiel:iocainebot", "tweak"]
    assert run_seeded_tournament(bots, "run") == run_isolated_tournament(bots)


@pytest.mark.parametrize("match_count", [1, 3])
def test_a_batch_of_many_pairings_preserves_all_moves_despite_faults(monkeypatch, match_count):
    for index, fault in enumerate(["1 // 0", "output = 'RP'", *["pass"] * 7]):
        source = f"import random\noutput = random.choice(input + 'RPS{'P' * index}')\n"
        write_file(f"bots/{index * 4 % 9}.py", f"{source}if random.random() < 0.01: {fault}")
    start_process = create_autospec(Launcher.start_process, side_effect=Launcher.start_process)
    monkeypatch.setattr(Launcher, "start_process", start_process)
    bots = ["bots", "markov2", "rotate"]
    options = {"matches": match_count, "save_moves": True}
    actual = run_seeded_tournament(bots, "run", workers=1, **options)
    lockstep_process_count = start_process.call_count
    start_process.reset_mock()
    assert actual == run_isolated_tournament(bots, **options) and b"ZeroDivisionError" in actual
    assert Path("run/moves.csv").read_bytes() == Path("isolated/moves.csv").read_bytes()
    assert lockstep_process_count < 0.75 * start_process.call_count


def test_a_slow_batch_drops_slots_and_loses_no_match(monkeypatch):
    monkeypatch.setattr("rpsarena.engine.lockstep.TARGET_SECONDS", 0.02)
    dropped_counts = []
    drop_slots = lockstep._drop_slots

    def count_dropped_slots(session, *arguments):
        slot_count = session.slot_count
        drop_slots(session, *arguments)
        dropped_counts.append(slot_count - session.slot_count)

    monkeypatch.setattr(lockstep, "_drop_slots", count_dropped_slots)
    source = "import random\nsum(xrange(99999))\noutput = random.choice('RPS')"
    bots = [write_file("slow.py", source), "tweak"]
    actual = run_seeded_tournament(bots, "run", matches=20, workers=1)
    assert actual == run_isolated_tournament(bots, matches=20)
    assert sum(dropped_counts) > 0


def test_a_slow_player_is_dropped_instead_of_truncating_every_batch(lockstep_spy, monkeypatch):
    monkeypatch.setattr("rpsarena.engine.lockstep.TARGET_SECONDS", 0.05)
    monkeypatch.setattr("rpsarena.engine.batches.MAX_BATCH_SECONDS", 60)
    for index in range(7):
        write_file(f"bots/{index}.py", f"import random\noutput = random.choice('RPS')  # {index}")
    source = "n = n + 1 if input else 0\nif 0 < n < 4: sum(xrange(3000000))\noutput = 'R'"
    write_file("bots/slow.py", source)
    actual = run_seeded_tournament(["bots"], "run", matches=1, rounds=200, workers=1)
    batches = [call.args[0].assignments for call in lockstep_spy.call_args_list]
    mixed_names = [player.bot.name for players in batches if len(players) > 2 for player in players]
    assert 1 <= mixed_names.count("slow") <= 6
    assert actual == run_isolated_tournament(["bots"], matches=1, rounds=200)


def test_matches_that_exceed_a_limit_only_in_total_do_not_forfeit():
    allocating_source = """
        if input: data = 'a' * 400000000 if len(data) < 2 else data
        else: data = ''
        output = 'P'
    """
    catching_source = """
        try:
            data = 'a' * 400000000 if not input else data
            output = 'P'
        except MemoryError:
            data = output = 'S'
    """
    bots = [
        write_file("allocating.py", allocating_source),
        write_file("catching.py", catching_source),
    ]
    results = rpsarena.run_tournament(bots, "rock", matches=7, rounds=3, workers=1)
    assert [row.mean_score for row in results.standings] == [3, 3]


def test_a_caught_memory_error_does_not_depend_on_other_matches():
    bot = CASES / "bots/large_table.py"
    assert rpsarena.play_match(bot, "rock", rounds=3, matches=7, workers=1).score == 3


def test_the_base_class_works_in_lockstep():
    ensemble = f"{CASES}/bots/ensemble.py:Ensemble"
    assert rpsarena.play_match(ensemble, "rock", matches=10).score == 1000
    source = """
        from rpsarena import Bot
        class Inner(Bot):
            def move(self, mine, theirs):
                return self.rng.choice(self.params["moves"])
        class Outer(Bot):
            def move(self, mine, theirs):
                try:
                    return super().move(mine, theirs)
                except NotImplementedError:
                    return Inner.create(params={"moves": "P"}).move(mine, theirs)
                except Exception:
                    return "S"
    """
    assert (
        rpsarena.play_match(f"{write_file('a.py', source)}:Outer", "rock", matches=10).score == 1000
    )


def test_a_lazy_import_uses_the_rng_of_its_match():
    keyword = "lazy " if sys.version_info >= (3, 15) else ""
    source = f"{keyword}from random import choice\ndef player(prev_play): return choice('RPS')"
    bots = [write_file("a.py", source), "rotate"]
    assert run_seeded_tournament(bots, "run") == run_isolated_tournament(bots)
