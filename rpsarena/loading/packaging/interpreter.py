"""A Python interpreter: its import paths and package versions, read without running it."""

import importlib.metadata
import json
import os
import re
import site
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.machinery import BuiltinImporter, FrozenImporter, PathFinder
from pathlib import Path

from rpsarena.core.files import get_cached
from rpsarena.loading.launch_spec import PRELOADED_PACKAGES
from rpsarena.loading.packaging.checkout import Checkout
from rpsarena.loading.packaging.fingerprints import (
    compute_file_fingerprint,
    compute_tree_fingerprint,
)
from rpsarena.loading.packaging.programs import iter_installation_paths

SITE_PATTERNS = (
    "*-packages",
    "python3*/*-packages",
    "pypy3*/site-packages",
    "versions/*/lib/python3*/site-packages",
)


@dataclass(frozen=True)
class Interpreter:
    executable: str | None  # None for the current interpreter
    version: str
    readable_paths: tuple[Path, ...]
    site_directories: tuple[Path, ...]  # where its packages are installed
    source_roots: tuple[Path, ...]  # the user's own directories on its `sys.path`
    pythonpath: tuple[Path, ...]
    checkout: Checkout | None = None  # replaces the source roots in its working tree

    @classmethod
    def from_executable(cls, executable: str | None = None) -> Interpreter:
        program = Path(executable or sys.executable)
        paths = list(iter_installation_paths(program))
        entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        pythonpath = tuple(Path(entry).absolute() for entry in entries if entry)
        sites = [directory for directory in pythonpath if any(directory.glob("*.dist-info"))]
        if executable:
            sites += (path for path in paths if path.name == "site-packages")
            user_base = Path(site.getuserbase())  # it has no `lib` on Windows
            for library in *paths, user_base / "lib", user_base, Path("/usr/local/lib"):
                for pattern in SITE_PATTERNS:
                    sites += sorted(library.glob(pattern))
        else:
            # On Windows the list includes the prefix, where `import lib` would match Lib.
            sites += (Path(path) for path in site.getsitepackages() if path not in site.PREFIXES)
            if site.ENABLE_USER_SITE:
                sites.append(Path(site.getusersitepackages()))
            paths.append(Path(os.__file__).parent)
        roots = [directory for directory in pythonpath if directory not in sites]
        for directory in sites:
            for pth_file in sorted(directory.glob("*.pth")):
                lines = pth_file.read_text("utf-8", "replace").splitlines()
                roots += filter(os.path.isdir, (directory / line for line in lines if line))
        roots = [root for root in roots if not any(map(root.is_relative_to, sites))]
        version = compute_file_fingerprint(program) if executable else sys.version.split()[0]
        return cls(executable, version, (*paths, *sites), tuple(sites), tuple(roots), pythonpath)

    def iter_source_roots(self, package: str) -> Iterator[Path]:
        """Yield `source_roots`, and the root of an editable install of `package`."""
        for root in self._iter_configured_roots(package):
            if self.checkout and not root.is_relative_to(sys.prefix):
                root = self.checkout.map_path(root)
            yield root

    def _iter_configured_roots(self, package: str) -> Iterator[Path]:
        yield from self.source_roots
        if self.executable:
            return
        for finder in sys.meta_path:
            is_standard = finder in (BuiltinImporter, FrozenImporter, PathFinder)
            if not is_standard and "editable" in repr(finder).lower():
                spec = finder.find_spec(package, None)
                if spec and spec.origin:
                    yield Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]

    def find_installed_module(self, module: str) -> Path | None:
        stems = (directory.joinpath(*module.split(".")) for directory in self.site_directories)
        paths = (Path(f"{stem}{suffix}") for stem in stems for suffix in ("", ".py", ".so", ".pyd"))
        return next(filter(os.path.exists, paths), None)

    def list_versions(self, imports: Iterable[str]) -> list[str]:
        """Return the versions of the interpreter and of the packages that `imports` need."""
        packages = {name.partition(".")[0] for name in imports} - sys.stdlib_module_names
        versions = [self.version]
        for package in sorted(packages - {"rpsarena", ""}):
            if not (package_path := self.find_installed_module(package)):
                continue
            directory = package_path.parent
            package_versions = _read_package_versions(directory)
            if package_path.stem in package_versions and directory not in self.pythonpath:
                versions.append(package_versions[package_path.stem])
            else:
                # It can be edited without a new version, and so can its unversioned siblings.
                siblings = (
                    path for path in directory.iterdir() if path.stem not in package_versions
                )
                versions += (
                    compute_tree_fingerprint(path)
                    for path in (package_path, *sorted(siblings))
                    if path.name != "__pycache__" and not path.name.endswith("-info")
                )
        return versions

    def select_preloads(self, imports: Iterable[str]) -> tuple[str, ...]:
        """Return the slow modules among `imports`, which are imported once for many matches."""
        modules = {
            name
            for name in imports
            if name.partition(".")[0] in PRELOADED_PACKAGES
            and "__" not in name
            and self.find_installed_module(name)
        }
        if modules - {"cloudpickle", "pyspiel"}:
            modules.add("numpy.random")  # its generator must exist before a match can seed it
        return tuple(sorted(modules))


def _read_package_versions(directory: Path) -> dict[str, str]:
    """Map each import name in `directory` to the versions of its package and its requirements."""

    def scan_distributions() -> bytes:
        distributions = {
            _normalize_package_name(distribution.name): distribution
            for distribution in importlib.metadata.distributions(path=[str(directory)])
            if distribution.name
        }
        requirements = dict[str, set[str]]()
        labels = dict[str, str]()
        for name, distribution in distributions.items():
            lines = [line for line in distribution.requires or () if "extra" not in line]
            requirements[name] = distributions.keys() & map(_normalize_package_name, lines)
            labels[name] = f"{name} {distribution.version}"
        versions: dict[str, str] = {}
        for name, distribution in distributions.items():
            closure = [name]
            for member in closure:
                closure += requirements[member].difference(closure)
            record = distribution.read_text("RECORD") or distribution.read_text("top_level.txt")
            lines = (record or "").splitlines()
            modules = {line.partition("/")[0].partition(".")[0] for line in lines}
            versions |= dict.fromkeys(modules, ", ".join(sorted(map(labels.__getitem__, closure))))
        return json.dumps(versions).encode()

    cache_key = "packages", directory.stat().st_mtime_ns, str(directory)
    package_versions: dict[str, str] = json.loads(get_cached(cache_key, scan_distributions))
    return package_versions


def _normalize_package_name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement)[0]).lower()
