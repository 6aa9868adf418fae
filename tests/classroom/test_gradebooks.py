"""The files that import grades and feedback into Canvas, Moodle or another roster."""

import csv
import os
import re
import zipfile

import pytest
from graded_class import BOTS, CANVAS_FILES, MOODLE_FILES, NAMES, grade_class
from helpers import read_csv_rows, write_file

import rpsarena


def write_roster(rows, separator=","):
    with open("roster.csv", "w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)


def write_canvas_roster(separator=",", assignment="RPS Contest (7001)"):
    header = [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Section",
        "Notes",
        "Quiz (7000)",
        assignment,
        "Current Score",
        "entry",
    ]
    rows = [
        [name, 11 + index, f"00{index}", f"u{index}", "A", "note", 3, "", 50, ""]
        for index, name in enumerate(NAMES)
    ]
    maxima = ["    Points Possible", *[""] * 5, "5.00", "12.50", "(read only)", ""]
    write_roster([header, [*[""] * 6, "Manual Posting"], maxima, *rows], separator)


@pytest.mark.parametrize("separator", ",;")
def test_canvas_gets_its_identifying_columns_and_only_the_graded_assignment(separator):
    write_canvas_roster(separator)
    header, maxima, *rows = grade_class(CANVAS_FILES, separator=separator)
    # Its importer needs Student and ID first, Section last, and rows of one length.
    assert header == [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Section",
        "RPS Contest (7001)",
    ]
    assert maxima == ["Points Possible", "", "", "", "", "12.50"]
    assert [row[1:] for row in rows] == [
        [str(11 + index), f"00{index}", f"u{index}", "A", grade]
        for index, grade in enumerate(["12.5", "2", "5.25", "0", "0"])
    ]
    assert [row[0] for row in rows] == [name.replace("=", "'=") for name in NAMES]
    entrants = read_csv_rows("run/entrants.csv")
    assert [float(row["grade"]) for row in entrants] == [12.5, 2, 5.25, 0, 0]
    assert "syntax error" in entrants[3]["reason"] and entrants[4]["reason"]
    # It takes a returned file's first two numbers as the user's id and the attachment's.
    with zipfile.ZipFile("run/feedback.zip") as archive:
        numbers = [re.findall(r"(?<=_)\d+(?=_)", name) for name in archive.namelist()]
        assert numbers == [[str(11 + index), str(501 + index)] for index in range(4)]
        assert "2 of 12.5" in archive.read("leeann_LATE_12_502_feedback.html").decode()


def test_a_new_canvas_assignment_gets_its_maximum_but_a_misspelling_is_rejected():
    write_canvas_roster(assignment="Essay (7002)")
    header, maxima, *_ = grade_class(CANVAS_FILES)
    assert (header[5:], maxima[5:]) == (["RPS Contest"], ["12.5"])
    write_canvas_roster(assignment="RPS Contest 1 (7002)")
    with pytest.raises(rpsarena.InputError, match="Did you mean 'RPS Contest 1'"):
        grade_class(CANVAS_FILES)


@pytest.mark.parametrize(
    ("header", "participant"),
    [
        (
            "Identifier,Full name,Status,Grade,Maximum Grade,"
            "Last modified (grade),Feedback comments",
            "Participant ",
        ),
        (
            "ID,Vollständiger Name,Status,Bewertung,Bestwertung,"
            "Zuletzt geändert (Bewertung),Feedback als Kommentar",
            "Teilnehmer/in",
        ),
    ],
)
def test_a_moodle_worksheet_keeps_its_columns(header, participant):
    rows = [
        [f"{participant}{11 + index}", name, "Submitted", "", "20.00", "-", ""]
        for index, name in enumerate(NAMES)
    ]
    rows[1][2] = "Submitted for grading - 2 hours late"
    rows[2][6] = "The teacher's own"
    write_roster([header.split(","), *rows])
    actual_header, *actual = grade_class(MOODLE_FILES)
    assert actual_header == header.split(",")
    assert [row[3] for row in actual] == ["12.5", "2", "5.25", "0", "0"]
    assert [(row[0], row[5]) for row in actual] == [(row[0], "-") for row in rows]
    assert actual[2][6] == "The teacher's own" and actual[4][6].endswith("nothing was submitted]")
    # Its importer splits a directory's name at underscores: name, participant, type and plugin.
    names = zipfile.ZipFile("run/feedback.zip").namelist()
    assert [name.split("/")[0].split("_")[1:] for name in names] == [
        [str(11 + index), "assignsubmission", "file"] for index in range(4)
    ]
    with pytest.raises(rpsarena.InputError, match="Moodle would silently skip"):
        grade_class(MOODLE_FILES, rubric="valid_points: 21")


def test_a_moodle_gradebook_omits_other_grades_and_an_ambiguous_owner_gets_none():
    header = [
        "First name",
        "Last name",
        "Email address",
        "Quiz: One (Real)",
        "Assignment: RPS Contest (Real)",
        "Course total (Real)",
    ]
    rows = [
        [*name.split(" ", 1), f"u{index}@example.org", "1.00", "-", "1.00"]
        for index, name in enumerate(NAMES)
    ]
    write_roster([header, *rows])
    actual_header, *actual = grade_class(MOODLE_FILES)
    assert actual_header == [*header[:3], header[4]]
    assert [row[2:] for row in actual] == [
        [f"u{index}@example.org", grade] for index, grade in enumerate(["-", "-", "6.5", "0", "0"])
    ]


def test_any_other_roster_keeps_all_columns_and_gains_the_grade():
    write_roster([["Name", "Grade", "Room"], ["ann", "B", "1"], ["bo", "A", "2"]], "\t")
    assert grade_class(["ann.py", "bo.py"], BOTS[:2], separator="\t") == [
        ["Name", "Grade", "Room", "RPS Contest"],
        ["ann", "B", "1", "12.5"],
        ["bo", "A", "2", "6.5"],
    ]
    os.remove("roster.csv")
    assert grade_class(["ann.py", "bo.py"], BOTS[:2]) == [
        ["name", "grade"],
        ["ann", "12.5"],
        ["bo", "6.5"],
    ]


def test_an_empty_column_of_another_name_does_not_receive_the_grade():
    write_roster([["Name", "Note"], ["ann", ""], ["bo", ""]])
    assert grade_class(["ann.py", "bo.py"], BOTS[:2])[:2] == [
        ["Name", "Note", "RPS Contest"],
        ["ann", "", "12.5"],
    ]


def test_a_rubric_without_an_assignment_does_not_overwrite_the_only_one():
    write_roster([["Student", "ID", "Section", "Quiz (7000)"], ["Ann Lee", 11, "A", 3]])
    with pytest.raises(rpsarena.InputError, match="assignment: it must name one column"):
        grade_class(CANVAS_FILES, rubric="valid_points: 1")


def test_an_edited_canvas_export_returns_to_the_importers_layout():
    write_roster(
        [
            ["entry", "ID", "Student", "Team", "Section", "Quiz (7000)", "RPS Contest (7001)"],
            ["", "", "Points\N{NO-BREAK SPACE}Possible", "", "", "5", "12.5"],
            ["", 11, "Ann Lee", "", "A", 3, ""],
        ],
        "\t",
    )
    assert grade_class(CANVAS_FILES[:1], BOTS[:1]) == [
        ["Student", "ID", "Section", "RPS Contest (7001)"],
        ["Points Possible", "", "", "12.5"],
        ["Ann Lee", "11", "A", "12.5"],
    ]


def test_a_rerun_on_an_edited_worksheet_replaces_only_the_generated_comment():
    header = ["Identifier", "Full name", "Grade", "Maximum Grade", "Feedback comments"]
    rows = [[f"Participant {number}", "Ann Lee", "", "20", ""] for number in (11, 12)]
    write_roster([header, *rows])
    _, *rows = grade_class(MOODLE_FILES[:1], BOTS[:1])
    assert "nothing was submitted" in rows[1][4]
    rows[1][4] = f"- See me. {rows[1][4]} Thanks."
    write_roster([["submission", *header], *(["", *row] for row in rows)], ";")
    actual_header, _, row = grade_class(MOODLE_FILES[:2], BOTS[:2])
    assert actual_header == header
    assert row[2:] == [
        "6.5",
        "20",
        "- See me. [Contest: Plays without a fault: 4 of 4; Scores 5 against rock: 0 of 6; "
        "Rank: 2.5 of 2.5] Thanks.",
    ]


def write_override_roster(*rows):
    header = ["Student", "ID", "Section", "RPS Contest (7001)", "submission"]
    write_roster([header, *([name, user_id, "A", "", upload] for name, user_id, upload in rows)])


def test_the_page_of_a_reassigned_submission_does_not_go_to_its_uploader():
    write_override_roster(
        ("Ann Lee", 11, ""), ("Cy Fox", 15, CANVAS_FILES[0]), ("Di Orr", 14, CANVAS_FILES[3])
    )
    grade_class([CANVAS_FILES[0], CANVAS_FILES[3]], BOTS[:2])
    names = zipfile.ZipFile("run/feedback.zip").namelist()
    assert names == ["cy-fox.html", "orrdi_14_504_feedback.html"]


def test_a_replaced_submission_does_not_go_to_a_namesake():
    write_override_roster(("Ann Lee", 11, "emailed.py"), ("Ann Lee", 12, ""))
    _, *rows = grade_class([CANVAS_FILES[0], "emailed.py"], BOTS[:2])
    assert [row[3] for row in rows] == ["6.5", "0"]
    assert "is from Ann Lee" in read_csv_rows("run/entrants.csv")[2]["reason"]


def test_a_namesake_outside_the_roster_does_not_give_a_student_their_grade():
    write_override_roster(("Ann Lee", 12, ""), ("Di Orr", 14, ""))
    _, *rows = grade_class([CANVAS_FILES[0], CANVAS_FILES[3]], BOTS[:2])
    assert [row[3] for row in rows] == ["", "6.5"]


def test_an_unmatched_submission_does_not_change_a_students_alias():
    write_roster([["Name", "submission"], ["ann", "ann.py"]])
    grade_class(["ann.py"], BOTS[:1])
    alias = read_csv_rows("run/entrants.csv")[0]["alias"]
    grade_class(["ann/old.py"], BOTS[:1])
    assert read_csv_rows("run/entrants.csv")[0]["alias"] == alias


@pytest.mark.parametrize(
    ("prefixes", "expected_grade"), [(("teamred", "teamblue"), ""), (("leeann", "kimbo"), "0")]
)
def test_a_possible_teammate_is_not_graded_as_missing(prefixes, expected_grade, run_cli):
    write_file("roster.csv", "name,ID\nAnn Lee,1\nBo Kim,2\nCy Fox,3")
    file_names = [f"{prefix}_{index}_50_RPS.py" for index, prefix in enumerate(prefixes, 1)]
    assert grade_class(file_names, BOTS[:2])[-1] == ["Cy Fox", "3", expected_grade]
    result = run_cli("contest", "class", "--roster", "roster.csv", "--grading", "rubric.yaml")
    assert ("'Group'" in result.stdout) == (not expected_grade)
