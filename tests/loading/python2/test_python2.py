"""Translation of Python 2 scripts. The expected values are also verified on Python 2.7."""

import ast
import random
import subprocess
import sys
import traceback

import pytest
from differences import CASES, SEED
from helpers import ROOT, find_python_interpreter

from rpsarena.loading.python2.prepare import prepare_script
from rpsarena.loading.python2.runtime import load_module


def assign_output(script):
    """Return `script` with its last line assigned to `output`."""
    *body, last_line = script.split("\n")
    return "\n".join([*body, f"output = {last_line}", ""])


def play_script(text, inputs=("",), dialect=None):
    namespace = {}
    load_module.cache_clear()  # each match starts in a new process
    random.seed(SEED)
    exec(compile(prepare_script(text, dialect, per_round=True).source, "bot.py", "exec"), namespace)
    generator = namespace["__play__"]()
    next(generator)
    return [generator.send(move) for move in inputs]


@pytest.mark.parametrize(("script", "expected"), CASES.values(), ids=CASES)
def test_a_script_returns_the_python2_result(script, expected):
    assert repr(play_script(assign_output(script), dialect="python2")[0]) == repr(expected)


@pytest.mark.parametrize(("script", "expected"), CASES.values(), ids=CASES)
def test_a_helper_module_returns_the_python2_result(script, expected):
    namespace = {}
    random.seed(SEED)
    exec(prepare_script(assign_output(script), "python2", per_round=False).source, namespace)
    assert repr(namespace["output"]) == repr(expected)


@pytest.mark.parametrize(("script", "expected"), CASES.values(), ids=CASES)
def test_the_expected_values_match_the_python2_interpreter(script, expected):
    driver = f"import random, sys; random.seed({SEED}); s = {{}}; exec sys.argv[1] in s; "
    command = [
        find_python_interpreter("2.7"),
        "-c",
        driver + "print repr(s['output'])",
        assign_output(script),
    ]
    stdout = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert repr(ast.literal_eval(stdout.splitlines()[-1])) == repr(expected)


@pytest.mark.parametrize("dialect", ["python2", "python3"])
@pytest.mark.parametrize(
    "script",
    [
        "n = n + 1 if input else 1\noutput = n",
        "try:\n  n += 1\nexcept NameError:\n  n = 1\noutput = n",
        "try:\n  output += 1\nexcept NameError:\n  output = 1",
        "if 'n' not in dir(): n = 0\nn += 1\noutput = n",
        "if 'n' not in locals(): n = 0\nn += 1\noutput = n",
        "output = globals().get('output', 0) + 1",
        "if not input: n = 0\nexec('n += 1')\noutput = eval('n')",
        "from operator import *\nn = add(n, 1) if input else 1\noutput = n",
        "global n\nif not input: n = 0\ndef f():\n  global n\n  n += 1\nf()\noutput = n",
        "def f(): return len(input)\nn = (n if input else 1) + f()\noutput = n",
        "if not input: max = max(0, 0)\nmax += 1\noutput = max",
        # Definitions are executed in every round if that is observable.
        "n = n + 1 if input else 1\ndef f(a=n): return a\noutput = f()",
        "n = n + 1 if input else 1\nclass A: k = 0\nA.k += n\noutput = A.k",
        "n = n + 1 if input else 1\nimport math\noutput = n + int(math.sin(0))\nmath = None",
    ],
)
def test_variables_persist_between_rounds(script, dialect):
    assert play_script(script, ["", "R", "P"], dialect) == [1, 2, 3]


def test_output_is_none_until_assigned_and_then_persists():
    assert play_script("if input == 'R': output = 'P'", ["", "R", "S"]) == [None, "P", "P"]


def test_a_python3_script_keeps_python3_semantics():
    script = "from __future__ import annotations\nn: int = 7\noutput = n / 2, list({2: 0, 1: 0})"
    assert play_script(script) == [(3.5, [2, 1])]


def test_seeding_from_the_system_is_deterministic():
    script = (
        "import random\nrandom.seed()\n"
        "output = random.random(), random.Random().random(), random.SystemRandom().random()"
    )
    assert play_script(script) == play_script(script)
    assert len(set(play_script(script)[0])) == 3


def test_long_elif_chains_are_translated():
    branches = "".join(f"elif x[0] < {n}: output = {n}\n" for n in range(300))
    assert play_script(f"x = [250]\nif not x: pass\n{branches}") == [251]


@pytest.mark.parametrize(
    ("script", "dialect", "is_ambiguous"),
    [
        ("output = 'R'", "python2", False),
        ("output = 'RPS'[len(input) / 2]", "python2", True),
        ("x = len(input) / 2.0", "python2", False),
        ("output = list({'R': 1, 'P': 2})[0]", "python2", True),
        ("beat = {'R': 'P'}\noutput = beat['R']", "python2", False),
        ("x = [i for i in 'RP']\noutput = i", "python2", True),
        ("print 1 / 2", "python2", False),
        ("x = xrange(1 / 2)", "python2", False),
        ("#!/usr/bin/env python3\nx = 1 / 2", "python3", False),
        ("x = f'{1 / 2}'", "python3", False),
        ("a, *b = 1, 2", "python3", False),
        ("print(1, end='')", "python3", False),
        ("from __future__ import print_function\nprint(1, end='')", "python2", False),
        ("from random import choices\nx = choices('RPS')", "python3", False),
        ("import statistics", "python3", False),
        ("x = max([], default=0)", "python3", False),
    ],
)
def test_the_dialect_is_detected_from_the_source(script, dialect, is_ambiguous):
    assert prepare_script(script, None, per_round=True)[2:] == (dialect, is_ambiguous)


@pytest.mark.parametrize(
    ("script", "dialect", "expected_line"),
    [
        ("print 'a'\nx = = 1", None, 2),
        ("x = f'{1}'\n\nx = = 1", None, 3),
        ("x = 1\nprint 'a'", "python3", 2),
        ("x = 1\ny: int = 2", "python2", 2),
        ("x = 1\nreturn x", None, 2),
        ("x = 1\nyield x", "python2", 2),
        ("print 1\nbreak", None, 2),
        ("x = 1\ny = 'open", None, 2),
        ("if 1:\n    x = 1\n  y = 2", "python2", 3),
        ("x = 1\n\0", None, 2),
    ],
)
def test_a_syntax_error_reports_its_line_number(script, dialect, expected_line):
    with pytest.raises(SyntaxError) as exc_info:
        prepare_script(script, dialect, per_round=True)
    assert exc_info.value.lineno == expected_line


def test_traceback_frames_map_to_the_original_lines():
    script = '"""Two\nlines"""\nx = [1,\n 2]\n\ndef f():\n\tif x[0] > x[5]: pass\n# Go\nprint f()'
    line_map = prepare_script(script, None, per_round=True).line_map
    with pytest.raises(IndexError) as exc_info:
        play_script(script)
    frames = [frame for frame in traceback.extract_tb(exc_info.tb) if frame.filename == "bot.py"]
    assert [line_map[frame.lineno - 1] for frame in frames] == [9, 7]


def test_the_runtime_imports_only_the_standard_library():
    script = "import sys, rpsarena.loading.python2.runtime; print(*sys.modules)"
    command = [sys.executable, "-S", "-c", script]
    stdout = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    package_modules = {name for name in stdout.split() if name.startswith("rpsarena.")}
    assert {name for name in package_modules if ".runtime" not in name} == {
        "rpsarena.loading",
        "rpsarena.loading.python2",
    }
