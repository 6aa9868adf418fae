"""Builds the spec of a bot that is a command."""

import os
import sysconfig
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from rpsarena.core import limits
from rpsarena.core.errors import InputError
from rpsarena.loading.formats.detection import decode_source
from rpsarena.loading.formats.registry import COMMAND
from rpsarena.loading.packaging.access import GRANT_HINT
from rpsarena.loading.packaging.fingerprints import (
    compute_file_fingerprint,
    compute_tree_fingerprint,
)
from rpsarena.loading.packaging.interpreter import Interpreter
from rpsarena.loading.packaging.packager import Packager
from rpsarena.loading.packaging.programs import (
    find_executable,
    iter_installation_paths,
    read_shebang,
)
from rpsarena.loading.packaging.snapshot import PATH_TOKEN, Snapshot, is_within
from rpsarena.loading.specs import SubprocessBotSpec
from rpsarena.system.sandbox.paths import LIBRARY_VARIABLES, list_system_paths

MAKEFILES = ["Makefile", "makefile"]
ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
SHELLS = ("sh", "bash", "dash", "zsh")


def build_command_spec(
    command: Sequence[str],
    build: Sequence[str],
    directory: Path,
    packager: Packager,
    definition_file: Path | None,
) -> SubprocessBotSpec:
    """Snapshot the files that `command` and `build` name, except those with absolute paths.

    For a git revision, an absolute path in the working tree is replaced with the revision's file.
    """
    snapshot = packager.create_snapshot(definition_file)
    arguments = [*command, *build]
    external_files = list[Path]()
    add_revision_path = partial(_add_revision_path, directory, packager, snapshot)
    for index, argument in enumerate(arguments + (MAKEFILES if "make" in build else [])):
        if packager.checkout and index < len(arguments):
            arguments[index] = packager.checkout.replace_absolute_paths(argument, add_revision_path)
            if arguments[index] != argument and os.path.isfile(argument):
                continue
        path = _resolve_argument(argument, directory, is_program=index in (0, len(command)))
        if not os.path.isfile(path):
            # As in `java Bot`, `python -m bot` or `sh -c "python bot.py"`.
            is_module = index > 0 and argument.isidentifier()
            paths = list(directory.glob(f"{argument}[.$]*")) if is_module else []
            tokens = PATH_TOKEN.findall(argument.replace("\\", "/"))
            paths += (directory / token for token in tokens if not os.path.isabs(token))
            for file in filter(os.path.isfile, paths):
                is_local = file.suffix not in (".yaml", ".yml") and is_within(file, directory)
                if is_local and snapshot.request_file(file, is_entry_file=not snapshot.files):
                    snapshot.add_with_dependencies(file, directory)
        elif not snapshot.request_file(path, is_entry_file=not snapshot.files):
            continue
        elif os.path.isabs(argument) or (index == 0 and path.is_symlink()):
            arguments[index] = os.path.abspath(path)
            external_files.append(Path(arguments[index]))
        elif index >= len(command) and is_within(path, directory):
            snapshot.add_with_dependencies(path, directory)
        else:
            arguments[index] = _add_top_level_file(snapshot, path)
    shell_texts = [*command, *build, *map(_read_shell_text, snapshot.original_paths.values())]
    readable_paths = list[Path]()
    versions = []
    for program in _find_programs(shell_texts, external_files):
        installation_paths = list(iter_installation_paths(program))
        packager.validate_program(program, installation_paths)
        readable_paths += installation_paths
        versions.append(compute_file_fingerprint(program))
        if program.name.startswith(("python", "pypy")):
            python = Interpreter.from_executable(str(program))
            readable_paths += python.site_directories
            versions += python.list_versions(snapshot.imports)
        elif program.parent.name != "shims":
            versions += _compute_fingerprints(installation_paths)
    for variable in LIBRARY_VARIABLES:
        library_paths = filter(os.path.isabs, os.environ.get(variable, "").split(os.pathsep))
        versions += _compute_fingerprints(list(map(Path, library_paths)))
    for file in external_files:  # such a script finds its dependencies in its own directory
        if not packager.allowed_root and file.stat().st_size < limits.MAX_SOURCE_BYTES:
            dependencies = packager.create_snapshot(file)
            dependencies.add_with_dependencies(file, file.parent)
            readable_paths += dependencies.original_paths.values()
            versions += map(compute_file_fingerprint, dependencies.original_paths.values())
    spec = SubprocessBotSpec(
        format=COMMAND,
        source=" ".join(command),
        command=tuple(arguments[: len(command)]),
        build=tuple(arguments[len(command) :]),
    )
    return packager.complete_spec(spec, snapshot, directory, readable_paths, versions)


def _add_top_level_file(snapshot: Snapshot, path: Path) -> str:
    """Copy `path` to the top of the bot's working directory, and return its path there."""
    other_path = snapshot.original_paths.get(path.name, path)
    if not path.samefile(other_path):
        raise InputError(
            f"{other_path} and {path} would both be copied to ./{path.name}. Rename one."
        )
    snapshot.add_with_dependencies(path, path.parent)
    return f"./{path.name}"


def _add_revision_path(directory: Path, packager: Packager, snapshot: Snapshot, text: str) -> str:
    """Return the replacement for the absolute path `text`, and add its file to `snapshot`."""
    path = Path(text)
    revision_path = packager.get_checkout_path(path)
    if revision_path == path:
        return text
    if revision_path.is_file():
        return _add_top_level_file(snapshot, revision_path)
    if revision_path.is_dir():  # `files` copies it to this location
        is_local = is_within(revision_path, directory)
        name = revision_path.relative_to(directory).as_posix() if is_local else revision_path.name
        return f"./{name}"
    if packager.access.is_granted(path) or _is_installed(path):
        return text
    raise InputError(f"{text} is not in that commit. {GRANT_HINT}")


def _is_installed(path: Path) -> bool:
    """Return whether `path` is in a virtual environment, or is a program on PATH."""
    markers = (parent / name for parent in path.parents for name in ENVIRONMENT_MARKERS)
    return any(map(os.path.exists, markers)) or find_executable(path.name) == str(path)


def _resolve_argument(argument: str, directory: Path, is_program: bool) -> Path:
    """Return the file that `argument` may name, with backslashes or without a program's .exe."""
    names = [argument, argument.replace("\\", "/")]
    if is_program:
        names.append(argument + (sysconfig.get_config_var("EXE") or ""))
    return next(filter(os.path.isfile, (directory / name for name in names)), directory / argument)


def _read_shell_text(file: Path) -> str:
    """Return the text that may name programs: a whole shell script, or else the shebang line."""
    shebang = read_shebang(file)
    if file.suffix == ".sh" or any(Path(argument).name in SHELLS for argument in shebang):
        return decode_source(file.read_bytes())
    return " ".join(shebang)


def _find_programs(shell_texts: list[str], external_files: list[Path]) -> list[Path]:
    """Return `external_files` and the installed programs that either may run, transitively.

    A program that is named by its path counts only if it is in a system directory. The sandbox
    blocks any other, so it cannot affect a stored result.
    """
    programs = list(dict.fromkeys(external_files))
    pending_texts = shell_texts + [_read_shell_text(file) for file in programs]
    for text in pending_texts:
        for token in sorted(set(PATH_TOKEN.findall(text))):
            is_executable = os.path.isabs(token) and os.access(token, os.X_OK)
            path = token if is_executable and _is_system_path(token) else find_executable(token)
            if path and os.path.isfile(path) and Path(path) not in programs:
                programs.append(Path(path))
                if Path(path).parent.name != "shims":
                    pending_texts.append(_read_shell_text(Path(path)))
    return programs


def _compute_fingerprints(paths: list[Path]) -> list[str]:
    return [compute_tree_fingerprint(path) for path in paths if not _is_system_path(path)]


def _is_system_path(path: Path | str) -> bool:
    return any(is_within(os.path.realpath(path), directory) for directory in list_system_paths())
