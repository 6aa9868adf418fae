"""Convert a bot's name, path or definition to and from the JSON data of an `Origin`."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from rpsarena.core.numbers import NumberLiteral, map_scalars, parse_number

LITERAL_KEY = "$number"  # JSON would store 012 as 12, though it may be meant as a string


def serialize_bot(bot: object) -> str | dict[str, Any] | None:
    """Return `bot` as JSON data, or None if it is not serializable, like a class."""
    with suppress(TypeError):
        text = json.dumps(map_scalars(_encode_literal, bot), default=_encode_path)
        data: str | dict[str, Any] = json.loads(text)
        return data
    return None


def deserialize_bot(data: str | dict[str, Any]) -> object:
    return json.loads(json.dumps(data), object_hook=_decode_literal)


def _encode_path(path: os.PathLike[str]) -> str:
    return Path(path).as_posix()


def _encode_literal(value: object) -> object:
    return {LITERAL_KEY: value.text} if isinstance(value, NumberLiteral) else value


def _decode_literal(data: dict[str, Any]) -> object:
    return parse_number(str(data[LITERAL_KEY])) if data.keys() == {LITERAL_KEY} else data
