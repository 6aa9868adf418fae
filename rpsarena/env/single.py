"""The single Gymnasium environment."""

import weakref
from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from rpsarena.config.options import EnvOptions
from rpsarena.env.episodes import EpisodeManager, Info
from rpsarena.env.spaces import DEFAULT_OPPONENT, DEFAULT_RECALL, InvalidActionError, create_spaces
from rpsarena.loading.resolver import Bots

Observation = NDArray[np.float32]


class RPSEnv(gymnasium.Env[Observation, Any]):
    """An episode is a match against one of `opponents`. `options` are as the CLI flags."""

    def __init__(
        self,
        opponents: Bots = DEFAULT_OPPONENT,
        recall: int = DEFAULT_RECALL,
        render_mode: str | None = None,  # ignored, but some libraries always pass it
        **options: Unpack[EnvOptions],
    ) -> None:
        self._episodes = EpisodeManager(1, opponents, recall, options)
        weakref.finalize(self, self._episodes.close)
        self.observation_space, self.action_space = create_spaces(recall)
        # Indexing a memoryview returns a Python number, and is much faster than indexing an array.
        buffers = self._episodes.buffers
        self._actions = buffers.actions.data
        self._rewards = buffers.rewards.data
        self._copy_observation = buffers.observations[0].copy

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """`options["opponent"]` is this episode's opponent, instead of a random one."""
        opponent = self._episodes.opponents.select_opponent(options)
        super().reset(seed=seed)
        self._episodes.set_seed(0, seed)
        info = self._episodes.start_episodes([0], opponent)[0]
        return self._copy_observation(), info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        try:
            self._actions[0] = action
        except TypeError, ValueError:
            raise InvalidActionError("the action", repr(action)) from None
        if not 0 <= self._actions[0] <= 2:
            raise InvalidActionError("the action", repr(action))
        if not self._episodes.active_batches:
            raise ResetNeeded("No episode is in progress. Call reset() first.")
        if final_infos := self._episodes.step():
            info = final_infos[0]
            truncated = "fault" in info
            return self._copy_observation(), self._rewards[0], not truncated, truncated, info
        return self._copy_observation(), self._rewards[0], False, False, {}

    def close(self) -> None:
        self._episodes.close()
