"""Commands do not depend on the locale or on Numba's variables."""

import json
import os
import unicodedata
from pathlib import Path

from helpers import (
    write_file,
)


def test_non_ascii_names_work_in_the_c_locale_and_in_both_nfc_and_nfd(run_cli):
    c_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    composed, decomposed = (unicodedata.normalize(form, "Zoë.py") for form in ("NFC", "NFD"))
    write_file(decomposed, "output = 'P'")
    run_cli("check", decomposed, env=c_locale)
    run_cli(
        "tournament", write_file("t.yaml", f"bots: [{composed}, rock]"), "--out", "ö", env=c_locale
    )
    os.rename(decomposed, composed)
    run_cli("tournament", composed, "rock", "--out", "ö")
    assert json.loads(Path("ö/results.json").read_text("utf-8"))["config"]["bots"] == [
        "Zoë",
        "rock",
    ]
    for bot, is_replaced in (composed, False), ("copy", True):
        messages = run_cli("tournament", bot, "rock", "--out", "ö").stderr
        assert ("Kept in the journal" in messages) == is_replaced


def test_numba_environment_variables_do_not_affect_kernels(run_cli):
    variables = {"NUMBA_DISABLE_JIT": "1", "NUMBA_BOUNDSCHECK": "1", "RPSARENA_CACHE": "cache"}
    assert "won by 999" in run_cli("match", "beat-last", "rock", env=variables).stdout
