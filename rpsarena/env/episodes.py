"""The episodes of several environments: drawing their opponents, and batching them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from rpsarena.config.options import EnvOptions
from rpsarena.config.validation import parse_options, validate_integer
from rpsarena.core import limits
from rpsarena.core.arrays import create_ints
from rpsarena.core.rng import derive_match_seed, draw_seed, to_integer
from rpsarena.engine.match_runner import limit_slot_count
from rpsarena.env.episode_batch import EpisodeBatch, create_step_buffers
from rpsarena.env.opponents import AGENT_NAME, OpponentPool
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.resolver import Bots
from rpsarena.players.process.launcher import Launcher
from rpsarena.players.process.resources import reserve_processes

MAX_IDLE_SLOTS = 1024

type Info = dict[str, Any]


class EpisodeManager:
    def __init__(self, env_count: int, opponents: Bots, recall: int, keywords: EnvOptions) -> None:
        options = parse_options(EnvOptions, keywords)
        env_count = validate_integer("num_envs", env_count, limits.MAX_ENVS)
        recall = validate_integer("recall", recall, limits.MAX_RECALL)
        self.rounds = options.rounds
        self.opponents = OpponentPool(opponents, options, uses_lockstep=env_count > 1)
        reserve_processes(2 * env_count)  # a bot that cannot share a process may have a zygote too
        self.buffers = create_step_buffers(env_count, recall)
        self.active_batches: list[EpisodeBatch] = []
        self._launcher = Launcher(create_ints(1))
        self._seeds = [draw_seed() for _ in range(env_count)]
        self._episode_counts = [0] * env_count
        self._batches_by_env: dict[int, EpisodeBatch] = {}
        self._idle_batches: list[EpisodeBatch] = []
        self._isolated_opponents: set[str] = set()  # names of those that faulted in lockstep

    def set_seed(self, env_index: int, seed: int | None) -> None:
        if seed is not None:
            self._seeds[env_index] = int(seed)
            self._episode_counts[env_index] = 0

    def abandon_episode(self, env_index: int) -> None:
        if batch := self._batches_by_env.pop(env_index, None):
            batch.abandon_episode(env_index)
            if not batch.slots_by_env:
                self._release_batch(batch)

    def start_episodes(
        self, env_indices: Iterable[int], opponent: Entrant | None = None
    ) -> dict[int, Info]:
        """Replace each environment's episode with its next, by default against a drawn opponent."""
        episodes_by_opponent = defaultdict(list)  # by name too, since equal bots may differ in it
        infos = {}
        for env_index in env_indices:
            self.abandon_episode(env_index)
            seed = self._seeds[env_index]
            repeat = self._episode_counts[env_index]
            random_bits = np.uint64(derive_match_seed(seed, AGENT_NAME, "", repeat))
            bots = self.opponents.bots
            bot = opponent or bots[to_integer(random_bits, len(bots))]
            name = bot.name
            opponent_seed = derive_match_seed(seed, name, AGENT_NAME, repeat)
            episodes_by_opponent[name, bot].append((env_index, opponent_seed))
            self._episode_counts[env_index] += 1
            self.buffers.observations[env_index] = self.buffers.rewards[env_index] = 0
            infos[env_index] = {"opponent": name}
        for (_, bot), episodes in episodes_by_opponent.items():
            while episodes:
                batch = self._start_batch(bot, episodes)
                episodes = episodes[len(batch.seeds) :]
        return infos

    def step(self) -> dict[int, Info]:
        """Play a round with the buffered actions. Return each finished episode's info."""
        final_infos: dict[int, Info] = {}
        for batch in self.active_batches[:]:
            has_moved = batch.step()
            if not has_moved and len(batch.seeds) > 1:
                final_infos |= self._replay_in_isolation(batch)
            elif not has_moved or batch.round_index == self.rounds:
                final_infos |= self._end_episodes(batch)
        return final_infos

    def _start_batch(self, opponent: Entrant, episodes: list[tuple[int, int]]) -> EpisodeBatch:
        """Start as many of `episodes` as fit. Each is an (environment index, seed) pair."""
        requested_count = 1 if opponent.name in self._isolated_opponents else len(episodes)
        capacity = min(1 << (requested_count - 1).bit_length(), limit_slot_count(self.rounds))
        batch = self._acquire_batch(opponent, capacity)
        slot_count = min(requested_count, capacity, batch.opponent_player.max_slot_count)
        if slot_count == 1 < capacity:
            self._idle_batches.append(batch)
            batch = self._acquire_batch(opponent, 1)
        env_indices, seeds = map(list, zip(*episodes[:slot_count], strict=True))
        batch.start_episodes(env_indices, seeds)
        self.active_batches.append(batch)
        self._batches_by_env |= dict.fromkeys(env_indices, batch)
        return batch

    def _acquire_batch(self, opponent: Entrant, capacity: int) -> EpisodeBatch:
        for index, batch in enumerate(self._idle_batches):
            if batch.opponent is opponent and batch.capacity == capacity:
                return self._idle_batches.pop(index)
        return EpisodeBatch(opponent, self.rounds, capacity, self.buffers, self._launcher)

    def _release_batch(self, batch: EpisodeBatch) -> str:
        """Return the cause of the opponent's fault, or ""."""
        self.active_batches.remove(batch)
        for env_index in batch.slots_by_env:
            del self._batches_by_env[env_index]
        self._idle_batches.append(batch)
        while sum(idle.capacity for idle in self._idle_batches) > MAX_IDLE_SLOTS:
            del self._idle_batches[0]
        return batch.finish()

    def _end_episodes(self, batch: EpisodeBatch) -> dict[int, Info]:
        cause = self._release_batch(batch)
        name = batch.opponent.name
        infos: dict[int, Info] = {}
        for env_index in batch.slots_by_env:
            infos[env_index] = {"opponent": name, "score": batch.compute_score(env_index)}
            if cause:
                infos[env_index]["fault"] = f"{name}: round {batch.round_index + 1}: {cause}"
                self.buffers.rewards[env_index] = 0
        return infos

    def _replay_in_isolation(self, batch: EpisodeBatch) -> dict[int, Info]:
        """A fault in a shared process counts only for the episodes where it recurs in isolation."""
        episodes = [
            (env_index, batch.seeds[slot], batch.get_actions(env_index))
            for env_index, slot in batch.slots_by_env.items()
        ]
        self._release_batch(batch)
        self._isolated_opponents.add(batch.opponent.name)
        final_infos: dict[int, Info] = {}
        for env_index, seed, actions in episodes:
            isolated_batch = self._start_batch(batch.opponent, [(env_index, seed)])
            has_moved = isolated_batch.replay_actions(actions) and isolated_batch.step()
            if not has_moved or isolated_batch.round_index == self.rounds:
                final_infos |= self._end_episodes(isolated_batch)
        return final_infos

    def close(self) -> None:
        while self.active_batches:
            self._release_batch(self.active_batches[-1])
        self._launcher.close()
