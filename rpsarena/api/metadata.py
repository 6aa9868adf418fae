"""Build the metadata of results.json."""

import os
import platform
from pathlib import Path

import numpy as np

import rpsarena
from rpsarena.analysis.metadata import RunMetadata
from rpsarena.core.paths import make_relative
from rpsarena.engine.spec import RunSpec
from rpsarena.storage.results_json import FORMAT_VERSION
from rpsarena.system import sandbox


def build_metadata(spec: RunSpec, seed: int, directory: Path | None) -> RunMetadata:
    names = [entrant.name for entrant in spec.entrants]
    is_trusted = spec.options.trust
    has_subprocess_bots = any(bot.spec.is_subprocess for bot in spec.entrants)
    start_directory = (
        make_relative(Path(), directory) if directory and has_subprocess_bots else None
    )
    return {
        "format_version": FORMAT_VERSION,
        "command": spec.command,
        "config": {
            "name": spec.name,
            "bots": names[: spec.challenger_count],
            "against": [names[index] for index in spec.pool] if spec.pool else None,
            "rounds": spec.options.rounds,
            "matches": spec.options.matches,
            "tie_band": spec.options.rules.tie_band,
            "time_limit": spec.options.time_limit,
            "seed": seed,
            "python": spec.options.python and _format_path(spec.options.python),
            "allow_read": spec.options.allow_read and [*map(_format_path, spec.options.allow_read)],
            "adapter": spec.options.adapter.as_posix() if spec.options.adapter else None,
        },
        "seed": seed,
        "versions": {
            "rpsarena": rpsarena.__version__,
            "python": platform.python_version(),
            "numpy": np.__version__,
        },
        "confinement": {
            "trusted": is_trusted,
            "not_held": ["anything"] if is_trusted else [*sandbox.list_unenforced_restrictions()],
        },
        "left_out": list(spec.load_errors),
        "passed_over": [
            {"path": _format_path(path), "reason": reason} for path, reason in spec.skipped_files
        ],
        "started_in": start_directory.as_posix() if start_directory else None,
        "bots": [bot.get_metadata() for bot in spec.entrants],
    }


def _format_path(path: str) -> str:
    """Use slashes, which every platform reads."""
    return path.replace(os.sep, "/")
