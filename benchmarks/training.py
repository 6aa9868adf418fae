"""The training environment, in seconds per step of one environment."""

import itertools
import tempfile
from pathlib import Path

import gymnasium
import numpy as np

from benchmarks.harness import Peers, print_result, time_function

ROUND_COUNT = 1000
ENV_ID = "rpsarena.env:RPS-v0"


def time_openspiel_step(peers: Peers) -> float | None:
    """Use OpenSpiel's example set-up: one agent against a RoShamBo bot, with recall=20."""
    if not peers.has_openspiel:
        return None
    import pyspiel
    from open_spiel.python import rl_environment

    game = f"repeated_game(stage_game=matrix_rps(),num_repetitions={ROUND_COUNT},recall=20)"
    env = rl_environment.Environment(game, include_full_state=False)

    def play_episodes() -> None:
        for _ in range(10):
            bot = pyspiel.make_roshambo_bot(1, "rotatebot", ROUND_COUNT)
            env.reset()
            for round_index in range(ROUND_COUNT):
                env.step([round_index % 3, bot.step(env.get_state)])

    return time_function(play_episodes) / (10 * ROUND_COUNT)


def time_single_step(opponent: object, episode_count: int) -> float:
    env = gymnasium.make(ENV_ID, opponents=[opponent])

    def play_episodes() -> None:
        for _ in range(episode_count):
            env.reset()
            for round_index in range(ROUND_COUNT):
                env.step(round_index % 3)

    with env:
        return time_function(play_episodes) / (episode_count * ROUND_COUNT)


def time_vector_step(opponent: object, env_count: int) -> float:
    envs = gymnasium.make_vec(ENV_ID, env_count, opponents=[opponent])
    actions = itertools.cycle(np.random.default_rng(0).integers(3, size=(97, env_count)))
    envs.reset()
    seconds = time_function(lambda: [envs.step(next(actions))[1] for _ in range(ROUND_COUNT + 1)])
    envs.close()
    return seconds / (env_count * ROUND_COUNT)


def run_benchmarks(peers: Peers) -> None:
    peer_result = "OpenSpiel's rl_environment", time_openspiel_step(peers)
    with tempfile.TemporaryDirectory() as directory:
        (script := Path(directory, "script.py")).write_text("output = input or 'R'\n")
        for name, opponent in ("rotate", "rotate"), ("a light script", script):
            print_result(f"{name}, 1 environment", time_single_step(opponent, 10), *peer_result)
            for env_count in 256, 2560:
                seconds = time_vector_step(opponent, env_count)
                print_result(f"{name}, {env_count:,} environments", seconds, *peer_result)
    print_result("westley, 256 environments", time_vector_step("westley", 256))
