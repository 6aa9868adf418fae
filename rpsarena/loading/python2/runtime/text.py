"""Python 2's strings: floats have 12 significant digits, and `str` is both text and bytes."""

from __future__ import annotations

import codecs
import re
import sys
from typing import Any

BYTE_CODECS = {"hex", "base64", "zlib", "zip", "bz2"}
CONVERSION_SPECIFIER = re.compile(r"%[^a-zA-Z%]*([a-zA-Z%])")


def convert_to_str(value: Any) -> str:
    if type(value) is not float:
        return str(value)
    return format(value, ".12")


def interpolate_string(template: str, values: Any) -> str:
    """Return `template % values`, with Python 2's formatting of floats for `%s`."""
    arguments = values if isinstance(values, tuple) else (values,)
    if float in map(type, arguments):
        conversions = [code for code in CONVERSION_SPECIFIER.findall(template) if code != "%"]
        if len(conversions) == len(arguments):
            values = tuple(
                convert_to_str(argument) if code == "s" else argument
                for code, argument in zip(conversions, arguments)
            )
    return template % values  # type: ignore[no-any-return]


def print_values(*values: Any, file: Any = None, end: str = "\n") -> None:
    (sys.stdout if file is None else file).write(" ".join(map(convert_to_str, values)) + end)


def convert_to_bytes(value: Any) -> Any:
    return value.encode("latin-1") if isinstance(value, str) else value


def convert_to_text(value: Any) -> Any:
    return value.decode("latin-1") if isinstance(value, bytes) else value


def encode(text: str, codec: str = "ascii", errors: str = "strict") -> Any:
    data = convert_to_bytes(text) if codec in BYTE_CODECS else text
    return convert_to_text(codecs.encode(data, codec, errors))


def decode(text: str, codec: str = "ascii", errors: str = "strict") -> Any:
    return convert_to_text(codecs.decode(convert_to_bytes(text), codec, errors))


def translate(text: str, table: Any, deletechars: str = "") -> str:
    if deletechars:
        text = text.translate(dict.fromkeys(map(ord, deletechars)))
    return text if table is None else text.translate(table)


def maketrans(old: str, new: str) -> Any:
    return convert_to_text(bytes.maketrans(convert_to_bytes(old), convert_to_bytes(new)))
