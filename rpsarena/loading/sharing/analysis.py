"""Runs `checker` on a bot and caches the result. Only a cache miss imports it, which is slow."""

import json
import sys
from dataclasses import replace

import numpy as np

from rpsarena.core.files import get_cached
from rpsarena.core.source_digest import compute_source_digest
from rpsarena.loading.formats.detection import decode_source
from rpsarena.loading.specs import SubprocessBotSpec

type Violation = tuple[str, int, str]  # a module's name, a line number, and the code there

MAIN_MODULE = "__bot__"


def _map_helper_modules(spec: SubprocessBotSpec) -> dict[str, str]:
    """Return the file of each local module that the bot imports, or "" for a namespace package."""
    packages = {name.partition(".")[0] for name in spec.imports} - sys.stdlib_module_names
    modules: dict[str, str] = {}
    for file in sorted(spec.files):
        parts = file.removesuffix(".py").removesuffix("/__init__").split("/")
        if file.endswith(".py") and parts[0] in packages:
            for length in range(1, len(parts)):
                modules.setdefault(".".join(parts[:length]), "")
            modules[".".join(parts)] = file
    return modules


def analyse_sharing(spec: SubprocessBotSpec) -> SubprocessBotSpec:
    """Return `spec` with its helper modules, and with its `isolation_cause` if it has one."""
    helper_modules = _map_helper_modules(spec)
    files = {MAIN_MODULE: spec.entry_file, **helper_modules}
    sources = {name: decode_source(spec.files.get(file, b"")) for name, file in files.items()}
    cause = ""
    if violation := find_sharing_violation(sources | {MAIN_MODULE: spec.source_code}):
        module, line, code = violation
        file = files[module]
        # Omit translated code, which differs from the original source.
        line_map = spec.line_maps.get(file)
        cause = (
            f"{file}, line {line_map[line - 1]}" if line_map else f"`{code}` ({file}, line {line})"
        )
    return replace(spec, helper_modules=helper_modules, isolation_cause=cause)


def find_sharing_violation(
    sources: dict[str, str], has_own_builtins: bool = True
) -> Violation | None:
    """Return the first construct that prevents a bot's matches from sharing a process.

    `sources` has MAIN_MODULE and the bot's helper modules. `has_own_builtins` is False for a
    pickled class, which uses the process's built-ins.
    """

    def run_check() -> bytes:
        from rpsarena.loading.sharing.checker import find_violation

        return json.dumps(find_violation(sources, has_own_builtins)).encode()

    versions = compute_source_digest(f"{__package__}.checker"), sys.version, np.__version__
    result = json.loads(get_cached(("sharing", versions, sources, has_own_builtins), run_check))
    return (result[0], result[1], result[2]) if result else None
