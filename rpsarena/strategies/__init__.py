"""The built-in strategies. Each is a module of the same name here, or a kernel in `simple`.

A strategy's module has `create_state(params, rounds)`, a `Params` model if it has parameters, and
a kernel `choose_move(n, mine, theirs, state, rng)` that returns the move for round index `n`. The
kernel resets `state` when `n` is 0. It must read its past moves from `mine`, which can differ from
the moves that it returned.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from rpsarena.core.strategy_guard import install_inherited_guard

install_inherited_guard()

# Stored matches are reused while a strategy's version is unchanged. Increment it when the strategy
# plays different moves; tests/stored/moves.json guards that.
BEHAVIOUR_VERSIONS = {
    "beat-frequent": 1,
    "beat-last": 1,
    "copy": 1,
    "dllu1": 1,
    "gairps": 1,
    "iocaine": 1,
    "markov": 1,
    "nn2": 1,
    "random": 1,
    "rock": 1,
    "rotate": 1,
    "tweak": 1,
    "westley": 1,
    "win-stay": 1,
    "xgene": 1,
}


def import_strategy(strategy: str) -> ModuleType:
    module_name = f"{__name__}.{strategy}"
    return import_module(module_name if find_spec(module_name) else f"{__name__}.simple")


def get_strategy_kernel(strategy: str) -> Callable[..., int]:
    module = import_strategy(strategy)
    return getattr(module, "choose_move", None) or module.KERNELS_BY_STRATEGY[strategy]  # type: ignore[no-any-return]


@cache
def measure_source_size(strategy: str) -> int:
    """Return the size in bytes of the strategy's source files, a proxy for its compile time."""
    module_path = Path(str(import_strategy(strategy).__file__))
    paths = module_path.parent.glob("*.py") if module_path.name == "__init__.py" else [module_path]
    return sum(path.stat().st_size for path in paths)
