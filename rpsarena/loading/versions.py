"""Bots as they were committed: `PATH@REV`, and the ladder `PATH@A..B`."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rpsarena.config.document import ConfigLocation
from rpsarena.core import limits
from rpsarena.core.errors import BotLoadError, InputError
from rpsarena.core.paths import replace_directory
from rpsarena.loading.definitions import load_bot_file
from rpsarena.loading.entrant import Entrant, Origin, Version
from rpsarena.loading.packaging.checkout import Checkout
from rpsarena.loading.packaging.packager import Packager

SHORT_HASH_LENGTH = 7  # git's default grows with the repository, which would rename stored bots
REVISION = re.compile(r"((?:\{[^}]*\}|[^:])+)(?::(.+))?")
BOT_SUFFIXES = (".py", ".yaml", ".yml", ".ipynb")


class VersionedPath(NamedTuple):
    file: str
    revision: str
    entry_point: str | None

    def format_with_revision(self, revision: str) -> str:
        return f"{self.file}@{revision}" + (f":{self.entry_point}" if self.entry_point else "")


def parse_versioned_path(text: str, location: ConfigLocation) -> VersionedPath | None:
    """Split `PATH@REV[:ENTRY]`. PATH and REV may contain `@`, and PATH may no longer exist."""
    for separator in re.finditer("@", text):
        file = text[: separator.start()]
        is_file = file.lower().endswith(BOT_SUFFIXES) or location.resolve_path(file).is_file()
        if is_file and (match := REVISION.fullmatch(text, separator.end())):
            return VersionedPath(file, match[1], match[2])
    return None


def load_versions(
    path: VersionedPath,
    location: ConfigLocation,
    packager: Packager,
    on_load_error: Callable[[Path, str], None],
) -> list[Entrant]:
    """Load each distinct version. An error after the first commit goes to `on_load_error`."""
    from rpsarena.loading.git import Repository

    first_revision, *range_end = re.split(r"\.{2,3}", path.revision, maxsplit=1)
    is_range = bool(range_end)
    last_revision = range_end[0] if is_range else first_revision
    file = location.resolve_path(path.file)
    with ConfigLocation().get_child(path.format_with_revision(path.revision)).prefix_errors():
        repository = Repository(file)
        commits = repository.list_commits(first_revision or "HEAD", last_revision or "HEAD")
        if len(commits) > limits.MAX_BOTS:
            raise InputError(f"{len(commits):,} commits exceed the limit of {limits.MAX_BOTS:,}.")
    entrants: list[Entrant] = []
    previous_state: object = None
    for commit, directory in repository.check_out(commits):
        label = commit.hash[:SHORT_HASH_LENGTH] if is_range else first_revision
        source = f"{file.as_posix()}@{label}"
        try:
            if not (directory / repository.relative_path).is_file():
                raise BotLoadError("the file is not in that commit.")
            bots = load_bot_file(
                directory / repository.relative_path,
                replace(packager, checkout=Checkout(repository.root, directory)),
                path.entry_point,
            )
        except InputError as error:
            cause = replace_directory(str(error), directory, "")
            if not is_range or commit == commits[0]:
                raise BotLoadError(f"{source}: {cause}") from None
            if cause != previous_state:
                on_load_error(Path(source), f"{source}: {cause}")
            previous_state = cause
            continue
        if bots == previous_state:
            continue
        previous_state = bots
        origin = Origin(
            path.format_with_revision(commit.hash), location.base_directory.as_posix(), False
        )
        entrants += (
            replace(
                bot,
                name=f"{bot.name}@{label}",
                spec=replace(bot.subprocess_spec, source=source)
                if bot.spec.is_subprocess
                else bot.spec,
                is_optional=is_range,
                origin=origin,
                version=Version(file.as_posix(), *commit),
            )
            for bot in bots
        )
    return entrants
