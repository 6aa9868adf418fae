"""Validate options from flags, keyword arguments and tournament files."""

import mimetypes
import os
from collections.abc import Iterable, Mapping
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, create_model

from rpsarena.config.document import ConfigLocation
from rpsarena.config.options import (
    OPTION_METADATA,
    OPTION_TYPES,
    OptionMetadata,
    Options,
    list_option_names,
)
from rpsarena.core.errors import InputError
from rpsarena.core.model import Model, VariableNames
from rpsarena.core.paths import expand_home

# One-letter suffixes are excluded, since `run.a` is more often a directory.
FILE_SUFFIXES = {suffix for suffix in mimetypes.types_map if len(suffix) > 2}
FILE_SUFFIXES |= {".md", ".docx", ".xlsx"}


def _normalize_path_list(value: object) -> object:
    values = value if isinstance(value, list | tuple) else [value]
    return [os.fspath(item) if isinstance(item, os.PathLike) else item for item in values]


PathList = Annotated[list[str], BeforeValidator(_normalize_path_list)]
LIST_TYPES = {"PATH": PathList, "NAME": VariableNames}  # by metavar


def create_model_fields(names: Iterable[str]) -> dict[str, Any]:
    """Return pydantic field definitions for the options `names`. An omitted option is None."""
    return {name: _create_model_field(OPTION_TYPES[name], OPTION_METADATA[name]) for name in names}


def _create_model_field(option_type: Any, metadata: OptionMetadata) -> tuple[Any, Any]:
    constraints: dict[str, Any] = metadata.bounds or {"strict": option_type != Path | None}
    is_list = option_type == list[str] | None
    annotation = LIST_TYPES[str(metadata.metavar)] if is_list else option_type
    return annotation | None, Field(None, **constraints)


@cache
def _create_options_model(options_type: type) -> type[Model]:
    fields = create_model_fields(list_option_names(options_type))
    return create_model("Options", __base__=Model, **fields)


def parse_options(options_type: type, options: Mapping[str, Any], **defaults: Any) -> Options:
    """Validate `options`, whose keys must be in the TypedDict `options_type`.

    `options` overrides `defaults`, which override the defaults of `Options`.
    """
    model = ConfigLocation().validate(_create_options_model(options_type), dict(options))
    values = model.model_dump(exclude_none=True)
    values |= {name: expand_home(values[name]) for name in values.keys() & {"out", "adapter"}}
    if "out" in values and is_file_like_name(values["out"]):
        raise InputError(f"out: expected a directory, but '{values['out']}' has a file extension.")
    return Options(**defaults | values)


def validate_integer(name: str, value: object, max_value: int, min_value: int = 1) -> int:
    """Validate the argument `name`, which is not a field of `Options`."""
    if isinstance(value, Integral) and min_value <= int(value) <= max_value:
        return int(value)
    expected = f"an integer from {min_value} to {max_value:,}"
    raise InputError(f"{name}: should be {expected}, not {value!r}.")


def is_file_like_name(path: Path) -> bool:
    return path.suffix.lower() in FILE_SUFFIXES and not path.is_dir()
