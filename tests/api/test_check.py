"""The notes and messages of `check`."""

import subprocess
import sys
from pathlib import Path

import pytest
from helpers import (
    IS_WINDOWS,
    write_file,
)

import rpsarena


def test_check_notes_that_it_reads_a_script_as_python_2():
    write_file("my.py", "n = len(input) + 1\noutput = 'P' if 1 / n > 0.4 else 'S'")
    assert "read as Python 2" in rpsarena.check("my.py")[0].note


@pytest.mark.parametrize(
    ("expression", "note"),
    [("numpy.int64(1)", "not int64"), ("len(__file__) % 3", "__file__"), ("1", "")],
)
def test_check_passes_a_bot_that_kaggle_would_reject_and_adds_a_note(expression, note):
    (row,) = rpsarena.check(
        write_file("a.py", f"import numpy\nagent = lambda obs, conf: {expression}"), rounds=3
    )
    assert not row.problem
    assert note in row.note and ("Kaggle would refuse" in row.note) == bool(note)


@pytest.mark.parametrize("module", ["lib", "edu.tools", "sets", "torch"])
def test_only_known_packages_get_an_install_command(module):
    venv = Path("env")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    python = "env/Scripts/python" if IS_WINDOWS else "env/bin/python"
    bot = {"file": write_file("a.py", f"import {module}\noutput = 'R'"), "python": python}
    (row,) = rpsarena.check(bot)
    assert module.partition(".")[0] in row.problem
    assert ("pip install" in row.problem) == (module == "torch")


def test_check_names_a_module_that_the_standard_library_shadows():
    write_file("statistics.py", "def get_move(): return 'R'")
    write_file("my.py", "import statistics\ndef move(mine, theirs): return statistics.get_move()")
    (row,) = rpsarena.check("my.py", rounds=3)
    assert "AttributeError" in row.problem
    assert "not statistics.py. Rename" in row.note
