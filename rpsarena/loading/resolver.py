"""Resolves names, paths, globs, definitions and classes to entrants."""

import glob
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain, dropwhile
from pathlib import Path
from typing import Any

from rpsarena.bot import Bot
from rpsarena.config.builtin import get_builtin_bots, normalize_builtin_name
from rpsarena.config.document import ConfigLocation
from rpsarena.config.options import Options
from rpsarena.core import limits
from rpsarena.core.errors import (
    BotLoadError,
    InputError,
    format_list,
    normalize_name,
    suggest_correction,
)
from rpsarena.core.paths import expand_glob, has_separator, normalize_glob, sort_paths
from rpsarena.loading.definitions import load_bot_file, load_definition, resolve_interpreter
from rpsarena.loading.directories import scan_files
from rpsarena.loading.entrant import Entrant, Origin
from rpsarena.loading.formats.detection import is_python_file
from rpsarena.loading.openspiel import OPENSPIEL_PREFIX, build_openspiel_specs
from rpsarena.loading.packaging.access import DataAccess, find_granted_files
from rpsarena.loading.packaging.archives import get_archive_suffix
from rpsarena.loading.packaging.interpreter import Interpreter
from rpsarena.loading.packaging.packager import Packager
from rpsarena.loading.params import NAME_WITH_PARAMS, create_variants
from rpsarena.loading.permissions import apply_sandbox
from rpsarena.loading.serialization import deserialize_bot, serialize_bot
from rpsarena.loading.versions import load_versions, parse_versioned_path
from rpsarena.system.shell import quote_argument

log = logging.getLogger(__name__)

SLOW_SCAN_FILE_COUNT = 200
MAX_LOGGED_SKIP_REASONS = 6

BotLike = str | os.PathLike[str] | Mapping[str, Any] | type[Bot]
Bots = BotLike | Iterable[BotLike]


def normalize_bot_list(bots: Bots) -> list[Any]:
    return [bots] if isinstance(bots, str | Mapping) or not isinstance(bots, Iterable) else [*bots]


class BotResolver:
    """Resolves bots, and records why any file of a directory or glob is not an entrant."""

    def __init__(self, options: Options | None = None) -> None:
        self._options = options or Options()
        self.load_errors: dict[Path, str] = {}
        self.skipped_files: dict[Path, str] = {}

    def resolve_bot(self, bot: BotLike) -> Entrant:
        entrants = self.resolve_bots([bot])
        if self.load_errors:
            raise InputError(next(iter(self.load_errors.values())))
        if len(entrants) != 1:
            raise InputError(f"{bot}: expected one bot, got {len(entrants)}.")
        return replace(entrants[0], name=normalize_name(entrants[0].name), is_optional=False)

    def resolve_bots(
        self,
        bots: Bots,
        location: ConfigLocation | None = None,
        on_load_error: Callable[[object, BotLoadError], None] | None = None,
    ) -> list[Entrant]:
        """Resolve `bots`. If one cannot load, call `on_load_error` and skip it, or else raise."""
        location = location or ConfigLocation()
        bots = normalize_bot_list(bots)
        groups: dict[int, list[Entrant]] = {}
        entrant_count = 0
        for index, bot in enumerate(bots):
            try:
                groups[index] = self._load_with_origin(bot, location.get_child(index))
            except BotLoadError as error:
                if not on_load_error:
                    raise
                on_load_error(bot, error)
            entrant_count += len(groups.get(index, ()))
            if entrant_count > limits.MAX_BOTS:
                raise location.create_error(
                    f"the list exceeds the limit of {limits.MAX_BOTS:,} bots."
                )
        # A shell expands `class/*.py` itself, so individually named files can share a directory.
        directories = _find_shared_directories(chain(*groups.values()))
        directories -= self.packager.access.shared_directories
        self._add_shared_directories(directories)
        for index, group in groups.items():
            if directories and any(_has_dependencies_in(bot, directories) for bot in group):
                groups[index] = self._load_with_origin(bots[index], location.get_child(index))
        shared_directories = self.packager.access.shared_directories
        return [
            self.apply_options(_record_shared_directory(bot, shared_directories))
            for bot in chain(*groups.values())
        ]

    def _load_with_origin(self, bot: object, location: ConfigLocation) -> list[Entrant]:
        data = serialize_bot(bot)
        origin = Origin(data, location.base_directory.as_posix(), was_found=False) if data else None
        entrants = self._load_entrants(bot, location)
        return [replace(entrant, origin=entrant.origin or origin) for entrant in entrants]

    def _add_shared_directories(self, directories: Iterable[Path]) -> None:
        access = self.packager.access
        shared_directories = access.shared_directories.union(map(Path.resolve, directories))
        if not self._options.trust:
            access = replace(access, shared_directories=shared_directories)
            self.packager = replace(self.packager, access=access)

    @cached_property
    def packager(self) -> Packager:
        options = self._options
        access = DataAccess(granted_files=find_granted_files(options.allow_read or ()))
        packager = Packager(
            cache(Interpreter.from_executable), adapter=options.adapter, access=access
        )
        if options.python:
            with ConfigLocation().get_child("python").prefix_errors():
                python = resolve_interpreter(options.python, ConfigLocation(), packager)
            return replace(packager, get_python=lambda: python)
        return packager

    def resolve_origin(self, origin: Origin, base_directory: Path) -> list[Entrant]:
        """Resolve a stored bot again. `base_directory` is its run's working directory."""
        location = ConfigLocation(start_directory=base_directory / origin.folder)
        if origin.shared_directory:
            self._add_shared_directories([base_directory / origin.shared_directory])
        if origin.was_found:
            path = location.resolve_path(str(origin.bot))
            entrants = load_bot_file(path, replace(self.packager, allowed_root=path.parent))
        else:
            entrants = self._load_entrants(deserialize_bot(origin.bot), location)
        return [self.apply_options(replace(bot, origin=origin)) for bot in entrants]

    def apply_options(self, bot: Entrant) -> Entrant:
        spec = apply_sandbox(bot, self._options)
        return replace(bot, spec=spec).with_time_limit(self._options.time_limit)

    def _load_entrants(self, bot: object, location: ConfigLocation) -> list[Entrant]:
        if isinstance(bot, Mapping):
            return load_definition(dict(bot), location, self.packager)
        if isinstance(bot, type) and issubclass(bot, Bot):
            return load_definition({"strategy": bot}, location, self.packager)
        if not isinstance(bot, str | int | os.PathLike):
            raise location.create_error(
                f"expected a bot's name, a path, a definition or a Bot class, got {bot!r}."
            )
        text = str(bot)
        path = location.resolve_path(text)
        if not isinstance(bot, os.PathLike) and (
            builtin_file := get_builtin_bots().get(normalize_builtin_name(text))
        ):
            return load_bot_file(builtin_file, self.packager)
        if (match := NAME_WITH_PARAMS.fullmatch(text)) and not os.path.exists(path):
            return [
                _append_to_origin(variant, match[2])
                for entrant in self._load_entrants(match[1], location)
                for variant in create_variants(entrant, match[2], location.get_child(text))
            ]
        with location.prefix_errors():
            if text.lower().startswith(OPENSPIEL_PREFIX):
                specs = build_openspiel_specs(text.partition(":")[2].strip().lower())
                return [Entrant(name, spec) for name, spec in specs.items()]
            if text and os.path.isfile(path):
                return load_bot_file(path, self.packager)
            if text and os.path.isdir(path):
                return self._scan_paths(path, dict.fromkeys(sort_paths(path.glob("*")), ""))
            directory = location.base_directory
            if names := expand_glob(text, directory, recursive=True):
                name_prefixes = {directory / name: _get_name_prefix(name, text) for name in names}
                return self._scan_paths(path, name_prefixes)
            file, _, entry_point = text.rpartition(":")
            if entry_point and file and os.path.isfile(location.resolve_path(file)):
                return load_bot_file(location.resolve_path(file), self.packager, entry_point)
            if versioned_path := parse_versioned_path(text, location):
                return load_versions(
                    versioned_path, location, self.packager, self.load_errors.__setitem__
                )
            raise _create_not_found_error(text, path)

    def _scan_paths(self, source: Path, name_prefixes: dict[Path, str]) -> list[Entrant]:
        """Load the bots of a directory or glob. `name_prefixes` has a key for each of its paths."""
        paths = [
            path
            for path in name_prefixes
            if path.name == ".py" or not path.name.startswith((".", "__py", "__MACOSX"))
        ]
        files = sorted(filter(Path.is_file, paths), key=lambda path: bool(get_archive_suffix(path)))
        if (file_count := sum(map(is_python_file, files))) > limits.MAX_BOTS:
            raise InputError(
                f"{source}: {file_count:,} Python files exceed the limit of "
                f"{limits.MAX_BOTS:,} bots."
            )
        if len(files) > SLOW_SCAN_FILE_COUNT:
            log.info("Reading the %d files of %s (slow the first time).", len(files), source)

        self._add_shared_directories({path.parent for path in files if not name_prefixes[path]})

        def load_file(path: Path) -> list[Entrant]:
            packager = replace(self.packager, allowed_root=path.parent)
            bots = load_bot_file(path, packager, name_prefix=name_prefixes[path])
            origin = Origin(path.as_posix(), ".", was_found=True)
            return [replace(bot, is_optional=True, origin=origin) for bot in bots]

        scan = scan_files(files, load_file, self._options.adapter)
        used_files = (file for bot in scan.entrants for file in bot.spec.original_paths.values())
        used_directories = {directory for file in used_files for directory in file.parents}
        for path in paths:
            if path not in used_directories and any(path.glob("*.py")):
                pattern = quote_argument(f"{path.parent.as_posix()}/*/*.py")
                hint = f"To include its bots, add {pattern}"
                scan.skip_reasons[path] = f"it is a directory. {hint}"
        _log_skipped_files(source, scan.skip_reasons)
        if not scan.entrants:
            if errors := list(scan.errors.values()):
                raise BotLoadError(" ".join(errors[:10]))
            raise InputError(f"{source}: no bots found.")
        self.load_errors |= scan.errors
        self.skipped_files |= scan.skip_reasons
        return scan.entrants


def _create_not_found_error(text: str, path: Path) -> InputError:
    if "," in text:
        hint = "To name several, give each its own argument or flag."
        return InputError(f"'{text}' is neither a bot nor a file. {hint}")
    if path.suffix or has_separator(text):
        hint = suggest_correction(path.name, (file.name for file in path.parent.glob("*")), 0.8)
        return InputError(f"{path}: no such file or directory.{hint}")
    hint = suggest_correction(text, get_builtin_bots())
    if os.path.isfile(f"{path}.py"):
        hint = f" Did you mean '{text}.py'?"
    return InputError(f"unknown bot '{text}'.{hint or ' `rpsarena bots` lists the built-in bots.'}")


def _append_to_origin(bot: Entrant, assignments: str) -> Entrant:
    """Append `assignments` to a version's origin, which has a commit hash instead of REV."""
    if bot.version and bot.origin:
        return replace(bot, origin=bot.origin._replace(bot=f"{bot.origin.bot}{assignments}"))
    return bot


def _find_shared_directories(entrants: Iterable[Entrant]) -> set[Path]:
    files = {file.parent.resolve() / file.name for bot in entrants if (file := bot.spec.own_file)}
    file_counts = Counter(file.parent for file in files)
    return {directory for directory, count in file_counts.items() if count > 1}


def _has_dependencies_in(bot: Entrant, directories: set[Path]) -> bool:
    """Return whether `bot` is in one of `directories`, and has more than one file."""
    file = bot.spec.own_file
    has_dependencies = bot.spec.is_subprocess and len(bot.subprocess_spec.files) > 1
    return bool(has_dependencies and file and file.parent.resolve() in directories)


def _record_shared_directory(bot: Entrant, shared_directories: frozenset[Path]) -> Entrant:
    """Set `origin.shared_directory`, so that `match --from` gives the bot the same files."""
    file = bot.spec.own_file
    if bot.origin and file and file.parent.resolve() in shared_directories:
        return replace(bot, origin=bot.origin._replace(shared_directory=file.parent.as_posix()))
    return bot


def _get_name_prefix(path: str, pattern: str) -> str:
    """Return the directories of `path` from the first wildcard in `pattern` onwards."""
    parts = Path(pattern.replace("\\", "/")).parent.parts
    wildcard_parts = list(dropwhile(lambda part: not glob.has_magic(part), parts))
    start_index = len(Path(normalize_glob(pattern)).parent.parts) - len(wildcard_parts)  # after ~
    return "".join(f"{part}/" for part in Path(path).parent.parts[start_index:])


def _log_skipped_files(source: Path, reasons: dict[Path, str]) -> None:
    for reason in sorted(set(reasons.values()))[:MAX_LOGGED_SKIP_REASONS]:
        names = [path.name for path in reasons if reasons[path] == reason]
        log.info("Skipped %d in %s (%s): %s", len(names), source, format_list(names, 4), reason)
