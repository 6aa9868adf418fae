"""Reads the files of one submission that may be its bot."""

import hashlib
import os
import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from rpsarena.classroom.submissions.download import Submission
from rpsarena.classroom.submissions.staging import COPY_SUFFIX, StagedFiles, stage_submission
from rpsarena.core.errors import BotLoadError, InputError, format_list, normalize_name
from rpsarena.core.file_names import unescape_file_names
from rpsarena.core.paths import replace_directory, sort_paths
from rpsarena.core.strategy_guard import VIOLATION
from rpsarena.loading.builtin_usage import find_builtin_usage
from rpsarena.loading.definitions import load_bot_file
from rpsarena.loading.directories import ScanResult, scan_files
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.formats.detection import is_python_file
from rpsarena.loading.packaging.archives import get_archive_suffix
from rpsarena.loading.packaging.packager import Packager
from rpsarena.loading.packaging.references import find_references

IGNORED_FILE = re.compile(r"(test_.*|.*_test|setup|conftest)\.py|(README|LICENSE)(\.\w+)?")
MAX_UNREFERENCED_FILE_BYTES = 1_000_000
# A submission's path cannot be followed by a name, as a bot's can.
ENTRY_POINT_HINT = re.compile(r" Specify one of (.+), as in .*:([^:]+)$")
ENTRY_ADVICE = r" They are \1. Keep one, or name it as in --entry :\2"


@dataclass(eq=False)
class Candidate:
    """A file that may be the intended bot. It has either a `bot` or an `error`."""

    path: Path  # relative to the submission
    stem: str  # "rps" for RPS.py, rps-1.py, src/RPS.ipynb and a definition that runs RPS.py
    bot: Entrant | None = None
    error: str = ""
    dependencies: frozenset[Path] = frozenset()  # the files that it imports or opens
    executed_files: frozenset[Path] = frozenset()  # those that it runs, if it is a definition
    is_certain: bool = False  # whether its format identifies it as a bot
    is_auxiliary: bool = False  # a helper module or not a bot, so selected only by its name
    digest: bytes = b""  # of its bytes and its helper files'

    @property
    def name(self) -> str:
        """`path` as it appears in messages and result files."""
        return normalize_name(self.path.as_posix())


def read_candidates(submission: Submission, packager: Packager) -> list[Candidate]:
    """Raise BotLoadError if no file is a bot, even a broken one. Errors use relative paths."""
    with tempfile.TemporaryDirectory() as working_directory:
        directory = Path(os.path.realpath(working_directory), "submission")

        def strip_directory(text: str) -> str:
            text = replace_directory(text, directory, "")
            return unescape_file_names(text.replace(str(directory), "of the submission"))

        try:
            candidates = _read_files(
                stage_submission(submission, directory), packager, submission.entry
            )
        except (InputError, OSError) as error:
            raise BotLoadError(strip_directory(str(error))) from None
    for candidate in candidates:
        candidate.error = ENTRY_POINT_HINT.sub(ENTRY_ADVICE, strip_directory(candidate.error))
    if any(not candidate.is_auxiliary for candidate in candidates):
        return [file for file in candidates if not file.is_auxiliary or is_python_file(file.path)]
    for upload in submission.uploads:
        if upload.entry_type:
            raise BotLoadError(f"the submission is a {upload.entry_type} entry, with no bot file.")
    errors = format_list([candidate.error.rstrip(".") for candidate in candidates], 4)
    raise BotLoadError(f"no bot found in the submission: {errors or 'it has no source files'}.")


def _read_files(staged: StagedFiles, packager: Packager, entry: str) -> list[Candidate]:
    small_files = (
        file
        for file in (*staged.files, *staged.aliases)
        if file.stat().st_size <= MAX_UNREFERENCED_FILE_BYTES
    )
    packager = replace(packager, allowed_root=staged.directory, extracted_files=tuple(small_files))
    interned_contents = dict[bytes, bytes]()
    entry_file, _, entry_point = entry.partition(":")
    files = _select_entry_files(staged, entry_file, entry_point)
    candidates = [
        _read_file(file, staged, packager, interned_contents, entry_point if entry else None)
        for file in files
    ]
    executed_files = {path for file in candidates for path in file.executed_files}
    helper_files = {path for file in candidates if file.is_certain for path in file.dependencies}
    candidates = [file for file in candidates if file.path not in executed_files]
    for file in candidates:
        file.is_auxiliary |= file.path in helper_files and not file.is_certain
    # With its helpers included, the course's wrapper around a student's module is the student's.
    bot_paths = {file.path for file in candidates if not file.is_auxiliary}
    for file in candidates:
        paths = file.path, *sort_paths(file.dependencies - bot_paths)
        content = b"\0".join((staged.directory / path).read_bytes() for path in paths)
        file.digest = hashlib.sha256(content).digest()
    return candidates


def _select_entry_files(staged: StagedFiles, entry_file: str, entry_point: str) -> list[Path]:
    """Return the files that `--entry` allows. An exact path wins over one with another case."""
    files = [file for file in staged.files if not IGNORED_FILE.fullmatch(file.name)]
    if entry_file:
        pattern = PurePosixPath(entry_file.replace("\\", "/"))
        paths = {file: staged.get_relative_path(file) for file in staged.files}
        matches = [file for file, path in paths.items() if path.as_posix() == str(pattern)] or [
            file
            for file, path in paths.items()
            for name in {path.as_posix(), COPY_SUFFIX.sub("", path.as_posix())}
            if f"/{name}".casefold().endswith(f"/{pattern}".casefold())
        ]
        if not matches:
            names = (
                format_list([normalize_name(paths[file].as_posix()) for file in files]) or "none"
            )
            raise BotLoadError(f"the submission has no file {entry_file}. Its files are: {names}.")
        return matches
    if entry_point:
        name = re.escape(entry_point).encode()
        definition = re.compile(rb"\b(class|def) +%b\b|^%b *=" % (name, name), re.MULTILINE)
        files = [
            file
            for file in files
            if (is_python_file(file) or file.suffix == ".ipynb")
            and definition.search(file.read_bytes())
        ]
        if not files:
            raise BotLoadError(f"no file of the submission defines {entry_point}.")
    return files


def _read_file(
    file: Path,
    staged: StagedFiles,
    packager: Packager,
    interned_contents: dict[bytes, bytes],
    entry_point: str | None,
) -> Candidate:
    """Read `file`, interning contents, because each candidate includes all of the small files.

    `entry_point` is None without `--entry`. With it, `file` is loaded without bot detection.
    """
    path = staged.get_relative_path(file)
    candidate = Candidate(path, _normalize_stem(file.name))
    if entry_point is None:
        # One file at a time, because `BotSelector` decides between a module and its importer.
        result = scan_files([file], lambda file: load_bot_file(file, packager), packager.adapter)
    else:
        try:
            result = ScanResult({file: load_bot_file(file, packager, entry_point or None)})
        except InputError as error:
            result = ScanResult(errors={file: str(error)})
    if file in result.errors:
        return replace(candidate, error=result.errors[file])
    if not (bots := result.bots.get(file)):
        reason = result.skip_reasons.get(file, "it defines no bot")
        return replace(candidate, error=f"{candidate.name}: {reason}.", is_auxiliary=True)
    if not bots[0].spec.is_subprocess:
        return replace(candidate, error=f"{candidate.name} names a built-in bot. Submit your own.")
    spec = bots[0].subprocess_spec
    candidate.is_certain = not spec.is_format_guessed and not spec.adapter_source
    if not get_archive_suffix(file):
        paths = {
            name: staged.get_relative_path(original_path)
            for name, original_path in spec.original_paths.items()
        }
        candidate.stem = _normalize_stem(spec.entry_file or file.name)
        candidate.dependencies = frozenset(paths.values()) - {path}
        candidate.executed_files = candidate.dependencies.intersection(
            paths[name] for name in paths if name == spec.entry_file or f"./{name}" in spec.command
        )
    if len(bots) > 1:
        return replace(
            candidate, error=f"{candidate.name} defines {len(bots)} bots. Submit one bot."
        )
    for name, copies in sorted(staged.conflicts.items()):
        if (
            name.removesuffix(".py") in spec.imports
            or name in find_references(spec.source_code).path_literals
        ):
            names = format_list([copy.name for copy in copies])
            cause = f"{candidate.name} uses {name}, which could be any of {names}"
            return replace(candidate, error=f"ambiguous submission: {cause}.")
    if location := find_builtin_usage(spec):
        return replace(candidate, error=f"{location}: it {VIOLATION}. Submit your own.")
    files = {name: interned_contents.setdefault(data, data) for name, data in spec.files.items()}
    spec = replace(spec.without_builtin_bots(), source=candidate.name, files=files)
    return replace(candidate, bot=replace(bots[0], spec=spec, is_optional=True))


def _normalize_stem(file_name: str) -> str:
    return normalize_name(COPY_SUFFIX.sub("", file_name)).partition(".")[0].casefold()
