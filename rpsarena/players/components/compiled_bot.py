"""A `Bot` whose `move` calls a strategy's kernel."""

import ctypes
import reprlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Integral
from random import Random
from typing import Any

import numpy as np

from rpsarena.bot import Bot
from rpsarena.config.builtin import load_builtin_definitions
from rpsarena.config.document import ConfigLocation
from rpsarena.config.strategy_params import resolve_strategy, validate_params
from rpsarena.core import limits
from rpsarena.core.arrays import create_ints
from rpsarena.core.errors import InputError
from rpsarena.core.game import MOVE_LETTERS, MOVE_SPELLINGS
from rpsarena.core.model import Model
from rpsarena.jit.binding import NativeFunction, ObjectCode
from rpsarena.strategies import get_strategy_kernel, import_strategy

# Unlike CFUNCTYPE it keeps the GIL, whose release costs more than a simple strategy's move.
MOVE_FUNCTION_TYPE = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_void_p)
MOVES_BY_SPELLING = {
    spelling: MOVE_LETTERS.index(letter)
    for word, letter in MOVE_SPELLINGS.items()
    for spelling in (word, word.upper(), word.title())
}

type ObjectCodeSource = Callable[[str, dict[str, Any]], ObjectCode]


def create_kernel_arguments(strategy: str, params: Model, rounds: int) -> tuple[Any, ...]:
    """Return arguments of the same types as `CompiledPlayer`'s, to reuse its object code."""
    state = import_strategy(strategy).create_state(params, rounds)
    return create_ints(rounds), create_ints(rounds), state, np.zeros(1, np.uint64)


class StrategyDriver:
    """Feeds a strategy's kernel each round of a history exactly once."""

    def __init__(
        self,
        strategy: str,
        params: Model,
        seed: int,
        rounds: int,
        request_object_code: ObjectCodeSource | None,
    ) -> None:
        self._settings = strategy, params, seed, rounds, request_object_code
        self._seed = seed
        self._rounds = rounds
        arguments = create_kernel_arguments(strategy, params, rounds)
        mine, theirs, _, self._rng = arguments
        self._mine = memoryview(mine)  # faster to index than an array
        self._theirs = memoryview(theirs)
        self._function = NativeFunction(
            get_strategy_kernel(strategy),
            *arguments,
            label=strategy,
            get_object_code=partial(request_object_code, strategy, params.model_dump())
            if request_object_code
            else None,
        )
        self._call_kernel = MOVE_FUNCTION_TYPE(self._function.address)
        self._arguments_address = self._function.arguments_address
        self._next_round = 0
        self._last_move = 0

    def __deepcopy__(self, memo: dict[int, Any]) -> StrategyDriver:
        """The copy reaches the same state by replaying the history that it is first given."""
        return StrategyDriver(*self._settings)

    def choose_move(self, mine: Sequence[str], theirs: Sequence[str]) -> str:
        round_index = len(mine)
        try:
            if 0 < round_index == self._next_round == len(theirs) < self._rounds:
                self._mine[round_index - 1] = MOVES_BY_SPELLING[mine[-1]]
                self._theirs[round_index - 1] = MOVES_BY_SPELLING[theirs[-1]]
                self._next_round += 1
                self._last_move = self._call_kernel(round_index, self._arguments_address)
            else:
                self._replay_history(
                    [MOVES_BY_SPELLING[move] for move in mine],
                    [MOVES_BY_SPELLING[move] for move in theirs],
                )
        except KeyError as error:
            move = reprlib.repr(error.args[0])
            raise InputError(f"move: mine and theirs should have R, P or S, not {move}.") from None
        return MOVE_LETTERS[self._last_move]

    def _replay_history(self, mine: list[int], theirs: list[int]) -> None:
        """Handle a skipped or repeated round, and restart if the history is a different one."""
        if len(mine) != len(theirs):
            lengths = f"{len(mine):,} and {len(theirs):,}"
            raise InputError(f"move: mine and theirs should have equal lengths, not {lengths}.")
        if len(mine) >= self._rounds:
            raise InputError(
                f"move: round {len(mine) + 1:,} exceeds create_bot's rounds={self._rounds:,}."
            )
        known_count = max(0, self._next_round - 1)
        known_history = self._mine[:known_count].tolist(), self._theirs[:known_count].tolist()
        if known_history != (mine[:known_count], theirs[:known_count]):
            self._next_round = 0
        for round_index in range(self._next_round, len(mine) + 1):
            if round_index:
                self._mine[round_index - 1] = mine[round_index - 1]
                self._theirs[round_index - 1] = theirs[round_index - 1]
            else:
                self._rng[0] = self._seed
            self._last_move = self._call_kernel(round_index, self._arguments_address)
        self._next_round = len(mine) + 1


def create_compiled_bot(
    base_class: type[Bot],
    name: object,
    seed: object,
    rounds: object,
    params: object,
    definitions: dict[str, Any] | None,
    request_object_code: ObjectCodeSource | None,
) -> Bot:
    """Validate the arguments of `create_bot`. The last two are None outside a bot's process."""
    location = ConfigLocation()
    if not isinstance(name, str):
        raise InputError(f"name: should be a string, not {reprlib.repr(name)}.")
    if not isinstance(seed, Integral):
        raise InputError(f"seed: should be an integer, not {reprlib.repr(seed)}.")
    if not (isinstance(rounds, Integral) and 1 <= int(rounds) <= limits.MAX_ROUNDS):
        expected = f"an integer from 1 to {limits.MAX_ROUNDS:,}"
        raise InputError(f"rounds: should be {expected}, not {reprlib.repr(rounds)}.")
    if not isinstance(params, Mapping | None):
        raise InputError(f"params: should be a dict, not {reprlib.repr(params)}.")
    definitions = definitions or load_builtin_definitions()
    strategy, defaults = resolve_strategy(name, definitions, location)
    model = validate_params(strategy, defaults, dict(params or {}), location.get_child("params"))
    driver = StrategyDriver(strategy, model, int(seed) % 2**64, int(rounds), request_object_code)
    bot = base_class()
    # The driver references objects that all slots share, so no attribute may expose it.
    vars(bot)["move"] = driver.choose_move
    bot.rng = Random(int(seed))
    bot.params = model.model_dump()
    bot.rounds = int(rounds)
    return bot
