"""A loader for each format that runs in Python. `loading/formats/registry.py` names them."""

from __future__ import annotations

import ctypes
import pickle
import random
import sys
from types import FunctionType, ModuleType
from typing import Any, Generator

from rpsarena.bot import call_init, list_init_parameters
from rpsarena.core.game import MOVE_LETTERS, MOVE_NAMES
from rpsarena.loading.launch_spec import LaunchSpec, LoadStage
from rpsarena.players.child import kaggle
from rpsarena.players.child.config import ProcessConfig
from rpsarena.players.child.loaded_bot import (
    LoadedBot,
    execute_code,
    get_callable,
    list_own_functions,
)
from rpsarena.players.child.slot import Slot

# Both are indexed by the request byte.
OPPONENT_LETTERS = [*MOVE_LETTERS * 3, ""]
LETTER_PAIRS = [*((mine, theirs) for mine in MOVE_LETTERS for theirs in MOVE_LETTERS), ("", "")]
OPENSPIEL_MIN_ROUNDS = 1000  # Greenberg crashes with fewer
LIBC_RANDOM_STATE_BYTES = 128


def load_rpscontest(config: ProcessConfig, slot: Slot) -> LoadedBot:
    namespace = execute_code(config, slot.create_namespace())
    return LoadedBot.from_generator(namespace["__play__"](), OPPONENT_LETTERS)


def _import_bot(config: ProcessConfig, slot: Slot) -> ModuleType:
    module = sys.modules["__bot__"] = ModuleType("__bot__")
    vars(module).update(slot.create_namespace())
    execute_code(config, vars(module))
    return module


def load_rpsarena(config: ProcessConfig, slot: Slot) -> LoadedBot:
    entry_point = config.bot.entry_point
    members = vars(_import_bot(config, slot))
    classes = {
        name: value
        for name, value in members.items()
        if isinstance(value, type)
        and issubclass(value, slot.bot_class)
        and value is not slot.bot_class
    }
    own_names = [name for name, bot_class in classes.items() if bot_class.__module__ == "__bot__"]
    names = [entry_point] if entry_point else own_names or list(classes)
    if len(names) > 1:
        example = f"{config.bot.entry_file}:{names[-1]}"
        raise ImportError(
            f"it defines several bots. Name one of {', '.join(names)}, as in {example}"
        )
    function = members.get(entry_point or "move")
    if isinstance(function, FunctionType) and (entry_point or not names):
        wrapper = type("Function", (slot.bot_class,), {"move": staticmethod(function)})
        return _instantiate_bot(wrapper, config, slot)
    if not names or names[0] not in classes:
        raise ImportError(
            "it defines no subclass of rpsarena.Bot: put `move` in a `class MyBot(Bot)`"
        )
    return _instantiate_bot(classes[names[0]], config, slot)


def load_adapted(config: ProcessConfig, slot: Slot) -> LoadedBot:
    adapter = sys.modules["__adapter__"] = ModuleType("__adapter__")
    exec(
        compile(config.bot.adapter_source, "the adapter", "exec", dont_inherit=True), vars(adapter)
    )
    bot_class = get_callable(vars(adapter), "adapt")(_import_bot(config, slot))
    if not (isinstance(bot_class, type) and issubclass(bot_class, slot.bot_class)):
        raise ImportError("the adapter's adapt(module) returned no subclass of rpsarena.Bot")
    return _instantiate_bot(bot_class, config, slot)


def load_freecodecamp(config: ProcessConfig, slot: Slot) -> LoadedBot:
    """The function takes the opponent's last move, and keeps its own state."""
    entry_point = config.bot.entry_point
    members = vars(_import_bot(config, slot))
    slot.reach_stage(LoadStage.MODULE)
    note = ""
    if not entry_point and {*list_own_functions(config, members)} - {"player"}:
        note = "`player` was taken as the bot, as on freeCodeCamp"
    return LoadedBot(get_callable(members, entry_point or "player"), OPPONENT_LETTERS, note)


def load_course(config: ProcessConfig, slot: Slot) -> LoadedBot:
    """As in Udacity's project, call `move()` and then `learn(my_move, their_move)`, in words."""
    bot_class = get_callable(vars(_import_bot(config, slot)), config.bot.entry_point or "Player")
    slot.reach_stage(LoadStage.MODULE)
    bot = bot_class()

    def generate_moves() -> Generator[str | None, Any, None]:
        yield None
        while True:
            my_move, their_move = yield bot.move()
            bot.learn(MOVE_NAMES[my_move], MOVE_NAMES[their_move])

    return LoadedBot.from_generator(generate_moves())


def load_pickled_class(config: ProcessConfig, slot: Slot) -> LoadedBot:
    assert isinstance(config.code, bytes)
    return _instantiate_bot(slot.unpickle_class(config.code), config, slot)


def _validate_params(bot_class: type, spec: LaunchSpec) -> None:
    """Variants that differ only in a parameter that nothing reads would all be the same bot."""
    if spec.params and spec.parameter_keys is not None:
        known_names = {*spec.parameter_keys, *list_init_parameters(bot_class)}
        if unread_names := [name for name in spec.params if name not in known_names]:
            from difflib import get_close_matches

            similar_names = get_close_matches(unread_names[0], known_names - spec.params.keys())
            hint = f". Did you mean '{similar_names[0]}'?" if similar_names else ""
            raise ImportError(f"it never reads the parameter '{unread_names[0]}'{hint}")


def _instantiate_bot(bot_class: Any, config: ProcessConfig, slot: Slot) -> LoadedBot:
    _validate_params(bot_class, config.bot)
    slot.reach_stage(LoadStage.MODULE)
    bot = bot_class.__new__(bot_class)
    bot.rng = rng = random.Random(slot.random.getrandbits(64))
    bot.params = pickle.loads(pickle.dumps(config.bot.params))
    bot.rounds = config.rounds
    slot.record_random_state(rng)
    call_init(bot)
    if slot.reach_stage(LoadStage.INSTANCE):
        rng.seed(random.getrandbits(64))

    def generate_moves() -> Generator[str | None, Any, None]:
        mine = theirs = ""
        yield None
        while True:
            my_move, their_move = yield bot.move(mine, theirs)
            mine += my_move
            theirs += their_move

    # CPython specialises code to the class that it calls, and each slot has its own class.
    generate_moves.__code__ = generate_moves.__code__.replace()
    return LoadedBot.from_generator(generate_moves(), LETTER_PAIRS)


def load_kaggle(config: ProcessConfig, slot: Slot) -> LoadedBot:
    kaggle.install_package_stub(config.bot.imports)
    namespace = execute_code(config, slot.create_namespace())
    slot.reach_stage(LoadStage.MODULE)
    agent, note = kaggle.choose_agent(config, namespace)
    return LoadedBot.from_generator(kaggle.generate_moves(config, agent))._replace(note=note)


def load_openspiel(config: ProcessConfig, slot: Slot) -> LoadedBot:
    import pyspiel

    # Its bots use the C library's generator, so each slot switches to its own state.
    libc = ctypes.PyDLL(None)
    random_state = ctypes.create_string_buffer(LIBC_RANDOM_STATE_BYTES)
    libc.initstate(slot.seed % 2**31, random_state, LIBC_RANDOM_STATE_BYTES)
    rounds = config.rounds
    game = pyspiel.load_game(f"repeated_game(stage_game=matrix_rps(),num_repetitions={rounds})")
    state = game.new_initial_state()
    bot = pyspiel.make_roshambo_bot(0, config.bot.entry_file, max(rounds, OPENSPIEL_MIN_ROUNDS))

    def generate_moves() -> Generator[str | None, Any, None]:
        set_random_state = libc.setstate
        step = bot.step
        apply_actions = state.apply_actions
        yield None
        while True:
            set_random_state(random_state)
            apply_actions((yield MOVE_LETTERS[step(state)]))

    return LoadedBot.from_generator(generate_moves())
