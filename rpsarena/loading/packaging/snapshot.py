"""A snapshot of a bot's entry file, the modules that it imports, and the data that it refers to.

A sandboxed bot can read no other file of the user's, so its hash covers all its dependencies.
"""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from rpsarena.core import limits
from rpsarena.core.errors import InputError
from rpsarena.core.files import read_bytes_with_limit
from rpsarena.loading.formats.detection import decode_source, is_python_file, patch_source
from rpsarena.loading.launch_spec import PARENT_DIRECTORY
from rpsarena.loading.packaging.access import PROGRAM_SUFFIXES, DataAccess
from rpsarena.loading.packaging.archives import is_source_archive
from rpsarena.loading.packaging.interpreter import Interpreter
from rpsarena.loading.packaging.ownership import OwnershipChecker, is_roster, is_run_output
from rpsarena.loading.packaging.references import References, find_references

PROJECT_MARKERS = (".git", "pyproject.toml", "setup.py", "requirements.txt")
PATH_TOKEN = re.compile(r"[\w./-]{1,200}")
QUOTED_PATH = re.compile(r"""['"]([\w./ -]{1,200})['"]""")

RootedFile = tuple[Path, Path]  # (file, root): its name in the snapshot is relative to the root


def is_within(path: Path | str, directory: Path | str) -> bool:
    return Path(os.path.abspath(path)).is_relative_to(os.path.abspath(directory))


def require_within(path: Path, allowed_root: Path | None) -> None:
    if allowed_root and not is_within(os.path.realpath(path), os.path.realpath(allowed_root)):
        hint = "Only a bot that is listed by its own path may use files outside its directory."
        raise InputError(f"{path} resolves outside the directory {allowed_root}. {hint}")


class Snapshot:
    """With an `allowed_root`, a dependency outside that directory raises InputError."""

    def __init__(
        self,
        python: Interpreter,
        allowed_root: Path | None,
        access: DataAccess,
        bot_file: Path | None = None,
    ) -> None:
        self.files: dict[str, bytes] = {}  # by name in the bot's working directory
        self.original_paths: dict[str, Path] = {}
        self.withheld_files: set[Path] = set()
        self.imports: set[str] = set()
        self.package_depth = 0
        self._python = python
        self._allowed_root = allowed_root
        self._access = access
        self._bot_file = bot_file
        self._ownership = OwnershipChecker(bot_file)
        self._sys_path_additions: list[Path] = []
        self._package_roots: dict[Path, Path] = {}  # by package directory
        self._paths_by_folded_name: dict[str, Path] = {}
        self._total_bytes = 0

    def add_with_dependencies(self, path: Path, directory: Path, source: str | None = None) -> None:
        """Add `path`, relative to `directory`, and its transitive dependencies.

        `source` is the file's translation, if it has one.
        """
        require_within(path, self._allowed_root)
        self._add_recursively([(path, directory)], directory, {path: source} if source else {})

    def request_file(self, path: Path, is_entry_file: bool = False) -> bool:
        """Return whether the bot may read `path`, which its definition names, or else withhold it.

        A definition that was found in a shared directory is an entrant's, so it grants no access.
        `is_entry_file` marks the file that the definition runs.
        """
        is_denied = self._access.is_denied(path) or (
            not is_entry_file
            and self._access.is_restricted(path)
            and self._ownership.is_foreign(path)
        )
        if self._allowed_root and is_denied:
            self.withheld_files.add(path)
            return False
        return True

    def add_references(
        self, references: References, directory: Path, is_organiser_code: bool = False
    ) -> None:
        """Add the dependencies of code in `directory` that is not itself in the snapshot."""
        previous_root = self._allowed_root
        self._allowed_root = directory if previous_root and not is_organiser_code else None
        files = list(self._resolve_references(references, directory, directory, directory))
        self._add_recursively(files, directory, {})
        self._allowed_root = previous_root

    def add_file(self, file: Path, root: Path) -> bytes | None:
        """Add `file` without its dependencies. Return its content, or None if it was skipped."""
        parts = Path(os.path.relpath(file, root)).parts
        name = "/".join(PARENT_DIRECTORY if part == ".." else part for part in parts)
        if name in self.files or is_run_output(file) or self._is_case_duplicate(name, file):
            return None
        content = read_bytes_with_limit(file, limits.MAX_BOT_FILES_BYTES)
        self.files[name] = patch_source(content) if is_python_file(file) else content
        self.original_paths[name] = file
        self._paths_by_folded_name[name.casefold()] = file
        self._total_bytes += len(content)
        if len(self.files) > limits.MAX_BOT_FILES or self._total_bytes > limits.MAX_BOT_FILES_BYTES:
            limit = f"{limits.MAX_BOT_FILES:,} files or {limits.MAX_BOT_FILES_BYTES:,} bytes"
            entry_file = next(iter(self.original_paths.values()))
            raise InputError(f"{entry_file}: the bot's files exceed the limit of {limit}.")
        return content

    def _is_case_duplicate(self, name: str, file: Path) -> bool:
        """Return whether `file` was already added, under a name that differs only by case."""
        other = self._paths_by_folded_name.get(name.casefold())
        return bool(other and os.path.samestat(other.lstat(), file.lstat()))

    def _add_recursively(
        self, pending: list[RootedFile], bot_directory: Path, sources: dict[Path, str]
    ) -> None:
        for file, root in pending:
            self._validate_location(file, root)
            if (content := self.add_file(file, root)) is None:
                continue
            first_line = content[:200].partition(b"\n")[0]
            is_script = first_line.startswith(b"#!")
            if file in sources or is_python_file(file) or (is_script and b"python" in first_line):
                text = sources.get(file) or decode_source(content[: limits.MAX_SOURCE_BYTES])
                references = find_references(text)
                pending += self._resolve_references(references, file.parent, root, bot_directory)
            elif is_script or file.suffix in PROGRAM_SUFFIXES or file.name.lower() == "makefile":
                text = decode_source(content[: limits.MAX_SOURCE_BYTES])
                tokens = {*PATH_TOKEN.findall(text), *QUOTED_PATH.findall(text)}
                # As in `require("./helper")`.
                tokens |= {token + file.suffix for token in tokens if token.startswith("./")}
                pending += self._resolve_path_literals(tokens, file.parent, root)
        # A package may import its modules dynamically, so add all of them.
        for package, root in self._package_roots.items():
            source_roots = self._python.iter_source_roots(package.name)
            is_external = root in source_roots and not is_within(root, bot_directory)
            # A definition cannot list the data files of a package on PYTHONPATH, so add them too.
            for file in sorted(package.rglob("*" if is_external else "*.py")):
                if file.is_file() and not _is_hidden(file.relative_to(package)):
                    self._validate_location(file, root)
                    self.add_file(file, root)
        self._package_roots.clear()

    def _validate_location(self, file: Path, root: Path) -> None:
        """Reject a symlink that escapes its root, except on PYTHONPATH, which the organiser set."""
        if self._allowed_root and root not in self._python.source_roots:
            require_within(
                file, self._allowed_root if is_within(root, self._allowed_root) else root
            )

    def _resolve_references(
        self, references: References, directory: Path, root: Path, bot_directory: Path
    ) -> Iterator[RootedFile]:
        """Yield the files for the `references` of a module in `directory`."""
        absolute_imports = {name for name in references.imports if not name.startswith(".")}
        self.imports |= absolute_imports
        literals = references.path_literals
        if references.extends_sys_path and root == bot_directory:
            self._sys_path_additions += _find_paths(literals, directory, root, os.path.isdir)
        for name in sorted(absolute_imports):
            if name.partition(".")[0] not in (*sys.stdlib_module_names, "rpsarena"):
                yield from self._resolve_import(name, bot_directory)
        for name in sorted({*references.imports} - absolute_imports):
            level = len(name) - len(name.lstrip("."))
            package = Path(os.path.normpath(directory / ("../" * (level - 1))))
            if root == directory == bot_directory:
                self.package_depth = max(self.package_depth, level)
            if is_within(package, root) or root == bot_directory:
                if (package / "__init__.py").is_file():
                    yield package / "__init__.py", root
                yield from self._find_module(name.lstrip("."), package, root)
        yield from self._resolve_path_literals(literals, directory, root)

    def _resolve_import(self, name: str, bot_directory: Path) -> list[RootedFile]:
        """Search PYTHONPATH, then the bot's own directories, then its project."""
        package = name.partition(".")[0]
        for root in self._python.iter_source_roots(package):
            if os.path.realpath(root) != os.path.realpath(bot_directory) and (
                files := self._find_module(name, root, root)
            ):
                return files
        files = []
        for directory in bot_directory, *self._sys_path_additions:
            files += self._find_module(name, directory, bot_directory)
        has_other_files = any(file != self._bot_file for file, _ in files)
        if has_other_files or self._python.find_installed_module(package):
            return files
        project_roots = self._iter_project_roots(bot_directory)
        matches = (self._find_module(name, root, root) for root in project_roots)
        return next(filter(None, matches), files)

    def _iter_project_roots(self, bot_directory: Path) -> Iterator[Path]:
        """Yield each ancestor of `bot_directory` in the same project, and its `src` directory."""
        child = Path(os.path.abspath(bot_directory))
        for parent in child.parents:
            if self._allowed_root:
                # A directory above `allowed_root` may contain other entrants.
                is_package = (parent / "__init__.py").exists()
                is_in_project = is_package or is_within(parent, self._allowed_root)
            else:
                ancestors = parent, *parent.parents[:2]
                markers = [ancestor / name for ancestor in ancestors for name in PROJECT_MARKERS]
                has_marker = any(map(os.path.exists, [child / "__init__.py", *markers]))
                is_in_project = has_marker or is_within(parent, Path.cwd())
            if not is_in_project or parent == Path.home() or (child / ".git").exists():
                return
            yield from (parent, parent / "src")
            child = parent

    def _find_module(self, name: str, directory: Path, root: Path) -> list[RootedFile]:
        """Return the file of the module `name`, and the `__init__.py` of each parent package."""
        files = []
        for part in filter(None, name.split(".")):
            directory /= part
            if os.path.isfile(directory / "__init__.py"):
                files.append(directory / "__init__.py")
                self._package_roots[directory] = root
            elif os.path.isfile(f"{directory}.py"):
                files.append(Path(f"{directory}.py"))
                break
        return [(file, root) for file in files]

    def _resolve_path_literals(
        self, literals: Iterable[str], directory: Path, root: Path
    ) -> Iterator[RootedFile]:
        literals = sorted(literal.replace("\\", "/") for literal in literals)
        named_directories = _find_paths(literals, directory, root, os.path.isdir)
        for base_directory in dict.fromkeys([directory, root, *named_directories]):
            for file in _find_paths(literals, base_directory, root, os.path.isfile):
                if self._access.is_granted(file):
                    yield file, root
                elif file in self.original_paths.values() or self._ownership.is_foreign(file):
                    continue
                elif self._access.is_denied(file) or is_roster(file) or is_source_archive(file):
                    self.withheld_files.add(file)
                else:
                    yield file, root
        # A granted file from another directory is copied to the bot's working directory.
        names = set(map(os.path.normpath, literals))
        for file in sorted(self._access.granted_files):
            if file.name in names and not (root / file.name).exists():
                yield file, file.parent


def _find_paths(
    names: Iterable[str], directory: Path, root: Path, predicate: Callable[[str], bool]
) -> list[Path]:
    """Join `names` to `directory`. Return the non-hidden paths in `root` that pass `predicate`."""
    paths = (os.path.normpath(f"{directory}/{name}") for name in names)
    matches = (Path(path) for path in paths if predicate(path) and is_within(path, root))
    return [path for path in matches if not _is_hidden(Path(os.path.relpath(path, root)))]


def _is_hidden(relative_path: Path) -> bool:
    return any(part.startswith(".") or part == "__pycache__" for part in relative_path.parts)
