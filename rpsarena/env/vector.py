"""The vector environment, which plays many episodes in lockstep."""

import sys
import weakref
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from rpsarena.config.options import EnvOptions
from rpsarena.config.validation import validate_integer
from rpsarena.core.arrays import Flags, Floats, create_ints
from rpsarena.core.errors import InputError
from rpsarena.env.episodes import EpisodeManager, Info
from rpsarena.env.single import Observation
from rpsarena.env.spaces import DEFAULT_OPPONENT, DEFAULT_RECALL, InvalidActionError, create_spaces
from rpsarena.loading.resolver import Bots

NO_STEP_LIMIT = -1  # as in `gymnasium.make`


class RPSVectorEnv(VectorEnv[Observation, Any, Any]):
    """Equivalent to Gymnasium's `SyncVectorEnv` over `num_envs` instances of `RPSEnv`."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int,
        opponents: Bots = DEFAULT_OPPONENT,
        recall: int = DEFAULT_RECALL,
        render_mode: str | None = None,
        # `make` adds a TimeLimit wrapper for this, but `make_vec` passes it here.
        max_episode_steps: int | None = None,
        **options: Unpack[EnvOptions],
    ) -> None:
        self._max_steps = None
        if max_episode_steps not in (None, NO_STEP_LIMIT):
            self._max_steps = validate_integer("max_episode_steps", max_episode_steps, sys.maxsize)
        self._episodes = EpisodeManager(num_envs, opponents, recall, options)
        self.num_envs = num_envs
        weakref.finalize(self, self._episodes.close)
        self.single_observation_space, self.single_action_space = create_spaces(recall)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        actions, observations, rewards = self._episodes.buffers
        self._actions = actions[:-1]
        self._observations = observations[:-1]
        self._rewards = rewards[:-1]
        self._pending_resets = set(range(num_envs))
        self._step_counts = create_ints(num_envs)  # of each current episode, if there is a limit
        self._has_reset = False

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, Info]:
        """Reset the environments that `options["reset_mask"]` selects, by default all.

        `options["opponent"]` is the opponent of those episodes, instead of random ones.
        """
        opponent = self._episodes.opponents.select_opponent(options, ["reset_mask"])
        if seed is None or isinstance(seed, int | np.integer):
            super().reset(seed=seed and int(seed))
            seed = [None if seed is None else seed + index for index in range(self.num_envs)]
        mask = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        if not len(seed) == len(mask) == self.num_envs:
            raise InputError(
                f"seed and reset_mask should each have {self.num_envs} entries, "
                f"not {len(seed)} and {len(mask)}."
            )
        env_indices = np.flatnonzero(mask).tolist()
        for env_index in env_indices:
            self._episodes.set_seed(env_index, seed[env_index])
        self._pending_resets -= {*env_indices}
        self._has_reset = True
        self._step_counts[env_indices] = 0
        infos = self._episodes.start_episodes(env_indices, opponent)
        return self._observations.copy(), self._merge_infos(infos)

    def step(self, actions: Any) -> tuple[Observation, Floats, Flags, Flags, Info]:
        """Play a round. An environment whose episode just ended ignores its action and resets."""
        self._set_actions(np.asarray(actions))
        if not self._has_reset:
            raise ResetNeeded("No episode is in progress. Call reset() first.")
        terminated = np.zeros(self.num_envs, bool)
        truncated = np.zeros(self.num_envs, bool)
        final_infos = self._episodes.step()
        for env_index, info in final_infos.items():
            (truncated if "fault" in info else terminated)[env_index] = True
        reset_indices = sorted(self._pending_resets)
        reset_infos = self._episodes.start_episodes(reset_indices) if reset_indices else {}
        self._pending_resets = {*final_infos}
        if self._max_steps:
            self._step_counts += 1
            self._step_counts[reset_indices] = 0
            for env_index in np.flatnonzero(self._step_counts >= self._max_steps).tolist():
                truncated[env_index] = True
                self._episodes.abandon_episode(env_index)
                self._pending_resets.add(env_index)
        infos = self._merge_infos(final_infos | reset_infos)
        return self._observations.copy(), self._rewards.copy(), terminated, truncated, infos

    def _set_actions(self, actions: Any) -> None:
        if actions.shape != (self.num_envs,):
            raise InputError(f"actions should have shape ({self.num_envs},), not {actions.shape}.")
        if actions.dtype.kind not in "iu":
            raise InvalidActionError("actions", f"an array of dtype {actions.dtype}")
        self._actions[:] = actions
        if self._actions.view(np.uint64).max() > 2:  # negative values wrap around
            env_index = int(np.argmax((actions < 0) | (actions > 2)))
            subject = f"the action of environment {env_index}"
            raise InvalidActionError(subject, str(actions[env_index]))

    def _merge_infos(self, infos: dict[int, Info]) -> Info:
        vector_info: Info = {}
        for env_index, info in infos.items():
            self._add_info(vector_info, info, env_index)
        return vector_info

    def close_extras(self, **_: Any) -> None:
        self._has_reset = False
        self._episodes.close()
