"""The pydantic base model, field types and error messages for validating user input."""

import re
import reprlib
from typing import Annotated, Any, Literal, get_args, get_origin

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from rpsarena.core import limits
from rpsarena.core.errors import suggest_correction
from rpsarena.core.numbers import stringify_number

ERROR_TEMPLATES = {  # by pydantic's error type
    "int_type": "should be an integer",
    "float_type": "should be a number",
    "string_type": "should be a string",
    "list_type": "should be a list such as [a, b]",
    "dict_type": "should be a mapping of keys to values",
    "model_type": "should be a mapping of keys to values",
    "greater_than_equal": "should be at least {ge:,}",
    "less_than_equal": "should be at most {le:,}",
}


def normalize_key(key: object) -> str:
    """Convert a key such as `Tie-Band` or `tie band` to `tie_band`."""
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")


def merge_params(params: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    overridden_keys = set(map(normalize_key, overrides))
    return {
        key: value for key, value in params.items() if normalize_key(key) not in overridden_keys
    } | overrides


class Model(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _normalize_fields(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields: dict[str, Any] = {}
        for key, value in data.items():
            name = normalize_key(key)
            if name not in cls.model_fields:
                valid_keys = ", ".join(cls.model_fields) or "none"
                hint = suggest_correction(name, cls.model_fields) or f" Valid keys: {valid_keys}."
                raise _create_key_error(key, f"unknown key.{hint}")
            if name in fields:
                raise _create_key_error(key, "duplicate key.")
            fields[name] = value.lower() if cls._is_choice(name, value) else to_builtin(value)
        # A key whose value is None counts as omitted.
        return {name: value for name, value in fields.items() if value is not None}

    @classmethod
    def _is_choice(cls, name: str, value: object) -> bool:
        annotation = cls.model_fields[name].annotation
        origins = map(get_origin, (annotation, *get_args(annotation)))
        return isinstance(value, str) and Literal in origins


def to_builtin(value: Any) -> Any:
    """Convert NumPy scalars to Python scalars, and arrays and ranges to lists."""
    if isinstance(value, range):
        return list(value[: limits.MAX_BOTS + 1])  # a longer sweep is rejected anyway
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _create_key_error(key: object, cause: str) -> PydanticCustomError:
    return PydanticCustomError("key", "{cause}", {"key": str(key), "cause": cause})


def _parse_variable_names(value: object) -> list[str]:
    """The message omits `value`, which may contain a secret, as in KEY=secret."""
    names: list[Any] = list(value) if isinstance(value, list | tuple) else [value]
    if not all(isinstance(name, str) and re.fullmatch(r"(?a)[^\W\d]\w*", name) for name in names):
        raise ValueError("expected environment variables' names without values, such as API_KEY")
    return names


VariableNames = Annotated[list[str], BeforeValidator(_parse_variable_names)]
Text = Annotated[str, BeforeValidator(stringify_number)]  # `name: 2019` is a valid name
Name = Annotated[Text, Field(min_length=1, max_length=limits.MAX_NAME_LENGTH)]
OneOrMore = Annotated[
    list[Any], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
Proportion = Annotated[float, Field(ge=0, le=1)]


def describe_validation_error(error: ErrorDetails) -> tuple[tuple[str | int, ...], str]:
    """Return the key path of a validation error, and a message that describes its cause."""
    keys = error["loc"]
    error_type = error["type"]
    context = error.get("ctx", {})
    if error_type == "key":
        return (*keys, context["key"]), context["cause"]
    if error_type == "value_error":
        return keys, f"{context['error']}."
    if error_type == "missing":
        return keys, "this key is missing."
    template = ERROR_TEMPLATES.get(error_type, "")
    expected = template.format_map(context) or error["msg"].split(" ", 1)[-1]
    return keys, f"{expected}, not {reprlib.repr(error['input'])}."
