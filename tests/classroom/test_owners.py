"""A file's owner is the right student, the teacher, or reported as unclear."""

import json
import zipfile

import pytest
from downloads import create_bot, run_contest
from helpers import write_file

import rpsarena

PAPER_BOT = create_bot("P")
SCISSORS_BOT = create_bot("S")
OPTIONS = {"rounds": 3, "matches": 1}


@pytest.mark.parametrize(
    ("file_names", "expected"),
    [
        (["team_1_101_9001_a.py", "team_2_LATE_102_9002_a.py"], ["team_1", "team_2"]),
        (["red_1_101_9001_a.py", "blue_1_102_9002_2027_a.py"], ["blue_1", "red_1"]),
        (["lab_2_team_3_101_9001_a.py", "team_1_102_text.html"], ["lab_2_team_3", "team_1"]),
        (["cs_101_5001_900001_a.py", "red_5002_900002_a.py"], ["cs_101", "red"]),
        (["ann_101_9001_20271234_a.py", "bo_102_9002_1_2_a.py"], ["ann", "bo"]),
        (["ann_11_501_2027_a.py", "ann_11_502_notes.txt"], ["ann"]),
    ],
)
def test_numbers_in_canvas_group_names_and_file_names(file_names, expected):
    assert list(run_contest(dict.fromkeys(file_names, PAPER_BOT))) == expected


@pytest.mark.parametrize("number", [1, 2027])
def test_a_numbered_canvas_group_gets_its_result_and_feedback(number):
    roster = (
        f"Student,ID,Group\nA,101,red_{number}\nB,102,red_{number}\nC,103,b_{number}\nD,{number},"
    )
    files = {f"red_{number}_102_9001_a.py": PAPER_BOT, f"b_{number}_103_9002_a.py": SCISSORS_BOT}
    results = run_contest(files, roster, grading=write_file("a.yaml", "valid_points: 1"), out="run")
    assert results == {"A": "P", "B": "P", "C": "S", "D": "nothing was submitted"}
    with zipfile.ZipFile("run/feedback.zip") as archive:
        assert f"red_{number}_102_9001_feedback.html" in archive.namelist()
    assert rpsarena.play_match(f"red_{number}", "rock", from_run="run").score == 3


def test_an_anonymous_download_is_rejected_unless_the_roster_assigns_every_upload():
    files = {"anon_aB3xZ_501_a.py": PAPER_BOT, "anon_Qw9Lk_502_a.py": SCISSORS_BOT}
    roster = "Name,submission\nAnn Lee,{}\nBo Kim,{}"
    for first_upload in "", "anon_aB3xZ_501_a.py":
        with pytest.raises(rpsarena.InputError, match=r"is anonymous.*Omit --roster"):
            run_contest(files, roster.format(first_upload, ""))
    assert run_contest(files, roster.format(*files)) == {"Ann Lee": "P", "Bo Kim": "S"}


@pytest.mark.parametrize(
    ("header", "cells", "submitter", "is_owner"),
    [
        ("ID,Email", "S1,ann@example.org", ("Ann Lee", "S9", "other@example.org"), False),
        ("ID,Email", "S1,ann@example.org", ("Ann Orr", "S9", "ann@example.com"), False),
        ("ID,Room", "S1,", ("Ann Lee", "S9", "other@example.org"), False),
        ("ID,Room", "S1,", ("Zed Orr", "S1", "zed@example.org"), False),
        ("ID,Email", "S1,ann@example.org", ("Annie", "S9", "ann@example.org"), True),
        ("ID,Email", "S1,ann@example.org", ("Ann Lee", "S1", "other@example.org"), True),
        ("Room,GitHub", ",al", ("Ann Lee", "S9", "other@example.org"), True),
    ],
)
def test_a_gradescope_submitter_with_conflicting_ids_is_not_matched(
    header, cells, submitter, is_owner
):
    submitters = {"submission_1": submitter, "submission_2": ("Bo Kim", "S2", "bo@example.org")}
    metadata = {
        key: {":submitters": [dict(zip([":name", ":sid", ":email"], values, strict=True))]}
        for key, values in submitters.items()
    }
    files = {f"{key}/a.py": PAPER_BOT for key in submitters}
    files["submission_metadata.yml"] = json.dumps(metadata)
    roster = f"Name,{header}\nAnn Lee,{cells}\nBo Kim,{'S2' if 'ID' in header else ''},"
    result = run_contest(files, roster)["Ann Lee"]
    assert result == "P" if is_owner else "may be yours" in result


def list_entrants(roster=None, house_bots=(), **options):
    for name in "ann", "bo":
        write_file(f"class/{name}.py", create_bot("P", name))
    contest = rpsarena.contest("class", roster, house_bots, **OPTIONS, **options)
    return {row["name"]: row["status"] for row in contest.entrants}


@pytest.mark.parametrize("has_roster", [False, True])
def test_house_bots_in_the_download_are_not_graded(has_roster):
    write_file("class/boss.py", "import helper\noutput = helper.MOVE")
    write_file("class/helper.py", "MOVE = 'R'")
    write_file("class/easy.yaml", "strategy: markov1")
    write_file("class/course/hard.py", SCISSORS_BOT)
    rubric = write_file(
        "class/course/rubric.yaml", "opponents: [{bot: hard.py, min_mean_score: 1, points: 1}]"
    )
    roster = write_file("roster.csv", "Name\nann\nbo") if has_roster else None
    statuses = list_entrants(roster, ["class/boss.py", "class/easy.yaml"], grading=rubric)
    assert statuses == {"ann": "played", "bo": "played"}


def test_a_student_whose_file_is_a_house_bot_is_not_dropped():
    house_bot = write_file("class/cy/sparring.py", SCISSORS_BOT)
    write_file("class/cy/bot.py", "import sparring\n" + PAPER_BOT)
    with pytest.raises(rpsarena.InputError, match=r"the teacher's sparring\.py and bot\.py"):
        list_entrants(None, [house_bot])
    roster = write_file("roster.csv", "Name\nann\nbo\ncy")
    assert list_entrants(roster, [house_bot]) == dict.fromkeys(["ann", "bo", "cy"], "played")
