import json
from pathlib import Path

import pytest
from downloads import BROKEN_BOT, CHANGED_BOT_WARNING, OPTIONS, create_bot, run_contest
from helpers import CASES, write_file

import rpsarena

PAPER_BOT = create_bot("P")
ROCK_BOT = create_bot("R")
COURSE_BOT = create_bot("S", "course")
IMPORTING_BOT = "import helper\ndef player(prev_play):\n    return helper.MOVE\n"
PATH_FORMATS = {
    "canvas": "{owner}_{owner_id}_{upload_id}_{name}",
    "canvas_reversed": "{owner}_{owner_id}_{reversed_id}_{name}",
    "moodle_flat": "{owner}_{owner_id}_assignsubmission_file_{name}",
    "directories": "{owner}/{name}",
}


def run_submissions(submissions, layout="canvas", **options):
    return run_contest(
        {
            PATH_FORMATS[layout].format(
                owner=owner, owner_id=owner_id, upload_id=index, reversed_id=9 - index, name=name
            ): text
            for owner_id, (owner, files) in enumerate(submissions.items())
            for index, (name, text) in enumerate(files.items())
        },
        **options,
    )


def create_classmates(count, name="RPS.py"):
    return {f"peer{index}": {name.format(index): create_bot("S", index)} for index in range(count)}


def create_notebook(source):
    return json.dumps({"cells": [{"cell_type": "code", "source": [source]}]})


def test_canvas_case():
    case_directory = CASES / "contests"
    contest = rpsarena.contest(
        case_directory / "canvas", case_directory / "canvas.csv", "rock", **OPTIONS
    )
    assert [row["vs_rock"] for row in contest.entrants] == [3, 0, -3, 3, None]
    assert contest.entrants[4]["status"] == "failed"
    assert "text entry" in contest.entrants[4]["reason"]


@pytest.mark.parametrize("layout", PATH_FORMATS)
def test_the_most_common_file_name_selects_the_bot(layout):
    submissions = {
        "extra": {"rps-1.py": PAPER_BOT + "#1", "sparring.py": ROCK_BOT + "#1"},
        "draft": {"RPS.py": PAPER_BOT + "#2", "draft.py": BROKEN_BOT + "#2"},
        "broken": {"RPS.py": BROKEN_BOT + "#3", "sparring.py": ROCK_BOT + "#3"},
        "empty": {"RPS.py": "", "sparring.py": ROCK_BOT + "#4"},
        "driver": {"RPS.py": PAPER_BOT + "#5", "driver.py": "import RPS\n" + ROCK_BOT},
        "notebook": {"RPS.ipynb": create_notebook(PAPER_BOT), "sparring.py": ROCK_BOT + "#6"},
        "copies": {"RPS.py": PAPER_BOT + "#7", "RPS-1.py": ROCK_BOT + "#7"},
    }
    results = run_submissions(submissions | create_classmates(3), layout)
    assert [results[name] for name in ("extra", "draft", "driver", "notebook")] == ["P"] * 4
    assert results["broken"].startswith("RPS.py, line 1: syntax error")
    assert results["empty"].startswith("RPS.py: ")
    assert "ambiguous" in results["copies"] and "RPS-1.py, RPS.py" in results["copies"]


@pytest.mark.parametrize("layout", PATH_FORMATS)
def test_submissions_without_a_common_file_name(layout):
    submissions = {
        "two": {"a.py": PAPER_BOT + "#1", "b.py": ROCK_BOT + "#1"},
        "broken": {"c.py": BROKEN_BOT, "d.py": ROCK_BOT + "#2"},
        "importer": {"e.py": "import f\n" + PAPER_BOT, "f.py": ROCK_BOT + "#3"},
        "identical": {"g.py": PAPER_BOT + "#4", "g copy.py": PAPER_BOT + "#4"},
        "export": {"h.py": PAPER_BOT + "#5", "h.ipynb": create_notebook(ROCK_BOT)},
        "definition": {"i.yaml": "file: j.py", "j.py": PAPER_BOT + "#6"},
    }
    results = run_submissions(submissions | create_classmates(2, "bot{}.py"), layout)
    assert "ambiguous" in results["two"] and "a.py, b.py" in results["two"]
    assert "c.py, d.py" in results["broken"] and "syntax error" in results["broken"]
    assert [results[name] for name in list(submissions)[2:]] == ["P"] * 4


@pytest.mark.parametrize("count", [2, 4])
def test_a_students_file_is_preferred_to_a_course_file(count):
    submissions = {
        f"s{index}": {"opponent.py": COURSE_BOT, f"bot{index}.py": create_bot("P", index)}
        for index in range(count)
    }
    assert list(run_submissions(submissions).values()) == ["P"] * count


def test_a_students_file_is_preferred_to_an_unedited_starter():
    student_files = {
        "ann": PAPER_BOT + "#1",
        "bo": PAPER_BOT + "#2",
        "cy": BROKEN_BOT,
        "di": "MOVE = 1",
    }
    submissions = {
        owner: {"RPS.py": COURSE_BOT, f"{owner}.py": text} for owner, text in student_files.items()
    }
    results = run_submissions(submissions | create_classmates(5))
    assert (results["ann"], results["bo"]) == ("P", "P")
    assert results["cy"].startswith("cy.py, line 1") and results["di"].startswith("di.py: ")


@pytest.mark.parametrize(("copy_count", "expected"), [(1, "P"), (3, "ambiguous")])
def test_a_test_opponent_is_not_preferred_to_a_bot_that_classmates_share(copy_count, expected):
    submissions = {f"s{index}": {"RPS.py": PAPER_BOT} for index in range(copy_count)}
    results = run_submissions(submissions | {"lee": {"RPS.py": PAPER_BOT, "sparring.py": ROCK_BOT}})
    assert results["lee"].startswith(expected)


def test_a_course_wrapper_around_a_students_module_is_selected():
    submissions = {
        move: {"RPS.py": IMPORTING_BOT, "helper.py": f"MOVE = '{move}'"} for move in "RPS"
    }
    submissions["P"]["sparring.py"] = ROCK_BOT
    assert run_submissions(submissions) == {"P": "P", "R": "R", "S": "S"}


def test_a_course_driver_is_not_selected_with_an_adapter():
    adapter = write_file(
        "adapter.py",
        """
        from rpsarena import Bot

        def adapt(module):
            return type("Adapted", (Bot,), {"move": lambda *arguments: module.choose()})
        """,
    )
    submissions = {
        owner: {"play.py": "import bot", "bot.py": f"def choose():\n    return 'P'  # {owner}"}
        for owner in ("ann", "bo", "cy")
    }
    assert list(run_submissions(submissions, adapter=adapter).values()) == ["P"] * 3


def test_canvas_copy_suffixes():
    def create_reader(name):
        return f"def player(prev_play):\n    return open({name}).read()\n"

    submissions = {
        "module": {"RPS-2.py": IMPORTING_BOT, "helper-1.py": "MOVE = 'P'"},
        "renamed": {"RPS.py": create_reader("'data.txt'"), "data-1.txt": "P"},
        "literal": {"RPS.py": create_reader("'data-1.txt'"), "data-1.txt": "P"},
        "both": {"RPS.py": create_reader("'a.txt'"), "a.txt": "P", "a-1.txt": "R"},
        "computed": {"RPS.py": create_reader("f't-{1}.txt'"), "t-1.txt": "P", "t-2.txt": "R"},
        "twice": {"RPS.py": create_reader("'t-2.txt'"), "t-1-1.txt": "R", "t-2-1.txt": "P"},
        "definition": {"my.yaml": "file: bot-1.py", "bot-1.py": PAPER_BOT},
        "data": {"RPS.py": create_reader("'b.txt'"), "b-1.txt": "P", "b-2.txt": "R"},
        "modules": {"RPS.py": IMPORTING_BOT, "helper.py": "MOVE = 'R'", "helper-1.py": "MOVE = 1"},
    }
    results = run_submissions(submissions)
    assert "b.txt, which could be any of b-1.txt, b-2.txt" in results.pop("data")
    assert "helper.py, which could be any of helper-1.py, helper.py" in results.pop("modules")
    assert results == dict.fromkeys(results, "P")


def test_canvas_uploads_with_equal_names():
    files = {
        "ann_1_10_RPS.py": PAPER_BOT,
        "ann_1_11_RPS.py": ROCK_BOT,
        "bo_2_12_RPS.py": PAPER_BOT + "#2",
        "bo_2_13_RPS.py": PAPER_BOT + "#2",
        "bo_2_14_notes.txt": "first",
        "bo_2_15_notes.txt": "second",
    }
    results = run_contest(files)
    assert results["ann"].startswith("ambiguous") and results["bo"] == "P"


def test_text_and_link_entries():
    files = {
        "ann_1_text.html": "",
        "bo_LATE_2_link.html": "",
        "cy_3_text.html": "",
        "cy_3_10_RPS.py": PAPER_BOT,
        "di_4_assignsubmission_onlinetext/onlinetext.html": "",
        "ed_5_assignsubmission_onlinetext_onlinetext.html": "",
        "flo_6_assignsubmission_onlinetext/RPS.py": ROCK_BOT,
        "flo_6_assignsubmission_file/RPS.py": PAPER_BOT,
    }
    text_error, link_error = (
        f"the submission is a {entry_type} entry, with no bot file."
        for entry_type in ("text", "link")
    )
    expected = dict.fromkeys(["ann", "di", "ed"], text_error) | {
        "bo": link_error,
        "cy": "P",
        "flo": "P",
    }
    assert run_contest(files) == expected


def test_a_match_from_a_stored_contest_uses_the_selected_file(run_cli):
    submissions = {"lee": {"RPS.py": PAPER_BOT, "sparring.py": ROCK_BOT}} | create_classmates(1)
    run_submissions(submissions, out="run")
    # Selecting again would now choose sparring.py, but the run stored its selection.
    Path("class/peer0_1_0_RPS.py").rename("class/peer0_1_0_sparring.py")
    assert "lee led by 3" in run_cli("match", "lee", "rock", "--from", "run").stdout
    # Earlier versions stored the submission's key alone.
    Path("class/peer0_1_0_sparring.py").rename("class/peer0_1_0_RPS.py")
    metadata = Path("run/results.json").read_text("utf-8")
    assert '"0/RPS.py"' in metadata
    Path("run/results.json").write_text(metadata.replace('"0/RPS.py"', '"0"'))
    result = run_cli("match", "lee", "rock", "--from", "run")
    assert "lee led by 3" in result.stdout and CHANGED_BOT_WARNING not in result.stderr
