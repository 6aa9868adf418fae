import shutil
from pathlib import Path

import openpyxl
import pytest
from downloads import BROKEN_BOT, CHANGED_BOT_WARNING, OPTIONS, create_bot, run_contest
from helpers import CASES, read_csv_rows

import rpsarena
from rpsarena.core.errors import InputError

PAPER_BOT = create_bot("P")
SCISSORS_BOT = create_bot("S")
MISSING_REASON = "nothing was submitted"
CANVAS_HEADER = "Student,ID,SIS User ID,SIS Login ID,Section,GitHub setup (7)\n"


def create_worksheet(names, groups=None):
    lines = ["Identifier,Full name,Group" if groups else "Identifier,Full name"]
    for index, name in enumerate(names):
        lines.append(f"Participant {index + 1},{name}" + (f",{groups[index]}" if groups else ""))
    return "\n".join(lines)


def create_moodle_files(bots):
    return {f"{prefix}_assignsubmission_file/RPS.py": text for prefix, text in bots.items()}


def write_workbook(sheets):
    workbook = openpyxl.Workbook()
    for title, table in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in table:
            sheet.append(row)
    workbook.save("roster.xlsx")
    return Path("roster.xlsx")


def test_moodle_teams_case(run_cli):
    shutil.copytree(CASES / "contests" / "moodle_teams", "class")
    roster = CASES / "contests" / "moodle_teams.csv"
    rpsarena.contest("class", roster, out="run", knockout=2, **OPTIONS)
    assert [
        (row["name"], row["team"], row["mean_score"], row["same_code_as"])
        for row in read_csv_rows("run/entrants.csv")
    ] == [
        ("Ann Lee", "Team Blue", "-3.0", ""),
        ("Bo Kim", "Team Red", "3.0", ""),
        ("Cy Fox", "Team Red", "3.0", ""),
    ]
    assert len(read_csv_rows("run/matches.csv")) == 1
    assert [row["bot_file"] for row in read_csv_rows("run/submissions.csv")] == ["RPS.py"] * 3
    page = Path("run/feedback/cy-fox.html").read_text("utf-8")
    assert "Team Red" in page and "1 of 2" in page and "won the final" in page
    assert "Team Blue" not in page and "Kim" not in page
    result = run_cli("match", "Team Red", "Team Blue", "--from", "run")
    assert "Team Red led by 3" in result.stdout and CHANGED_BOT_WARNING not in result.stderr


@pytest.mark.parametrize("separator", ["/", "_"])
@pytest.mark.parametrize("default_group", ["Default group", ""])
def test_each_member_has_the_result_of_the_team(separator, default_group):
    groups = ["red_team", "red_team", "2", "2", default_group, default_group, "Idle", "A", "A"]
    bots = {
        "red team_7": PAPER_BOT,
        "2_1": BROKEN_BOT,
        "Default group": SCISSORS_BOT,
        "A_2": PAPER_BOT,
    }
    files = {f"{key}_assignsubmission_file{separator}RPS.py": text for key, text in bots.items()}
    results = list(run_contest(files, create_worksheet("ABCDEFGHI", groups)).values())
    error = results[2]
    assert "syntax error" in error
    assert results == ["P", "P", error, error, "S", "S", MISSING_REASON, "P", "P"]


def test_groups_with_similar_names():
    roster = create_worksheet("ABCD", ["Team 1.1", "Team 11", "x_y", "x y"])
    files = create_moodle_files(
        {"Team 1.1_5": PAPER_BOT, "Team 11_6": SCISSORS_BOT, "x y_7": PAPER_BOT}
    )
    results = run_contest(files, roster)
    assert (results["A"], results["B"]) == ("P", "S")
    assert "matches the groups x y, x_y" in results["x y"]
    assert "may be yours" in results["C"] and "may be yours" in results["D"]


@pytest.mark.parametrize("team", ["Team Red", "Team Lee", "红队", "1"])
def test_a_team_number_is_not_a_participant_id(team):
    files = create_moodle_files({f"{team}_1": PAPER_BOT, "Blue_2": PAPER_BOT})
    with pytest.raises(InputError, match=r"id of Ann Lee, but a different name.*'Group'"):
        run_contest(files, create_worksheet(["Ann Lee", "王伟"]))


@pytest.mark.parametrize("groups", [None, ["Bo Kim", "Bo Kim", "T", "T", "T", "T"]])
def test_individual_moodle_submissions_ignore_tutorial_groups(groups):
    names = ["Ann Lee", "Bo Kim", "王伟", "Ivan Petrov", "Jürgen Müller", "Cy Fox"]
    prefixes = ["Ann B. Lee_1", "Bo Kim_2", "王伟_3", "Иван Петров_4", "Juergen Mueller_5"]
    bots = dict.fromkeys(prefixes, PAPER_BOT) | {"Zed Other_6": PAPER_BOT, "T_99": SCISSORS_BOT}
    results = run_contest(create_moodle_files(bots), create_worksheet(names, groups))
    assert [results[name] for name in names[:5]] == ["P"] * 5
    assert "may be yours" in results["Cy Fox"] and "id of Cy Fox" in results["Zed Other"]


@pytest.mark.parametrize("names", [["Ann Lee", "Bo Kim"], ["", ""]])
def test_blind_marking(names):
    files = create_moodle_files({"Participant_2": PAPER_BOT, "Participant_1": SCISSORS_BOT})
    assert list(run_contest(files, create_worksheet(names)).values()) == ["S", "P"]


def test_canvas_groups_and_individuals():
    roster = "Student,ID,Group\nA,1,Team Red\nB,2,Team Red\nC,3,\nD,4,Team Blue\nE,5,Idle"
    files = {
        "teamred_2_10_RPS.py": PAPER_BOT,
        "nickname_3_11_RPS.py": SCISSORS_BOT,
        "teamblue_5_12_RPS.py": PAPER_BOT,
    }
    results = run_contest(files, roster)
    assert [results[name] for name in "ABC"] == ["P", "P", "S"]
    assert "id of E, who is not in the group Team Blue" in results["teamblue"]


def test_repositories_case():
    case_directory = CASES / "contests"
    contest = rpsarena.contest(
        case_directory / "repositories", case_directory / "repositories.csv", **OPTIONS
    )
    assert [(row["name"], row["status"]) for row in contest.entrants] == [
        ("Ann Lee", "played"),
        ("bokim", "played"),
        ("Cy Fox", "played"),
        ("S4", "missing"),
    ]


def test_only_canvas_rows_and_repeated_headers_are_dropped():
    lines = [
        ",,,,,Manual Posting",
        "    Points Possible,,,,,20.00",
        '"Lee, Ann",11,S1,alee,A,',
        '"Lee, Ann",11,S1,alee,B,',
        ",,,,,",
        CANVAS_HEADER.strip(),
        "Short",
        ",12,S2,bkim,A,",
        ",13",
        ",,,,C,",
        "Points Possible,14,S4,pp,A,",
        "Test Student,15,S5,ts,A,",
        "Student,16,S6,st,A,",
        f'"Student, Test",99,,{"3f" * 20},A,',
    ]
    files = {"leeann_11_1_RPS.py": PAPER_BOT, "kimbo_12_2_RPS.py": SCISSORS_BOT}
    results = run_contest(files, CANVAS_HEADER + "\n".join(lines))
    missing = ["Short", "13", "row 11", "Points Possible", "Test Student", "Student"]
    expected = {"Lee, Ann (1)": "P", "Lee, Ann (2)": "P", "bkim": "S"}
    assert results == expected | dict.fromkeys(missing, MISSING_REASON)


@pytest.mark.parametrize(
    ("roster", "expected"),
    [
        ("Name\nAnn Lee\nTest Student\nKim, Bo", ["Test Student", "Kim, Bo"]),
        ("Name,Email\nAnn Lee,\n,bo@example.org", ["bo@example.org"]),
        ("Name,ID,Role\nAnn Lee,1\nBo Kim,2,Student,late", ["Bo Kim"]),
        ("First name,Last name,Name\nAnn,Lee,\n,,Bo Kim", ["Bo Kim"]),
    ],
)
def test_rows_of_other_rosters_are_kept(roster, expected):
    results = run_contest({"Ann Lee.py": PAPER_BOT}, roster)
    assert results == {"Ann Lee": "P"} | dict.fromkeys(expected, MISSING_REASON)


def test_all_sheets_of_a_workbook_are_read(caplog):
    roster = write_workbook(
        {
            "Notes": [["Due on Friday"]],
            "Section A": [["Name", "ID"], ["Ann Lee", 1], ["Bo Kim", 2]],
            "Section B": [["Name", "ID"], ["Cy Fox", 3], ["Bo Kim", 4]],
            "Accounts": [["Name", "GitHub"], ["Lee, Ann", "al"], ["Cy Fox", "cf"], ["Di Orr"]],
        }
    )
    results = run_contest({"al.py": PAPER_BOT, "4.py": SCISSORS_BOT}, roster)
    missing = dict.fromkeys(["Bo Kim (1)", "Cy Fox", "Di Orr"], MISSING_REASON)
    assert results == {"Ann Lee": "P", "Bo Kim (2)": "S"} | missing
    assert "sheet Notes: skipped" in caplog.text


@pytest.mark.parametrize(
    "summary",
    [
        *("Total,,,7", "TOTAL:,2,2,", ",Total,,7", "Class average,,,3.5", "Section A Total,,,7"),
        *("Sum,,,7", "2 students,,,", ",,,7", "Mean,,,3.5\nMin,,,3\nMax,,,4", "Gesamt,,,7"),
    ],
)
def test_summary_rows_are_not_students(summary, caplog):
    roster = f"Name,ID,Email,Quiz\nAnn Lee,1,a@example.org,3\nBo Kim,2,b@example.org,4\n{summary}"
    assert run_contest({"Ann Lee.py": PAPER_BOT}, roster) == {
        "Ann Lee": "P",
        "Bo Kim": MISSING_REASON,
    }
    assert "ignored as summary rows: line 4" in caplog.text


def test_a_summary_row_does_not_hide_a_moodle_worksheet():
    roster = "Identifier,Full name,Grade\nParticipant 1,Ann Lee,\nParticipant 2,Ann Lee,\nTotal,2,"
    results = run_contest(create_moodle_files({"Ann Lee_2": PAPER_BOT}), roster)
    assert results == {"Ann Lee (1)": MISSING_REASON, "Ann Lee (2)": "P"}


def test_students_with_names_like_summary_labels_are_kept():
    roster = "Name,Login,Quiz\nAnn Lee,,1\nMax,,1\nLi Sum,,2\nMean,m1,3\nTotal,t1,4\n,average_joe,5"
    names = ["Max", "Li Sum", "Mean", "Total", "average_joe"]
    expected = {"Ann Lee": "P"} | dict.fromkeys(names, MISSING_REASON)
    assert run_contest({"Ann Lee.py": PAPER_BOT}, roster) == expected


def test_the_owner_of_a_misspelled_submission_is_not_missing():
    files = {"Ann Lee.py": PAPER_BOT, "Jon Smyth.py": SCISSORS_BOT}
    results = run_contest(files, "Name\nAnn Lee\nJohn Smith\nCy Fox")
    assert "may be yours" in results["John Smith"] and results["Cy Fox"] == MISSING_REASON
