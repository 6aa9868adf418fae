"""The manual's examples run unmodified."""

import re
import shlex
import subprocess
import sys

import pytest
from helpers import ROOT, write_file

import rpsarena

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def extract_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page_name",
    [
        "README.md",
        *(
            f"docs/{page}.md"
            for page in ("writing-bots", "statistics", "ranking", "people", "tuning", "evolution")
        ),
    ],
)
def test_commands_run(run_cli, page_name):
    if page_name != "README.md":
        write_file("my.py", extract_code_blocks(ROOT / "docs/writing-bots.md", "python")[0])
    write_file("sweep.yaml", extract_code_blocks(ROOT / "docs/ranking.md", "yaml")[0])
    lines = "".join(extract_code_blocks(ROOT / page_name, "sh")).splitlines()
    commands = [line for line in lines if line.startswith("rpsarena ")]
    assert commands
    for command in commands:
        assert run_cli(*shlex.split(command, comments=True)[1:], stdin="RPS").stdout


def test_the_example_bots_pass_check_in_their_formats():
    sources = extract_code_blocks(ROOT / "docs/writing-bots.md", "python")
    results = rpsarena.check([write_file(f"bot{n}.py", source) for n, source in enumerate(sources)])
    assert [row.format for row in results] == ["rpsarena", "rpscontest", "kaggle", "rpsarena"]
    assert not any(row.problem for row in results)


def test_the_example_configs_run():
    write_file("submissions/a.py", "output = 'R'")
    configs = extract_code_blocks(ROOT / "docs/configs.md", "yaml")
    assert configs
    for index, config in enumerate(configs):
        path = write_file(f"{index}.yaml", config)
        bots = [path] if "bots:" in config else [path, "rock"]
        assert rpsarena.run_tournament(bots, rounds=10, matches=1).matches


def test_the_library_example_runs():
    script = write_file("example.py", extract_code_blocks(ROOT / "docs/library.md", "python")[0])
    assert "wide" in subprocess.check_output([sys.executable, script], text=True)


def test_the_training_example_runs():
    script = write_file("example.py", extract_code_blocks(ROOT / "docs/training.md", "python")[0])
    assert -1 < float(subprocess.check_output([sys.executable, script])) < 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_link_targets_and_anchors_exist(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            anchors = [heading.lower().replace(" ", "-").replace("'", "") for heading in headings]
            assert anchor in anchors
