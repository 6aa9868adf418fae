"""Splits the argument of `tune` into a bot and its search space."""

import logging
import os
from collections.abc import Iterable, Mapping
from typing import Any

from rpsarena.config.document import ConfigLocation
from rpsarena.config.search_space import (
    Choices,
    Domain,
    NumericRange,
    SearchSpace,
    is_range,
    parse_range,
)
from rpsarena.core.errors import InputError
from rpsarena.core.model import normalize_key, to_builtin
from rpsarena.loading.params import NAME_WITH_PARAMS, PARAM_ASSIGNMENT, parse_values
from rpsarena.loading.resolver import BotLike
from rpsarena.loading.specs import BotSpec

log = logging.getLogger(__name__)


def split_search_space(bot: BotLike, space: Mapping[str, object]) -> tuple[BotLike, SearchSpace]:
    """Return `bot` with only its single-valued assignments, and the others merged with `space`."""
    domains: list[tuple[str, Domain]] = []
    fixed_keys = []
    if (
        isinstance(bot, str)
        and not os.path.exists(bot)
        and (match := NAME_WITH_PARAMS.fullmatch(bot))
    ):
        bot = match[1]
        for key, text in PARAM_ASSIGNMENT.findall(match[2]):
            domain = _parse_domain(key, text)
            if isinstance(domain, Choices) and len(domain.values) == 1:
                bot += f",{key}={text}"
                fixed_keys.append(key)
            else:
                domains.append((key, domain))
    domains += [(key, _parse_domain(key, values)) for key, values in space.items()]
    if not domains:
        raise InputError(
            "no parameter has a range or a list of values. "
            "Give them as in my.py,depth=1..8,decay=0.5..0.99,mode=fast,slow."
        )
    keys = [*map(normalize_key, [*fixed_keys, *(key for key, _ in domains)])]
    for key, domain in domains:
        if keys.count(normalize_key(key)) > 1:
            raise InputError(f"{key}: the parameter is given twice.")
        if domain == NumericRange(0, 1, is_integer=True):
            log.warning("%s=0..1 has only the integers 0 and 1; for floats write 0.0..1.0.", key)
    return bot, dict(domains)


def convert_choices(space: SearchSpace, spec: BotSpec) -> SearchSpace:
    """Apply `spec.convert_params` to each choice, so that reports show the values that play."""
    return {
        key: _create_choices(spec.convert_params({key: value})[key] for value in domain.values)
        if isinstance(domain, Choices)
        else domain
        for key, domain in space.items()
    }


def _parse_domain(key: str, values: Any) -> Domain:
    location = ConfigLocation().get_child(key)
    if isinstance(values, range) and values.step == 1 and values.stop - values.start > 1:
        values = f"{values.start}..{values.stop - 1}"
    if isinstance(values, str):
        if is_range(values):
            return parse_range(values, location)
        values = parse_values(values, location)
    values = to_builtin(values)
    if not isinstance(values, list) or not values:
        raise location.create_error(
            f"expected a range such as '0.5..0.99' or a list of values, got {values!r}."
        )
    return _create_choices(map(to_builtin, values))


def _create_choices(values: Iterable[Any]) -> Choices:
    """Drop duplicates. The key is `repr`, since a value may be unhashable, and 1 == 1.0."""
    return Choices([*{repr(value): value for value in values}.values()])
