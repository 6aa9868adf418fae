"""Resolve a built-in bot's name to its strategy, and validate its parameters."""

from collections.abc import Mapping
from typing import Any

from rpsarena.config.builtin import normalize_builtin_name
from rpsarena.config.document import ConfigLocation
from rpsarena.core.errors import suggest_correction
from rpsarena.core.model import Model, merge_params
from rpsarena.strategies import BEHAVIOUR_VERSIONS, import_strategy


def resolve_strategy(
    name: str, definitions: Mapping[str, Any], location: ConfigLocation
) -> tuple[str, dict[str, Any]]:
    """Return the strategy and parameters of a built-in bot, or of a strategy such as `markov`."""
    name = normalize_builtin_name(name)
    if name in definitions:
        return definitions[name]["strategy"], definitions[name].get("params", {})
    if name not in BEHAVIOUR_VERSIONS:
        hint = suggest_correction(name, definitions) or " `rpsarena bots` lists them."
        raise location.create_error(f"unknown strategy '{name}'.{hint}")
    return name, {}


def validate_params(
    strategy: str, defaults: dict[str, Any], params: dict[str, Any], location: ConfigLocation
) -> Model:
    model_class = getattr(import_strategy(strategy), "Params", Model)
    return location.validate(model_class, merge_params(defaults, params))
