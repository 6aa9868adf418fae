"""The replay check alone gives the correct scores, with the static check disabled."""

import logging
from unittest.mock import Mock

import gymnasium
import pytest
from helpers import write_file

import rpsarena
from rpsarena.engine import replay_check

# Each bot always plays paper when it is isolated.
SOURCES = {
    "first slot": """
        import math
        token = object()
        def agent(obs, conf):
            math.first = getattr(math, "first", token)
            math.count = getattr(math, "count", 0) + (obs.step == 0)
            return 1 if math.count == 1 or token is not math.first else 2
    """,
    "last slot": """
        import math
        index = math.count = getattr(math, "count", -1) + 1
        def agent(obs, conf):
            return 1 if index == 0 else 2
    """,
    "last round": """
        import math
        math.count = getattr(math, "count", 0) + 1
        def agent(obs, conf):
            return 2 if math.count > 1 and obs.step == 19 else 1
    """,
}


@pytest.fixture(autouse=True)
def disable_static_check(monkeypatch):
    monkeypatch.setattr(
        "rpsarena.loading.sharing.analysis.find_sharing_violation", lambda sources: None
    )


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("source_name", SOURCES)
def test_a_bot_that_plays_differently_when_shared_is_isolated(source_name, workers, caplog):
    caplog.set_level(logging.INFO)
    bot = write_file(f"bot{workers}.py", SOURCES[source_name])
    opponents = ["rock", write_file("script.py", "output = 'R'")]
    results = rpsarena.run_tournament(bot, opponents, rounds=20, workers=workers)
    assert results.standings[0].mean_score == 20
    assert f"bot{workers} plays differently in a shared process" in caplog.text


def test_a_larger_lockstep_batch_is_verified_again():
    source = SOURCES["last slot"].replace("index == 0", "index < 5")
    bot = write_file("bot.py", source)
    for match_count in 3, 9:
        match = rpsarena.play_match(bot, "rock", rounds=4, matches=match_count, workers=1)
        assert match.score == 4


def test_a_verified_bot_is_replayed_only_as_its_slot_count_doubles(monkeypatch):
    replay_match = Mock(wraps=replay_check.replay_match)
    monkeypatch.setattr(replay_check, "replay_match", replay_match)
    bot = write_file("verified.py", "import random\noutput = random.choice('RPS')")
    assert rpsarena.play_match(bot, "rock", rounds=7, matches=600, workers=1).pairing.matches == 600
    assert replay_match.call_count == 3  # twice after 1 + 128 slots, and once after 1 + 384


def test_the_vector_environment_isolates_a_bot_that_fails_the_check():
    bot = write_file("opponent.py", SOURCES["last slot"])
    envs = gymnasium.make_vec("rpsarena.env:RPS-v0", num_envs=4, opponents=[bot], rounds=3)
    envs.reset(seed=1)
    assert envs.step([0] * 4)[1].tolist() == [-1] * 4
    envs.close()
