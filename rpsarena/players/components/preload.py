"""Importing this does the slow set-up of `create_bot`, once for all of a fork server's children."""

from importlib import import_module

from rpsarena.config.document import ConfigLocation
from rpsarena.config.strategy_params import validate_params
from rpsarena.jit.binding import get_execution_engine
from rpsarena.strategies import BEHAVIOUR_VERSIONS

import_module("rpsarena.players.components.compiled_bot")
get_execution_engine()
for strategy in BEHAVIOUR_VERSIONS:
    validate_params(strategy, {}, {}, ConfigLocation())  # pydantic builds a schema on first use
