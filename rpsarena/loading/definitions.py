"""Builds entrants from bot definitions and bot files."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from rpsarena.bot import Bot
from rpsarena.config.builtin import load_builtin_definitions, normalize_builtin_name
from rpsarena.config.document import YAML_SUFFIXES, ConfigLocation, load_yaml
from rpsarena.config.strategy_params import resolve_strategy, validate_params
from rpsarena.config.tournament_file import BOT_SOURCE_KEYS
from rpsarena.core import limits
from rpsarena.core.errors import BotLoadError, BotNotFoundError, InputError
from rpsarena.core.file_names import unescape_file_names
from rpsarena.core.model import (
    Model,
    Name,
    OneOrMore,
    Text,
    VariableNames,
    merge_params,
    normalize_key,
    to_builtin,
)
from rpsarena.core.paths import expand_glob, expand_home, replace_directory, sort_paths
from rpsarena.loading.commands import build_command_spec
from rpsarena.loading.directories import OTHER_LANGUAGE_HINT, ScanResult, scan_files
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.formats.detection import FormatName
from rpsarena.loading.formats.registry import SELECTABLE_FORMAT_NAMES
from rpsarena.loading.formats.selection import format_entry_point_hint
from rpsarena.loading.packaging.archives import extract_archive, get_archive_suffix
from rpsarena.loading.packaging.interpreter import Interpreter
from rpsarena.loading.packaging.ownership import is_run_output
from rpsarena.loading.packaging.packager import Packager
from rpsarena.loading.packaging.programs import find_executable, iter_installation_paths
from rpsarena.loading.packaging.snapshot import RootedFile, is_within, require_within
from rpsarena.loading.params import expand_sweep, format_variant_name
from rpsarena.loading.python2.script import Dialect
from rpsarena.loading.python_files import build_python_spec
from rpsarena.loading.specs import BotSpec, CompiledBotSpec, SubprocessBotSpec
from rpsarena.system.shell import split_command

SUBPROCESS_KEYS = ("time_limit", "files", "network", "env")
ALLOWED_KEYS_BY_SOURCE = {
    "strategy": {"params", "sweep"},
    "file": {"params", "sweep", "entry", "format", "dialect", "python", *SUBPROCESS_KEYS},
    "command": {"build", *SUBPROCESS_KEYS},
}
CommandLine = Annotated[
    list[Text], BeforeValidator(lambda line: split_command(line) if isinstance(line, str) else line)
]


class Definition(Model):
    name: Name | None = None
    description: Text = ""
    strategy: str | type[Bot] | None = None
    file: Path | None = Field(None, strict=False)
    command: CommandLine | None = Field(None, min_length=1)
    build: CommandLine | None = Field(None, min_length=1)
    entry: Text | None = None
    params: dict[str, Any] = Field(default_factory=dict)
    sweep: dict[str, Annotated[list[Any], BeforeValidator(to_builtin), Field(min_length=1)]] = (
        Field(default_factory=dict)
    )
    format: Literal[SELECTABLE_FORMAT_NAMES] | None = None  # type: ignore[valid-type]
    dialect: Dialect | None = None
    python: str | None = None
    time_limit: float | None = Field(None, gt=0, le=limits.MAX_TIME_LIMIT_SECONDS)
    files: OneOrMore = Field(default_factory=list)
    network: bool = False
    env: VariableNames = Field(default_factory=list)

    @model_validator(mode="after")
    def _validate_keys(self) -> Self:
        source_keys = self.model_fields_set.intersection(BOT_SOURCE_KEYS)
        if len(source_keys) != 1:
            raise ValueError("a bot needs exactly one of the keys strategy, file and command")
        (source_key,) = source_keys
        allowed_keys = ALLOWED_KEYS_BY_SOURCE[source_key] | {source_key, "name", "description"}
        if isinstance(self.strategy, type):
            allowed_keys |= {"time_limit", "network", "env"}
        if invalid_keys := sorted(self.model_fields_set - allowed_keys):
            raise ValueError(f"{invalid_keys[0]} cannot be combined with {source_key}")
        return self


def load_definition(
    data: object,
    location: ConfigLocation,
    packager: Packager,
    default_name: str | None = None,
    name_prefix: str = "",
) -> list[Entrant]:
    """Validate `data` as a `Definition`, and return one entrant per combination of its sweep."""
    definition = location.validate(Definition, data)
    base_spec = None
    if isinstance(definition.strategy, str):
        source_name = normalize_builtin_name(definition.strategy)
    else:
        source_name, base_spec = _build_subprocess_spec(definition, location, packager)
        access = base_spec.service_access.add_access(definition.network, definition.env)
        base_spec = replace(base_spec, service_access=access)
    base_name = definition.name or name_prefix + (default_name or source_name)
    entrants = []
    for swept_params in expand_sweep(definition.sweep, location.get_child("sweep")):
        params = merge_params(definition.params, swept_params)
        params_location = location.get_child("sweep" if swept_params else "params")
        spec: BotSpec
        if base_spec:
            spec = base_spec.with_params(base_spec.convert_params(params), params_location)
            spec = spec.with_time_limit(definition.time_limit)
        else:
            strategy, defaults = resolve_strategy(
                source_name, load_builtin_definitions(), location.get_child("strategy")
            )
            model = validate_params(strategy, defaults, params, params_location)
            spec = CompiledBotSpec(strategy, model)
        swept_params = spec.convert_params(swept_params)
        name = format_variant_name(base_name, swept_params)
        entrants.append(Entrant(name, spec, definition.description, swept_params=swept_params))
    return entrants


def _build_subprocess_spec(
    definition: Definition, location: ConfigLocation, packager: Packager
) -> tuple[str, SubprocessBotSpec]:
    """Return the bot's default name and its spec, without parameters."""
    if isinstance(definition.strategy, type):
        from rpsarena.loading.classes import build_class_spec

        return definition.strategy.__name__, build_class_spec(definition.strategy, packager)
    listed_files = list[RootedFile]()
    with location.get_child("files").prefix_errors():
        for pattern in definition.files:
            listed_files += _expand_pattern(str(pattern), location.base_directory, packager)
    packager = replace(packager, listed_files=tuple(listed_files))
    if command := definition.command:
        build = definition.build or []
        with location.get_child("command").prefix_errors():
            directory = location.base_directory
            spec = build_command_spec(command, build, directory, packager, location.path)
        return Path(next(iter(spec.files), command[0])).stem, spec
    if definition.python:
        with location.get_child("python").prefix_errors():
            python = resolve_interpreter(definition.python, location, packager)
        packager = replace(packager, get_python=lambda: python)
    path = packager.get_checkout_path(location.resolve_path(str(definition.file)))
    with location.get_child("file").prefix_errors():
        require_within(path, packager.allowed_root)
        return _build_file_spec(
            path, packager, definition.entry, definition.format, definition.dialect
        )


def _build_file_spec(
    path: Path,
    packager: Packager,
    entry_point: str | None,
    format_name: FormatName | None = None,
    dialect: Dialect | None = None,
) -> tuple[str, SubprocessBotSpec]:
    """Return the default name and spec of the bot in a Python file, a notebook or an archive."""
    if suffix := get_archive_suffix(path):
        stem = path.name[: -len(suffix)]
        spec = _build_archive_spec(path, packager, entry_point, format_name, dialect)
    else:
        stem = path.stem.removesuffix(".py") or path.stem
        spec = build_python_spec(path, packager, entry_point, format_name, dialect)
    return f"{stem}:{entry_point}" if entry_point else stem, spec


def load_bot_file(
    path: Path, packager: Packager, entry_point: str | None = None, name_prefix: str = ""
) -> list[Entrant]:
    """Load a definition, Python file or archive. `name_prefix` applies to default names only."""
    require_within(path, packager.allowed_root)
    if path.suffix.lower() not in YAML_SUFFIXES:
        if path.suffix.lower() not in ("", ".py", ".txt") and not get_archive_suffix(path):
            raise InputError(f"{path}: not a Python file. {OTHER_LANGUAGE_HINT}")
        name, spec = _build_file_spec(path, packager, entry_point)
        return [Entrant(name_prefix + name, spec)]
    data, location = load_yaml(path)
    if "bots" in map(normalize_key, data):
        raise InputError(f"{path}: expected a bot definition, got a tournament file.")
    if entry_point:
        data = merge_params(data, {"entry": entry_point})
        return load_definition(data, location, packager, f"{path.stem}:{entry_point}")
    return load_definition(data, location, packager, path.stem, name_prefix)


def _build_archive_spec(
    path: Path,
    packager: Packager,
    entry_point: str | None,
    format_name: FormatName | None,
    dialect: Dialect | None,
) -> SubprocessBotSpec:
    """Load the archive's one bot. `entry_point` names a member file, a class or a function."""
    suffix = get_archive_suffix(path)
    with tempfile.TemporaryDirectory() as working_directory:
        directory = Path(os.path.realpath(working_directory))
        files = extract_archive(path, directory)
        packager = replace(packager, allowed_root=directory, extracted_files=tuple(files))
        packager = replace(packager, notebook_directory=path.parent if suffix == ".ipynb" else None)
        names = {
            file: unescape_file_names(file.relative_to(directory).as_posix())
            for file in files
            if not get_archive_suffix(file)
        }
        entry_files = [
            file for file, name in names.items() if entry_point in (name, name.removesuffix(".py"))
        ]
        if entry_files:
            entry_point = None
        elif suffix.startswith(".t"):
            entry_files = [file for file in names if names[file] == "main.py"]  # Kaggle's rule

        def load_member(file: Path) -> list[Entrant]:
            if file.suffix.lower() in YAML_SUFFIXES:
                return load_bot_file(file, packager)
            spec = build_python_spec(file, packager, entry_point, format_name, dialect)
            return [Entrant("", spec)]

        try:
            if entry_files:
                scan = ScanResult({entry_files[0]: load_member(entry_files[0])})
            else:
                scan = scan_files([*names], load_member, packager.adapter)
            bot_files = [names[file] for file, bots in scan.bots.items() for _ in bots]
            if len(bot_files) > 1:
                hint = format_entry_point_hint(path, bot_files)
                raise BotLoadError(f"{path}: the file contains several bots.{hint}")
            if scan.errors and not bot_files:
                raise BotLoadError(next(iter(scan.errors.values())))
        except InputError as error:
            message = replace_directory(str(error), directory, f"{path}/")
            raise BotLoadError(unescape_file_names(message)) from None
    if not (scan.entrants and scan.entrants[0].spec.is_subprocess):
        raise BotNotFoundError(f"{path}: the file contains no bot.")
    return replace(scan.entrants[0].subprocess_spec, source=path.as_posix())


def _expand_pattern(pattern: str, directory: Path, packager: Packager) -> Iterator[RootedFile]:
    """Yield the matching files. A match outside `directory` has its own parent as its root."""
    expanded_path = expand_home(pattern)
    checkout_path = packager.get_checkout_path(expanded_path)
    glob = pattern if checkout_path == expanded_path else str(checkout_path)
    names = expand_glob(glob, directory)
    if not names:
        raise InputError(f"no path matches '{pattern}'.")
    for path in (Path(os.path.normpath(directory / name)) for name in names):
        require_within(path, packager.allowed_root)
        root = directory if is_within(path, directory) else path.parent
        files = filter(Path.is_file, [path, *sort_paths(path.rglob("*"))])
        yield from ((file, root) for file in files if not is_run_output(file))


def resolve_interpreter(name: str, location: ConfigLocation, packager: Packager) -> Interpreter:
    executable = shutil.which(os.path.abspath(location.resolve_path(name))) or find_executable(name)
    if not executable:
        raise InputError(f"'{name}' was not found, or is not executable.")
    packager.validate_program(Path(executable), iter_installation_paths(Path(executable)))
    return Interpreter.from_executable(executable)
