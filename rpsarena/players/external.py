"""The player whose moves the caller supplies: a person, a recorded game or an agent in training."""

import numpy as np

from rpsarena.core.arrays import Bytes, Ints
from rpsarena.core.kernel import kernel
from rpsarena.jit.binding import NativeFunction
from rpsarena.players.match_state import WAITING, MatchState
from rpsarena.players.player import Player


class ExternalPlayer(Player):
    def __init__(self, match_state: MatchState, side: int, slot_count: int = 1) -> None:
        self.moves = np.full((slot_count, match_state.rounds), WAITING, np.int64)
        self._recorded_opponent_moves = np.full(match_state.rounds, WAITING, np.int64)
        self._move_functions = [
            NativeFunction(
                get_external_move,
                self.moves[slot],
                self._recorded_opponent_moves,
                match_state.moves[slot, 1 - side],
            )
            for slot in range(slot_count)
        ]

    def get_move_function(self, slot: int, side: int = 0) -> NativeFunction:
        return self._move_functions[slot]

    def load_recorded_game(self, moves: Bytes, opponent_moves: Bytes) -> None:
        """Supply `moves`, and overwrite the other side's history with `opponent_moves`.

        That must happen before the other side moves, so this player has to be side 0.
        """
        self.moves[0, : len(moves)] = moves
        self._recorded_opponent_moves[: len(opponent_moves)] = opponent_moves


@kernel
def get_external_move(
    round_index: int, moves: Ints, recorded_opponent_moves: Ints, opponent_history: Ints
) -> int:
    if round_index > 0 and recorded_opponent_moves[round_index - 1] != WAITING:
        opponent_history[round_index - 1] = recorded_opponent_moves[round_index - 1]
    return int(moves[round_index])
