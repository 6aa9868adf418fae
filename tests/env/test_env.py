import subprocess
import sys
from contextlib import closing

import numpy as np
import psutil
import pytest
from helpers import OPPONENTS, ROOT, format_moves, wait_until, write_file

import rpsarena

gymnasium = pytest.importorskip("gymnasium")
ENV_ID = "rpsarena.env:RPS-v0"
BIASED_BOT = "import random\noutput = random.choice('RRPS')\n"
# It fails in some matches, at a round that depends on its seed.
FLAKY_BOT = BIASED_BOT + "if input == 'S' and random.random() < 0.04: 1 / 0\n"


def play_episode(env, actions, seed=None):
    env.reset(seed=seed)
    return [env.step(action) for action in actions]


def test_the_environment_passes_gymnasiums_checks():
    from gymnasium.utils.env_checker import check_env

    with gymnasium.make(
        ENV_ID, opponents=["tweak", write_file("biased.py", BIASED_BOT)], rounds=50
    ) as env:
        check_env(env)


def test_the_observation_is_the_last_rounds_and_the_reward_is_the_payoff():
    with gymnasium.make(ENV_ID, opponents=["rotate"], rounds=3, recall=2) as env:
        observations, rewards, terminated, truncated, infos = zip(
            *play_episode(env, [1, 1, 1]), strict=True
        )
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(0)
    assert observations[0].tolist() == [0, 1, 0, 1, 0, 0] + [0] * 6
    assert observations[2].tolist() == [0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 1, 0]
    assert (rewards, terminated, any(truncated)) == ((1, 0, -1), (False, False, True), False)
    assert infos[2] == {"opponent": "rotate", "score": 0}


@pytest.mark.parametrize(
    "opponent", ["westley", "dllu1", "biased.py", OPPONENTS / "mostly_rock.py"]
)
def test_an_opponent_plays_as_in_a_match_with_the_same_moves(opponent):
    write_file("biased.py", BIASED_BOT)
    actions = np.random.default_rng(1).choice(3, 200, p=[0.5, 0.3, 0.2])
    write_file("agent.py", f"n = n + 1 if input else 0\noutput = '{format_moves(actions)}'[n]")
    match = rpsarena.play_match("agent.py", opponent, rounds=200, matches=2, seed=7)
    with gymnasium.make(ENV_ID, opponents=[opponent], rounds=200) as env:
        for moves, seed in zip(match.moves, [7, None], strict=True):
            steps = play_episode(env, actions, seed)
            assert [observation[3:6].argmax() for observation, *_ in steps] == moves[1].tolist()


def test_each_episode_draws_an_opponent_and_a_seed_repeats_them():
    with gymnasium.make(ENV_ID, opponents=["rock", "copy", "random"], rounds=5) as env:
        seeds = [3] + [None] * 89
        first, second = ([env.reset(seed=seed)[1]["opponent"] for seed in seeds] for _ in range(2))
    assert first == second and all(18 < first.count(bot) < 42 for bot in {*first})


def test_a_fault_truncates_the_episode_and_reports_the_cause():
    write_file("bad.py", "output = 'R' if input != 'S' else 1 / 0")
    with gymnasium.make(ENV_ID, opponents=["bad.py"]) as env:
        _, reward, terminated, truncated, info = play_episode(env, [1, 2, 1])[-1]
        assert (reward, terminated, truncated) == (0, False, True)
        assert info["fault"].startswith("bad: round 3: ZeroDivisionError")
        assert play_episode(env, [1])[0][1] == 1


@pytest.mark.sandbox
def test_an_opponent_is_sandboxed():
    secret = write_file("private/secret.txt", "R").absolute()
    write_file(
        "reader.py",
        f"output = open({str(secret)[:5]!r} + {str(secret)[5:]!r}).read() if input else 'R'",
    )
    with gymnasium.make(ENV_ID, opponents=["reader.py"]) as env:
        assert "secret.txt" in play_episode(env, [0, 0])[-1][-1]["fault"]


def test_the_vector_environment_equals_a_sync_vector_env_of_single_ones():
    options = {"opponents": ["tweak", write_file("flaky.py", FLAKY_BOT)], "rounds": 25, "recall": 3}
    vector_envs = [
        gymnasium.make_vec(ENV_ID, 8, mode, **options) for mode in ("vector_entry_point", "sync")
    ]
    rng = np.random.default_rng(2)
    truncated_count = terminated_count = 0
    np.testing.assert_equal(*(envs.reset(seed=5) for envs in vector_envs))
    for step in range(120):
        if step in (10, 70):
            mask = np.arange(8) % 3 == 0
            np.testing.assert_equal(
                *(envs.reset(options={"reset_mask": mask}) for envs in vector_envs)
            )
        actions = rng.integers(3, size=8)
        actual, expected = (envs.step(actions) for envs in vector_envs)
        np.testing.assert_equal(actual, expected)
        terminated_count += actual[2].sum()
        truncated_count += actual[3].sum()
    assert truncated_count >= 2 and terminated_count >= 15
    for envs in vector_envs:
        envs.close()


def test_more_environments_than_fit_in_one_batch_leak_no_process():
    initial_children = psutil.Process().children(recursive=True)
    envs = gymnasium.make_vec(ENV_ID, 300, opponents=[write_file("a.py", "output = input or 'R'")])
    envs.reset()
    actions = np.arange(300) % 3
    envs.step(actions)
    assert (envs.step((actions + 1) % 3)[1] == 1).all()
    envs.close()
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(actions)
    env = gymnasium.make(ENV_ID, opponents="a.py")
    for _ in range(2):
        env.reset()
        env.close()
    wait_until(lambda: {*psutil.Process().children(recursive=True)} <= {*initial_children}, 20)


@pytest.mark.parametrize("action", [3, -1, 0.5, "R", None, 2**70])
def test_an_action_outside_the_space_is_rejected(action):
    env = gymnasium.make(ENV_ID, opponents="rock")
    envs = gymnasium.make_vec(ENV_ID, 2, opponents="rock")
    for environment, argument in (env, action), (envs, [action, 0]):
        environment.reset()
        with pytest.raises(rpsarena.InputError, match=r"should be 0 \(rock\)"):
            environment.step(argument)
    assert env.step(np.array(1))[1] == 1


@pytest.mark.parametrize(
    ("actions", "message"),
    [([0, 3], "^the action of environment 1 .* not 3"), ([0, 0.5], "^actions .* dtype float64")],
)
def test_an_invalid_action_is_not_attributed_to_another_environment(actions, message):
    with closing(gymnasium.make_vec(ENV_ID, 2, opponents="rock")) as envs:
        envs.reset()
        with pytest.raises(ValueError, match=message):
            envs.step(actions)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponents": ["twek"]}, "tweak"),
        ({"opponents": []}, "no bot"),
        ({"recall": 0}, "recall"),
        ({"rounds": 0}, "rounds"),
    ],
)
def test_an_invalid_option_is_named_in_the_error(options, message):
    with pytest.raises(rpsarena.InputError, match=message):
        gymnasium.make(ENV_ID, **options)


def test_the_example_trains_an_agent_that_beats_markov1():
    command = [sys.executable, ROOT / "examples/train_agent.py"]
    assert "trained against markov1: +" in subprocess.check_output(command, text=True)
    match = rpsarena.play_match("trained.py", "markov1", matches=300, seed=1)
    assert match.pairing.mean_score_low > 0


def test_the_opponent_option_applies_to_one_episode():
    write_file("paper.py", "output = 'P'")
    with gymnasium.make(ENV_ID, opponents=["rock", {"name": "rock2", "strategy": "rock"}]) as env:
        for opponent, name, reward in [("rock2", "rock2", 0), ("paper.py", "paper", -1)] * 2:
            assert env.reset(options={"opponent": opponent})[1] == {"opponent": name}
            assert env.step(0)[1] == reward
        assert {env.reset(seed=seed)[1]["opponent"] for seed in range(20)} == {"rock", "rock2"}


@pytest.mark.parametrize("make_env", [gymnasium.make, gymnasium.make_vec])
def test_an_unknown_reset_option_or_opponent_is_an_error(make_env):
    with closing(make_env(ENV_ID, opponents="rock")) as env:
        with pytest.raises(rpsarena.InputError, match=r"'oponent'\. Did you mean 'opponent'"):
            env.reset(options={"oponent": "rock"})
        with pytest.raises(rpsarena.InputError, match="unknown bot 'rokc'"):
            env.reset(options={"opponent": "rokc"})


@pytest.mark.parametrize("max_episode_steps", [-1, 1, 4, 5, 9])
def test_a_step_limit_and_a_chosen_opponent_work_as_in_a_sync_vector_env(max_episode_steps):
    def record_steps(mode):
        options = {"opponents": ["rotate", "random"], "rounds": 5}
        envs = gymnasium.make_vec(ENV_ID, 3, mode, max_episode_steps=max_episode_steps, **options)
        with closing(envs):
            steps = [envs.reset(seed=1, options={"opponent": "copy"})]
            for index, actions in enumerate(np.random.default_rng(1).choice(3, (20, 3))):
                steps.append(envs.step(actions))
                if index == 2:
                    mask = np.array([False, True, False])
                    steps.append(envs.reset(options={"reset_mask": mask, "opponent": "rotate"}))
        return steps

    np.testing.assert_equal(record_steps("vector_entry_point"), record_steps("sync"))
