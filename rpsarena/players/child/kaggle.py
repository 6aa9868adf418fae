"""Agents of Kaggle's 2020 competition, called as kaggle-environments calls them."""

from __future__ import annotations

import os
import sys
import time
from numbers import Integral
from types import ModuleType
from typing import Any, Generator

from rpsarena.core.game import MOVE_LETTERS, get_payoff
from rpsarena.core.limits import KAGGLE_FREE_SECONDS, KAGGLE_OVERAGE_SECONDS
from rpsarena.loading.launch_spec import LaunchSpec
from rpsarena.players.child.config import ProcessConfig
from rpsarena.players.child.loaded_bot import (
    IllegalMoveError,
    get_callable,
    list_own_functions,
    normalize_move,
)

UTILS_MODULE = "kaggle_environments.envs.rps.utils"


class Struct(dict):  # type: ignore[type-arg]
    """A dict whose keys are also attributes."""

    def __init__(self, **entries: object) -> None:
        self.update(entries)
        self.__dict__ = self

    def __reduce__(self) -> Any:
        return Struct, (), None, None, iter(dict.items(self))


def get_score(left: int, right: int) -> float:
    """Replace Kaggle's function of this name, which also accepts moves above 2."""
    if left == right:
        return 0
    higher_wins = (left + right) % 2 == 1
    return 1.0 if (left > right) == higher_wins else -1.0


def install_package_stub(imports: tuple[str, ...]) -> None:
    """Provide `get_score`, unless the agent imports more of kaggle-environments."""
    if not all(name.startswith(UTILS_MODULE) for name in imports if name.startswith("kaggle_env")):
        return
    name = ""
    for part in UTILS_MODULE.split("."):
        parent = sys.modules.get(name)
        name = f"{name}.{part}".lstrip(".")
        module = sys.modules[name] = ModuleType(name)
        if parent:
            setattr(parent, part, module)
    vars(module)["get_score"] = get_score


def choose_agent(config: ProcessConfig, namespace: dict[str, Any]) -> tuple[Any, str]:
    """Return the agent, and a note if there were other candidates."""
    spec = config.bot
    if spec.entry_point:
        agent = get_callable(namespace, spec.entry_point)
        return agent() if isinstance(agent, type) else agent, ""
    names = [name for name, value in namespace.items() if callable(value)]
    if not names:
        raise ImportError("it defines no function to call as the agent")
    name = names[-1]
    note = (
        f"`{name}` was taken as the agent, since Kaggle takes the file's last callable; "
        f"{spec.entry_file}:NAME names another"
    )
    if spec.is_format_guessed:
        return namespace[name], f"{note}, and --adapter runs a course's own interface"
    return namespace[name], note if {*list_own_functions(config, namespace)} - {name} else ""


def generate_moves(config: ProcessConfig, agent: Any) -> Generator[str | None, Any, None]:
    argument_count = getattr(getattr(agent, "__code__", None), "co_argcount", 2)
    configuration = Struct(
        episodeSteps=config.rounds + 1,
        actTimeout=KAGGLE_FREE_SECONDS,
        runTimeout=1200,
        signs=3,
        tieRewardThreshold=20,
        agentTimeout=KAGGLE_OVERAGE_SECONDS,
        __raw_path__=os.path.abspath(config.bot.entry_file),
    )
    observation = Struct(remainingOverageTime=float(KAGGLE_OVERAGE_SECONDS), step=0, reward=0)
    read_clock = time.monotonic
    step = 0
    reward = 0
    overage = observation["remainingOverageTime"]
    yield None
    while True:
        start = read_clock()
        action = (
            agent(observation, configuration)
            if argument_count > 1
            else agent(*[observation][:argument_count])
        )
        if (seconds := read_clock() - start) > KAGGLE_FREE_SECONDS:
            overage -= seconds - KAGGLE_FREE_SECONDS
        is_valid_int = type(action) is int and 0 <= action <= 2
        my_move, their_move = (
            yield MOVE_LETTERS[action]
            if is_valid_int
            else _convert_action(action, config.bot, agent)
        )
        step += 1
        reward += get_payoff(my_move, their_move)
        observation = Struct(
            remainingOverageTime=overage, step=step, reward=reward, lastOpponentAction=their_move
        )


def _has_agent_signature(agent: Any) -> bool:
    """False for a program's `main` or a helper, which would return None in every round."""
    code = getattr(agent, "__code__", None)
    if code is None or code.co_name == "agent":
        return True
    parameters = code.co_varnames[: code.co_argcount]
    referenced_names = {
        *code.co_names,
        *(value for value in code.co_consts if isinstance(value, str)),
    }
    takes_observation = any(name.lstrip("_").lower().startswith("obs") for name in parameters)
    return takes_observation or bool(
        parameters and referenced_names & {"step", "lastOpponentAction"}
    )


def _convert_action(action: Any, spec: LaunchSpec, agent: Any) -> str:
    # A function that returns strings and has no Kaggle marker probably has another format.
    if isinstance(action, str) and not (spec.enforces_kaggle_rules or spec.is_format_guessed):
        return normalize_move(action)
    # Kaggle plays its default action for None, and its own `statistical` relies on that.
    if action is None and _has_agent_signature(agent):
        return MOVE_LETTERS[0]
    if isinstance(action, bool) or not (isinstance(action, Integral) and 0 <= int(action) <= 2):
        raise IllegalMoveError(action, "0, 1 or 2")
    if spec.enforces_kaggle_rules and not isinstance(action, int):
        raise IllegalMoveError(action, f"a plain int and not {type(action).__name__}")
    return MOVE_LETTERS[int(action)]
