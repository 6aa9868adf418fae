"""The player for a built-in strategy."""

from functools import cached_property, partial
from typing import Any

from rpsarena.jit.binding import NativeFunction
from rpsarena.loading.specs import CompiledBotSpec
from rpsarena.players.match_state import MatchState
from rpsarena.players.player import Player, PlayerResult
from rpsarena.strategies import get_strategy_kernel, import_strategy

# Each slot needs its own strategy state. Many players are cached, so an idle one keeps less.
MAX_STATE_BYTES = 32 * 2**20
MAX_IDLE_STATE_BYTES = 2**20


class CompiledPlayer(Player):
    def __init__(
        self, spec: CompiledBotSpec, match_state: MatchState, side: int, **state_options: bool
    ) -> None:
        module = import_strategy(spec.strategy)
        self._kernel = get_strategy_kernel(spec.strategy)
        self._label = spec.strategy
        self._create_state = partial(
            module.create_state, spec.parameter_model, match_state.rounds, **state_options
        )
        self._match_state = match_state
        self._side = side
        self.strategy_state = self._create_state()  # of slot 0
        self._move_functions = {0: self._bind_kernel(0, self.strategy_state)}

    def _bind_kernel(self, slot: int, state: Any) -> NativeFunction:
        moves = self._match_state.moves[slot]
        rng = self._match_state.rngs[slot, self._side]
        return NativeFunction(
            self._kernel, moves[self._side], moves[1 - self._side], state, rng, label=self._label
        )

    @cached_property
    def _state_bytes(self) -> int:
        return 1 + _measure_bytes(self.strategy_state)

    @property
    def max_slot_count(self) -> int:
        return max(1, MAX_STATE_BYTES // self._state_bytes)

    def get_move_function(self, slot: int, side: int = 0) -> NativeFunction:
        if slot not in self._move_functions:
            self._move_functions[slot] = self._bind_kernel(slot, self._create_state())
        return self._move_functions[slot]

    def stop_matches(self) -> PlayerResult:
        while len(self._move_functions) > 1 + MAX_IDLE_STATE_BYTES // self._state_bytes:
            self._move_functions.popitem()
        return PlayerResult()


def _measure_bytes(state: Any) -> int:
    if isinstance(state, tuple):
        return sum(map(_measure_bytes, state))
    return getattr(state, "nbytes", 0)
