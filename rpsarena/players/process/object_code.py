"""Serving object code to a bot's process that calls `create_bot`, and cannot read the cache."""

import json
import pickle
import threading
from concurrent.futures import Future, wait
from pathlib import Path

from rpsarena.config.document import ConfigLocation
from rpsarena.config.strategy_params import validate_params
from rpsarena.core.arrays import Ints
from rpsarena.core.errors import InputError
from rpsarena.core.model import Model
from rpsarena.jit.binding import ObjectCode, get_cached_object_code
from rpsarena.loading.specs import SubprocessBotSpec
from rpsarena.players.child.protocol import get_response_name
from rpsarena.players.components.compiled_bot import create_kernel_arguments
from rpsarena.strategies import BEHAVIOUR_VERSIONS, get_strategy_kernel

MAX_COMPILE_REQUESTS = 64  # per match, since the time that they take is not charged
STOP_POLL_SECONDS = 0.2


def serve_object_code(
    spec: SubprocessBotSpec, request: bytes, working_directory: str, stop_flag: Ints
) -> bool:
    """Write the response to `request`, which is untrusted. Return False if it is refused."""
    try:
        strategy, params, *_ = json.loads(request)
        if not (spec.uses_builtin_bots and strategy in BEHAVIOUR_VERSIONS):
            return False
        model = validate_params(strategy, {}, dict(params), ConfigLocation())
    except InputError, RecursionError, TypeError, ValueError:
        return False
    future = _start_compilation(strategy, model)
    while not wait([future], STOP_POLL_SECONDS).done:
        if stop_flag[0]:
            return True
    response = pickle.dumps(future.result())
    path = Path(working_directory, get_response_name(request))
    temporary_path = path.with_suffix(".tmp")
    try:
        # The bot can create symlinks here. Neither mode "x" nor a rename follows one.
        with temporary_path.open("xb") as file:
            file.write(response)
        temporary_path.replace(path)
    except OSError:
        return False
    return True


def _start_compilation(strategy: str, params: Model) -> Future[ObjectCode]:
    """Use a daemon thread, so that Ctrl-C need not wait for it."""
    future = Future[ObjectCode]()

    def compile_strategy() -> None:
        try:
            kernel = get_strategy_kernel(strategy)
            arguments = create_kernel_arguments(strategy, params, rounds=1)
            future.set_result(get_cached_object_code(kernel, arguments, strategy))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=compile_strategy, daemon=True).start()
    return future
