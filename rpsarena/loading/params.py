"""Parameter overrides and sweeps."""

import math
import re
from dataclasses import replace
from itertools import product
from typing import Any

from rpsarena.config.document import ConfigLocation, parse_value
from rpsarena.core import limits
from rpsarena.core.model import merge_params
from rpsarena.loading.entrant import Entrant

NAME_WITH_PARAMS = re.compile(r"(.+?)((?:,\s*[\w-]+\s*=.*)+)")
PARAM_ASSIGNMENT = re.compile(r",\s*([\w-]+)\s*=(.*?)(?=,\s*[\w-]+\s*=|$)")

Params = dict[str, Any]


def create_variants(bot: Entrant, text: str, location: ConfigLocation) -> list[Entrant]:
    """Apply the `,key=value` assignments in `text`. `,key=1,2,3` sweeps those values."""
    sweep = {key: parse_values(value, location) for key, value in PARAM_ASSIGNMENT.findall(text)}
    return [apply_params(bot, params, location) for params in expand_sweep(sweep, location)]


def parse_values(text: str, location: ConfigLocation) -> list[Any]:
    if "," not in text or text.lstrip().startswith(("[", "{", "'", '"')):
        return [parse_value(text)]
    if re.search(r"(^|,)\s*(,|$)|,0\d", text):
        raise location.create_error(
            f"misplaced comma in '{text}'; commas separate the values of a sweep."
        )
    return list(map(parse_value, text.split(",")))


def apply_params(bot: Entrant, params: Params, location: ConfigLocation) -> Entrant:
    params = bot.spec.convert_params(params)
    spec = bot.spec.with_params(merge_params(bot.spec.params, params), location)
    name = format_variant_name(bot.name, params)
    return replace(bot, name=name, spec=spec, swept_params=bot.swept_params | params)


def format_variant_name(name: str, params: Params) -> str:
    assignments = (re.sub("[ ']", "", f"{key}={value}") for key, value in params.items())
    return "-".join([name, *assignments])


def expand_sweep(sweep: dict[str, list[Any]], location: ConfigLocation) -> list[Params]:
    if math.prod(map(len, sweep.values())) > limits.MAX_BOTS:
        raise location.create_error(f"the sweep exceeds the limit of {limits.MAX_BOTS:,} bots.")
    return [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]
