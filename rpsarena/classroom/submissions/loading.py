"""Loads each submission's bot, which gets the files of that submission only."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rpsarena.classroom.submissions.candidates import Candidate, read_candidates
from rpsarena.classroom.submissions.download import Submission, open_download, parse_path
from rpsarena.classroom.submissions.selection import BotSelector
from rpsarena.config.document import ConfigLocation
from rpsarena.core.errors import BotLoadError, InputError, format_list, normalize_name
from rpsarena.core.files import PathLike
from rpsarena.core.paths import expand_home
from rpsarena.loading.entrant import Entrant, Origin
from rpsarena.loading.packaging.packager import Packager
from rpsarena.loading.resolver import BotResolver
from rpsarena.system.sandbox import SandboxMode

MAX_LISTED_ERRORS = 3


class LoadResult(NamedTuple):
    """Has either a `bot` or an `error`. Paths are relative to the submission."""

    bot: Entrant | None = None
    error: str = ""
    bot_file: str = ""
    other_bots: tuple[str, ...] = ()


def load_submissions(
    submissions: list[Submission],
    resolver: BotResolver,
    download_path: Path,
    is_named: bool = False,
) -> dict[str, LoadResult]:
    """Return the result for each submission's key. If `is_named`, a load failure is an error."""
    entries = {submission.key: submission.entry for submission in submissions}
    results = _select_bots(submissions, resolver.packager)
    for key, result in results.items():
        if result.bot:
            origin = Origin(
                download_path.as_posix(),
                ".",
                True,
                submission=f"{key}/{result.bot_file}",
                entry=entries[key],
            )
            bot = resolver.apply_options(
                replace(result.bot, origin=origin, is_optional=not is_named)
            )
            results[key] = result._replace(bot=bot)
    return results


def load_named_submissions(
    paths: list[PathLike], entry: str, resolver: BotResolver, is_unprivileged: bool
) -> tuple[list[Entrant], dict[str, str]]:
    """Read each path as a submission. Return the bots, and the others' errors by name."""
    submissions = []
    for path in map(expand_home, paths):
        if not path.exists():
            raise InputError(f"{path}: no such file or directory.")
        submission = parse_path(path.resolve())
        submissions.append(replace(submission, key=normalize_name(path.as_posix()), entry=entry))
    results = load_submissions(submissions, resolver, Path(), is_named=True)
    bots = [replace(result.bot, name=key) for key, result in results.items() if result.bot]
    if is_unprivileged:
        bots = [replace(bot, spec=bot.spec.with_sandbox(SandboxMode.UNPRIVILEGED)) for bot in bots]
    return bots, {key: result.error for key, result in results.items() if not result.bot}


def _select_bots(submissions: list[Submission], packager: Packager) -> dict[str, LoadResult]:
    candidates = dict[str, list[Candidate]]()
    results = dict[str, LoadResult]()
    for submission in submissions:
        try:
            candidates[submission.key] = read_candidates(submission, packager)
        except BotLoadError as error:
            results[submission.key] = LoadResult(error=str(error))
    selector = BotSelector(candidates)
    for key, files in candidates.items():
        results[key] = _create_result(selector.select_candidates(key), files)
    return results


def reload_submission(origin: Origin, base_directory: Path, resolver: BotResolver) -> list[Entrant]:
    """Return the bot of a stored contest, whose working directory was `base_directory`."""
    location = ConfigLocation(start_directory=base_directory / origin.folder)
    key = origin.submission.partition("/")[0]
    with open_download(location.resolve_path(str(origin.bot)), [key]) as submissions:
        for submission in submissions:
            submission.entry = origin.entry
        bots = _reload_bots(submissions, origin.submission, resolver.packager)
    return [resolver.apply_options(replace(bot, origin=origin)) for bot in bots]


def _reload_bots(submissions: list[Submission], location: str, packager: Packager) -> list[Entrant]:
    """Return the bot at `location`, "KEY/BOT_FILE". Without that file, select the bot again."""
    key, _, bot_file = location.partition("/")
    for submission in (submission for submission in submissions if submission.key == key):
        with suppress(BotLoadError):
            for file in read_candidates(submission, packager):
                if file.bot and file.bot.spec.source == bot_file:
                    return [file.bot]
        result = _select_bots(submissions, packager)[key]
        if not result.bot:
            raise BotLoadError(f"{submission.name}: {result.error}")
        return [result.bot]
    return []


def _create_result(selected: list[Candidate], files: list[Candidate]) -> LoadResult:
    if len(set(map(_get_code_key, selected))) > 1:
        paths = format_list([file.name for file in selected])
        errors = [file.error for file in selected if file.error][:MAX_LISTED_ERRORS]
        message = f"ambiguous submission with several bots: {paths}. Submit one, or use --entry."
        return LoadResult(error=" ".join([message, *errors]))
    # The selected files are copies of one bot.
    file = min(selected, key=lambda file: (len(file.name), file.path.parts))
    other_bots = tuple(
        other.name
        for other in files
        if not (other in selected or other.is_auxiliary or other.path in file.dependencies)
    )
    return LoadResult(file.bot, file.error, file.name, other_bots)


def _get_code_key(file: Candidate) -> object:
    """Return a key that is equal for copies of a bot, including a notebook and its export."""
    if not file.bot:
        return file.digest
    spec = file.bot.subprocess_spec
    used_files = (spec.files[name] for name in spec.original_paths if name != spec.entry_file)
    settings = spec.get_metadata(), spec.entry_point, spec.command, spec.build, spec.python
    return spec.source_code.strip(), repr(settings), *used_files
