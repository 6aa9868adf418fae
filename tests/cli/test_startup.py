"""Commands import slow packages only when they use them."""

import subprocess
import sys


def test_help_and_the_list_of_bots_import_no_numerical_package():
    for command in "--help", "bots":
        arguments = [sys.executable, "-X", "importtime", "-m", "rpsarena", command]
        imports = subprocess.run(
            arguments, capture_output=True, encoding="utf-8", check=True
        ).stderr
        assert "typer" in imports
        assert not any(package in imports for package in ("numpy", "numba", "scipy"))


def test_only_a_match_with_an_interval_imports_scipy():
    for match_count in 1, 2:
        command = "rpsarena", "match", "rock", "rotate", "--matches", str(match_count)
        arguments = [sys.executable, "-X", "importtime", "-m", *command]
        imports = subprocess.run(
            arguments, capture_output=True, encoding="utf-8", check=True
        ).stderr
        assert ("scipy" in imports) == (match_count > 1)
