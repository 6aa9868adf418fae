"""Episodes that started together against one opponent, in the slots of one match session."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.arrays import Floats, Ints, create_floats, create_ints, to_unsigned
from rpsarena.core.game import LOSS, WIN, get_payoff
from rpsarena.core.kernel import call_native, kernel
from rpsarena.engine.match_runner import MatchRunner
from rpsarena.engine.round_loop import COMPLETED
from rpsarena.engine.session import MatchSession, MatchSetup
from rpsarena.jit.binding import NativeFunction
from rpsarena.loading.entrant import Entrant
from rpsarena.players.match_state import MatchState
from rpsarena.players.process.launcher import Launcher

FEATURES_PER_ROUND = 6  # the agent's move and then the opponent's, each one-hot


class StepBuffers(NamedTuple):
    """One row per environment, plus a last row that the slots of abandoned episodes write to."""

    actions: Ints
    observations: NDArray[np.float32]
    rewards: Floats


def create_step_buffers(env_count: int, recall: int) -> StepBuffers:
    row_count = env_count + 1
    observations = np.zeros((row_count, FEATURES_PER_ROUND * recall), np.float32)
    return StepBuffers(create_ints(row_count), observations, create_floats(row_count))


class EpisodeBatch:
    """Reusable: `start_episodes` may be called again after `finish`."""

    def __init__(
        self,
        opponent: Entrant,
        rounds: int,
        capacity: int,
        buffers: StepBuffers,
        launcher: Launcher,
    ) -> None:
        self.opponent = opponent
        self.capacity = capacity
        self._runner = MatchRunner(rounds, slot_count=capacity, launcher=launcher)
        self._agent = self._runner.create_external_player(0, capacity)
        self.opponent_player = self._runner.get_player(opponent, 1)
        self._rows = create_ints(capacity)  # of `buffers`, by slot
        self._discard_row = len(buffers.actions) - 1
        loop = self._runner.round_loop
        self._play_step = NativeFunction(
            play_step,
            buffers,
            self._rows,
            self._agent.moves,
            self._runner.state,
            loop.address,
            loop.arguments_address,
        )

    def start_episodes(self, env_indices: list[int], seeds: list[int]) -> None:
        self.round_index = 0
        self.seeds = seeds
        self.slots_by_env = {env_index: slot for slot, env_index in enumerate(env_indices)}
        self._rows[: len(seeds)] = env_indices
        players = self._agent, self.opponent_player
        self._session = MatchSession(
            self._runner, [MatchSetup(players, (0, seed)) for seed in seeds]
        )

    def replay_actions(self, actions: Ints) -> bool:
        """Replay `actions` in a batch of one episode. Return False if the opponent faults."""
        self._agent.moves[0, : len(actions)] = actions
        status = self._session.advance(len(actions))
        self.round_index = self._session.round_index
        return status == COMPLETED

    def step(self) -> bool:
        """Play a round with the buffered actions. Return False if the opponent faults."""
        if self._play_step(self.round_index) != COMPLETED:
            if self._session.advance(self.round_index + 1) != COMPLETED:
                return False
            self._play_step(self.round_index)
        self.round_index += 1
        return True

    def get_actions(self, env_index: int) -> Ints:
        return self._agent.moves[self.slots_by_env[env_index], : self.round_index].copy()

    def compute_score(self, env_index: int) -> int:
        """Count only the rounds that were played, without a forfeit's."""
        outcomes = self._session.outcomes[self.slots_by_env[env_index], : self.round_index]
        return int(np.count_nonzero(outcomes == WIN) - np.count_nonzero(outcomes == LOSS))

    def abandon_episode(self, env_index: int) -> None:
        self._rows[self.slots_by_env.pop(env_index)] = self._discard_row

    def finish(self) -> str:
        """Stop the opponent, and return the cause of its fault, or ""."""
        return self._session.finish()[1].cause


@kernel
def play_step(
    round_index: int,
    buffers: StepBuffers,
    rows: Ints,
    agent_moves: Ints,
    state: MatchState,
    loop_address: int,
    loop_arguments_address: int,
) -> int:
    """Call the round loop with the actions. If it completes the round, write the results."""
    slot_count = state.position[0].slot_count
    for slot in range(slot_count):
        agent_moves[slot, round_index] = buffers.actions[rows[slot]]
    status = call_native(loop_address, round_index + 1, loop_arguments_address)
    for slot in range(slot_count if status == COMPLETED else 0):
        agent_move = state.moves[slot, 0, round_index]
        opponent_move = state.moves[slot, 1, round_index]
        buffers.rewards[rows[slot]] = get_payoff(agent_move, opponent_move)
        observation = buffers.observations[rows[slot]]
        copy_backwards(observation[FEATURES_PER_ROUND:], observation)
        observation[:FEATURES_PER_ROUND] = 0
        observation[agent_move] = observation[3 + opponent_move] = 1
    return status


@kernel
def copy_backwards(target: NDArray[np.float32], source: NDArray[np.float32]) -> None:
    for offset in range(len(target)):
        index = to_unsigned(len(target) - 1 - offset)
        target[index] = source[index]
