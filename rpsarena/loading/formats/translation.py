"""A cache of translated scripts. Only a miss imports the translator, which is slow to import."""

import json
import sys
from typing import Any

from rpsarena.core.files import get_cached
from rpsarena.core.source_digest import compute_source_digest
from rpsarena.loading.python2.script import Dialect, PreparedScript


def translate_script(
    text: str, dialect: Dialect | None, *, per_round: bool, constants: dict[str, Any] | None = None
) -> PreparedScript:
    """Return the cached result of `prepare_script`, or raise SyntaxError or RecursionError."""

    def run_translator() -> bytes:
        from rpsarena.loading.python2.prepare import prepare_script

        return json.dumps(
            prepare_script(text, dialect, per_round=per_round, constants=constants)
        ).encode()

    cache_key = "script", _get_translator_version(), text, dialect, per_round, constants
    return PreparedScript(*json.loads(get_cached(cache_key, run_translator)))


def find_string_constants(text: str, dialect: Dialect | None) -> set[str]:
    """Return the cached result of `scan_string_constants`."""

    def scan_script() -> bytes:
        from rpsarena.loading.python2.prepare import scan_string_constants

        return json.dumps(scan_string_constants(text, dialect)).encode()

    cache_key = "constants", _get_translator_version(), text, dialect
    return set(json.loads(get_cached(cache_key, scan_script)))


def _get_translator_version() -> tuple[str, str]:
    return compute_source_digest("rpsarena.loading.python2.prepare"), sys.version
