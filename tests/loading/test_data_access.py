"""Which files a bot can read in its directory and its interpreter's. All files are dummies."""

import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from helpers import write_file

import rpsarena

pytestmark = pytest.mark.sandbox

# Plays paper if it can read any of `paths`, and rock otherwise.
READER_BOT = """
    def player(prev_play):
        for path in {paths!r}:
            try:
                return open(path, "rb").read(1) and "P"
            except OSError:
                pass
        return "R"
"""
PRIVATE_FILES = ["other.zip", "submission.tar.gz", "grades.csv", "answers.txt", "notes/key.txt"]


def write_reader(name, *paths):
    return write_file(name, READER_BOT.format(paths=[str(path) for path in paths]))


@pytest.fixture
def shared_directory():
    other_bot = write_file("class/other.py", "output = 'R'")
    with zipfile.ZipFile("class/other.zip", "w") as archive:
        archive.write(other_bot, "bot.py")
    with tarfile.open("class/submission.tar.gz", "w:gz") as archive:
        archive.add(other_bot, "main.py")
    write_file("class/grades.csv", "Student,ID,Score\nA,1,20")
    write_file("class/answers.txt", "x")
    write_file("class/notes/key.txt", "x")


def can_read(bots, name="probe", **options):
    results = rpsarena.run_tournament(bots, "rock", rounds=1, matches=1, **options)
    return any(row.bot.endswith(name) and row.mean_score == 1 for row in results.standings)


@pytest.mark.parametrize(
    "bots", ["class", "class/*.py", ["class/probe.py", "class/other.py"], "*/*.py"]
)
@pytest.mark.parametrize("name", PRIVATE_FILES)
def test_only_the_organiser_grants_a_file_in_a_shared_directory(
    shared_directory, bots, name, caplog
):
    write_reader("class/probe.py", name)
    assert not can_read(bots)
    assert f"probe refers to class/{name}, which it may not read" in caplog.text
    assert can_read(bots, allow_read=f"class/{name}")


@pytest.mark.parametrize(
    "definition",
    [
        {"file": "reader.py", "files": ["{name}"]},
        {"file": "reader.py", "files": ["."]},
        {"command": ["sh", "-c", "sh reader.sh {name}"]},
        {"command": ["sh", "reader.sh", "{name}"]},
        {"command": ["sh", "reader.sh", "{path}"]},
        {"command": ["sh", "reader.sh", "copy"], "build": ["cp", "{name}", "copy"]},
    ],
)
@pytest.mark.parametrize("name", ["answers.txt", "other.py"])
def test_an_entrants_definition_grants_no_access(shared_directory, definition, name):
    path = Path("class", name).absolute()
    write_reader("class/reader.py", name, path)
    write_file("class/reader.sh", 'cat "$1" >&2 && echo P || echo R')
    text = json.dumps(definition).replace("{name}", name).replace("{path}", str(path))
    write_file("class/probe.yaml", text)
    assert not can_read("class")
    assert can_read("class", allow_read=["class/answers.txt", "class/other.py"])


def test_a_definition_that_the_organiser_writes_grants_its_files(shared_directory):
    write_reader("class/probe.py", "answers.txt")
    definition = {"file": "class/probe.py", "files": ["class/answers.txt"]}
    assert can_read([definition, "class/other.py"])
    write_file("configs/cup.yaml", "bots: [../class]\nallow_read: ../class/answers.txt")
    assert can_read("configs/cup.yaml")


def test_a_bot_in_its_own_directory_can_read_its_data(shared_directory):
    write_reader("class/ann/probe.py", "table.txt")
    write_file("class/ann/table.txt", "x")
    assert can_read(["class", "class/*/*.py"])


@pytest.mark.parametrize("name", PRIVATE_FILES)
def test_a_bot_listed_individually_can_read_data_but_no_submission_or_roster(
    shared_directory, name
):
    assert can_read(write_reader("class/probe.py", name)) == name.endswith(".txt")


def test_a_granted_file_is_copied_to_the_bots_working_directory(run_cli):
    write_file("course/table.txt", "x")
    write_reader("class/ann/bot.py", "table.txt")
    write_file("class/bo/bot.py", "output = 'R'")
    contest = rpsarena.contest("class", allow_read="course", rounds=1, out="run")
    assert [row["mean_score"] for row in contest.entrants] == [1, -1]
    assert rpsarena.play_match("ann", "bo", from_run="run").score == 1
    assert (
        "no path matches 'tabel.txt'"
        in run_cli("check", "rock", "--allow-read", "tabel.txt", status=2).stderr
    )


def test_a_match_from_a_stored_run_withholds_the_same_files(shared_directory):
    write_reader("class/probe.py", "answers.txt")
    for index, bots in enumerate(["class", ["class/probe.py", "class/other.py"]]):
        assert not can_read(bots, out=f"run{index}")
        assert rpsarena.play_match("probe", "rock", from_run=f"run{index}").score == 0


@pytest.mark.parametrize("venv_flags", [[], ["--copies"]])
@pytest.mark.parametrize("as_command", [False, True])
def test_a_virtual_environment_in_a_project_exposes_only_its_packages(venv_flags, as_command):
    subprocess.check_call([sys.executable, "-m", "venv", "--without-pip", *venv_flags, "project"])
    python = str(Path("project/bin/python").absolute())
    private_files = [
        write_file(f"project/{name}/key.txt", "x").absolute() for name in ("conf", "lib", "libexec")
    ]
    (site_packages,) = Path("project").absolute().glob("lib/*/site-packages")
    for paths, expected in (
        (private_files, False),
        ([write_file(site_packages / "data.txt", "x")], True),
    ):
        source = write_reader("bot/probe.py", *paths)
        bot = {"name": "probe", "file": source, "python": python}
        if as_command:
            source.write_text(source.read_text() + "print(player(''))")
            bot = {"name": "probe", "command": [python, "bot/probe.py"]}
        assert can_read([bot]) == expected


def test_a_program_in_a_project_does_not_expose_the_project():
    private_file = write_file("project/lib/key.txt", "x").absolute()
    Path("project/bin").mkdir()
    shell = Path(shutil.copy(shutil.which("sh"), "project/bin/sh")).absolute()
    script = f"cat {private_file.parent}/key.tx? >&2 && echo P || echo R"
    bot = {"name": "probe", "command": [str(shell), "-c", script]}
    assert not can_read([bot]) and can_read([bot], trust=True)
