"""Parse YAML into built-in types, with each value's line number. No YAML tag can run code."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from rpsarena.core import limits
from rpsarena.core.errors import InputError
from rpsarena.core.files import read_bytes_with_limit
from rpsarena.core.model import Model, describe_validation_error, normalize_key
from rpsarena.core.numbers import parse_number
from rpsarena.core.paths import expand_home

KeyPath = tuple[str, ...]

YAML_SUFFIXES = (".yaml", ".yml")
TAG_PREFIX = "tag:yaml.org,2002:"
SCANNER_ERROR_HINTS = {  # by the character at which the scanner failed
    "\t": "found a tab, expected spaces",
    "\\": "found a backslash inside double quotes; use / or single quotes",
    ":": "unexpected key; check its indentation, and that any title above starts with #",
}
DEPTH_ERROR = f"nesting exceeds the limit of {limits.MAX_YAML_DEPTH} levels."


@dataclass(frozen=True)
class ConfigLocation:
    """The origin of a value: a key in a file or, if `path` is None, a flag or an argument."""

    path: Path | None = None
    line_numbers: dict[KeyPath, int] = field(default_factory=dict)
    keys: tuple[str | int, ...] = ()
    start_directory: Path = Path()  # the base of relative paths if `path` is None

    def get_child(self, *keys: str | int) -> ConfigLocation:
        return replace(self, keys=self.keys + keys)

    @property
    def base_directory(self) -> Path:
        return self.path.parent if self.path else self.start_directory

    def resolve_path(self, path: str) -> Path:
        """Resolve `path` against `base_directory`. Accept ~, backslashes, and NFC or NFD."""
        literal_path = self.base_directory / expand_home(path)
        posix_path = str(literal_path).replace("\\", "/")
        candidates = (
            str(literal_path),
            unicodedata.normalize("NFC", posix_path),
            unicodedata.normalize("NFD", posix_path),
        )
        return Path(next(filter(os.path.exists, candidates), posix_path))

    @contextmanager
    def prefix_errors(self) -> Iterator[None]:
        """Prefix this location to the message of any InputError raised in the block."""
        try:
            yield
        except InputError as error:
            raise type(error)(str(self.create_error(str(error)))) from None

    def create_error(self, cause: str) -> InputError:
        parts = []
        if self.path:
            keys = tuple(map(normalize_key, self.keys))
            while keys not in self.line_numbers:
                keys = keys[:-1]
            parts.append(f"{self.path}, line {self.line_numbers[keys]}")
        if string_keys := [key for key in self.keys if isinstance(key, str)]:
            parts.append(".".join(string_keys))
        return InputError(": ".join([*parts, cause]))

    def validate[M: Model](self, model: type[M], data: object) -> M:
        try:
            return model.model_validate(data)
        except ValidationError as error:
            keys, cause = describe_validation_error(error.errors()[0])
            raise self.get_child(*keys).create_error(cause) from None


def load_yaml(path: Path, text_keys: KeyPath = ()) -> tuple[dict[str, Any], ConfigLocation]:
    """Scalars under the top-level `text_keys` stay strings, such as 0123, 1E5 and Yes."""
    content = read_bytes_with_limit(path, limits.MAX_YAML_BYTES)
    try:
        root = yaml.compose(content, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        raise _create_syntax_error(path, content, error) from None
    except yaml.YAMLError:
        raise InputError(f"{path}: the file is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{path}: {DEPTH_ERROR}") from None
    if root is None or root.tag == f"{TAG_PREFIX}null":
        raise InputError(f"{path}: the file is empty.")
    reader = _NodeReader(path, text_keys)
    data = reader.read_node(root, ())
    if not isinstance(data, dict):
        raise reader.create_error(root, "expected lines of the form 'key: value'.")
    return data, ConfigLocation(path, reader.line_numbers)


def parse_value(text: str) -> Any:
    """Parse a command-line value by the same rules as a value in a YAML file."""
    try:
        node = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError:
        return text.strip()
    return text.strip() if node is None else _NodeReader(Path(text)).read_node(node, ())


def dump_yaml(data: dict[str, Any]) -> str:
    """Return YAML that `load_yaml` reads back as `data`."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


class _Dumper(yaml.SafeDumper):
    """Also quotes strings such as 1e-3 and 09, which only `_parse_scalar` reads as numbers."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        if tag == f"{TAG_PREFIX}str" and parse_number(value) is not None:
            style = "'"
        return super().represent_scalar(tag, value, style)


def _create_syntax_error(path: Path, content: bytes, error: yaml.MarkedYAMLError) -> InputError:
    cause = ", ".join(filter(None, [error.context, error.problem]))
    mark = error.problem_mark
    if mark and isinstance(error, yaml.scanner.ScannerError):
        line = "".join(content.decode("utf-8", "replace").splitlines()[mark.line : mark.line + 1])
        is_escape = line[: mark.column].endswith("\\")
        cause = SCANNER_ERROR_HINTS.get("\\" if is_escape else line[mark.column :][:1], cause)
    line_number = mark.line + 1 if mark else 1
    return InputError(f"{path}, line {line_number}: not valid YAML: {cause}.")


class _NodeReader:
    def __init__(self, path: Path, text_keys: KeyPath = ()) -> None:
        self.path = path
        self.text_keys = text_keys
        self.line_numbers: dict[KeyPath, int] = {}
        self.value_count = 0

    def create_error(self, node: yaml.Node, cause: str) -> InputError:
        return InputError(f"{self.path}, line {node.start_mark.line + 1}: {cause}")

    def read_node(self, node: yaml.Node, keys: KeyPath) -> Any:
        self.value_count += 1
        if self.value_count > limits.MAX_YAML_VALUES:
            limit = f"the limit of {limits.MAX_YAML_VALUES:,} values"
            raise self.create_error(node, f"with aliases expanded, the file exceeds {limit}.")
        if len(keys) > limits.MAX_YAML_DEPTH:
            raise self.create_error(node, DEPTH_ERROR)
        if not node.tag.startswith(TAG_PREFIX) or "python" in node.tag:
            tag = node.tag.replace(TAG_PREFIX, "!!")
            raise self.create_error(node, f"the tag '{tag}' is not allowed.")
        self.line_numbers.setdefault(keys, node.start_mark.line + 1)
        if isinstance(node, yaml.MappingNode):
            return self.read_mapping(node, keys)
        if isinstance(node, yaml.SequenceNode):
            items = enumerate(node.value)
            return [self.read_node(item, (*keys, str(index))) for index, item in items]
        if keys and keys[0] in self.text_keys and node.tag != f"{TAG_PREFIX}null":
            return node.value
        return _parse_scalar(node)

    def read_mapping(self, node: yaml.MappingNode, keys: KeyPath) -> dict[str, Any]:
        explicit_items: dict[str, Any] = {}
        merged_items: dict[str, Any] = {}
        for key, value_node in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.create_error(key, f"a key should be a string, not a {key.id}.")
            if key.value in explicit_items:
                raise self.create_error(key, f"duplicate key '{key.value}'.")
            child_keys = (*keys, normalize_key(key.value))
            self.line_numbers[child_keys] = key.start_mark.line + 1
            value = self.read_node(value_node, child_keys)
            if key.tag != f"{TAG_PREFIX}merge":
                explicit_items[key.value] = value
                continue
            for defaults in value if isinstance(value, list) else [value]:
                if not isinstance(defaults, dict):
                    raise self.create_error(key, "'<<' requires a mapping or a list of mappings.")
                merged_items = defaults | merged_items
        return merged_items | explicit_items


def _parse_scalar(node: Any) -> Any:
    """Parse numbers as decimal: PyYAML reads 010 as 8, 1:30 as 90 and 1e-3 as a string."""
    text = node.value
    if node.style:
        return text
    if (number := parse_number(text)) is not None:
        return number
    if node.tag == f"{TAG_PREFIX}bool":
        return yaml.SafeLoader.bool_values.get(text.lower(), text)
    return None if node.tag == f"{TAG_PREFIX}null" else text
