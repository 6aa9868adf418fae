"""Completes a bot's spec with its files, its software dependencies and their versions."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from rpsarena.core.errors import InputError
from rpsarena.loading.builtin_usage import may_call_create_bot
from rpsarena.loading.launch_spec import CREATE_BOT_PRELOAD
from rpsarena.loading.packaging.access import GRANT_HINT, DataAccess
from rpsarena.loading.packaging.checkout import Checkout
from rpsarena.loading.packaging.interpreter import Interpreter
from rpsarena.loading.packaging.programs import find_executable, iter_installation_paths
from rpsarena.loading.packaging.snapshot import RootedFile, Snapshot, is_within, require_within
from rpsarena.loading.specs import SubprocessBotSpec
from rpsarena.system.sandbox.paths import list_system_paths


@dataclass(frozen=True)
class Packager:
    get_python: Callable[[], Interpreter]  # built-in bots never need it
    allowed_root: Path | None = None  # for a bot from a directory, glob or archive
    listed_files: tuple[RootedFile, ...] = ()  # a definition's `files`
    adapter: Path | None = None
    access: DataAccess = field(default_factory=DataAccess)
    extracted_files: tuple[Path, ...] = ()  # of the archive or notebook that contains the bot
    notebook_directory: Path | None = None
    checkout: Checkout | None = None  # for a bot that is named with `@REV`

    def create_snapshot(self, bot_file: Path | None) -> Snapshot:
        access = replace(self.access, bot_directory=bot_file and bot_file.parent.resolve())
        return Snapshot(
            replace(self.get_python(), checkout=self.checkout), self.allowed_root, access, bot_file
        )

    def get_checkout_path(self, path: Path) -> Path:
        """Map an absolute path in the working tree to the revision that is being loaded, if any."""
        return self.checkout.map_path(path) if self.checkout and path.is_absolute() else path

    def validate_program(self, program: Path, installation_paths: Iterable[Path]) -> None:
        """Raise unless `program` is within `allowed_root`, if set, or is installed for all bots."""
        if not self.allowed_root:
            return
        names = program.name, Path(os.path.realpath(program)).name
        public_paths = list(map(Path, list_system_paths()))
        for executable in filter(None, (sys.executable, *map(find_executable, names))):
            public_paths += iter_installation_paths(Path(executable))
        is_shared = self.allowed_root.resolve() in self.access.shared_directories
        for path in filter(os.path.exists, installation_paths):
            real_path = os.path.realpath(path)
            if not any(is_within(real_path, os.path.realpath(root)) for root in public_paths):
                require_within(path, self.allowed_root)
                if is_shared and self.access.is_denied(path):
                    raise InputError(f"{path} is in a directory that entrants share. {GRANT_HINT}")

    def complete_spec(
        self,
        spec: SubprocessBotSpec,
        snapshot: Snapshot,
        bot_directory: Path,
        software_paths: Sequence[Path] = (),
        versions: Iterable[str] = (),
    ) -> SubprocessBotSpec:
        """Add `snapshot` to `spec`. `software_paths` and `versions` exclude its interpreter's."""
        granted = [(file, root) for file, root in self.listed_files if snapshot.request_file(file)]
        for file, root in granted:
            is_local = is_within(file, bot_directory)
            snapshot.add_with_dependencies(file, bot_directory if is_local else root)
        original_paths = dict(snapshot.original_paths)
        for file in self.extracted_files:
            root = self.allowed_root or bot_directory
            snapshot.add_file(file, bot_directory if is_within(file, bot_directory) else root)
        python = self.get_python()
        all_versions = [*python.list_versions(snapshot.imports), *versions]
        # A listed file can also be opened by its original path.
        external_paths = [*(file for file, _ in granted), *software_paths]
        interpreter_paths = python.readable_paths if python.executable else ()
        imports = {*snapshot.imports, *spec.preloads}
        preloads = () if spec.command else python.select_preloads(imports)
        sources = [snapshot.files[name] for name in original_paths if name.endswith(".py")]
        sources += (
            text.encode(errors="replace") for text in (spec.source_code, spec.adapter_source)
        )
        uses_builtin_bots = not (spec.command or python.executable) and may_call_create_bot(
            [*sources, spec.pickled_class]
        )
        return replace(
            spec,
            uses_builtin_bots=uses_builtin_bots,
            files=snapshot.files,
            files_digest=_hash_files(snapshot.files),
            original_paths=original_paths,
            withheld_files=tuple(sorted(snapshot.withheld_files - {*original_paths.values()})),
            package_depth=snapshot.package_depth,
            imports=tuple(sorted(snapshot.imports)),
            preloads=(*preloads, CREATE_BOT_PRELOAD) if uses_builtin_bots else preloads,
            python=python.executable,
            readable_paths=_normalize_paths([*external_paths, *interpreter_paths]),
            listable_directories=_normalize_paths(
                path.parent for path in external_paths if path.suffix == ".py"
            ),
            hidden_import_paths=_normalize_paths(python.source_roots),
            software_digest=hashlib.sha256(repr(all_versions).encode()).hexdigest(),
        )


def _hash_files(files: dict[str, bytes]) -> str:
    digests = [(name, hashlib.sha256(files[name]).digest()) for name in sorted(files)]
    return hashlib.sha256(ascii(digests).encode()).hexdigest()


def _normalize_paths(paths: Iterable[Path]) -> tuple[str, ...]:
    """Return the absolute paths, without duplicates."""
    return tuple(dict.fromkeys(map(os.path.abspath, paths)))
