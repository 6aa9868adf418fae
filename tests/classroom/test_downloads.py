"""Each system's download, the teacher's overrides, and `check --submission`."""

import pytest
from downloads import OPTIONS, create_bot, run_contest
from helpers import CASES, write_file

import rpsarena

CONTESTS = CASES / "contests"
ROSTER = "Name,ID,Login,Email\nAnn Lee,S1,a_lee,ann@example.org\nBo Kim,S2,b-kim,bo@example.org\n"
PAPER_BOT = create_bot("P")
SCISSORS_BOT = create_bot("S")


def run_case(download, roster=None, **options):
    contest = rpsarena.contest(
        CONTESTS / download, roster and CONTESTS / roster, **OPTIONS, **options
    )
    assert {row["status"] for row in contest.entrants} <= {"played", "missing"}
    return [row["name"] for row in contest.entrants if row["status"] == "played"], contest


@pytest.mark.parametrize("download", ["gradescope", "blackboard", "brightspace"])
def test_a_download_matches_a_canvas_roster_and_needs_none(download):
    assert run_case(download, "canvas.csv")[0] == ["Lee, Ann", "Kim, Bo"]
    assert run_case(download)[0] == ["Ann Lee", "Bo Kim"]


def test_canvas_anonymous_files_are_grouped_by_student():
    _, contest = run_case("canvas_anonymous")
    assert {row["name"]: row["late"] for row in contest.submissions} == {
        "Qw9Lk": False,
        "aB3xZ": False,
        "h7TTp": True,
    }


@pytest.mark.parametrize(
    "roster",
    [
        (CONTESTS / "moodle_german.csv").read_text("utf-8"),
        "識別子,フルネーム,評点\n参加者501,Ann Lee,\n参加者502,Bo Kim,\n",
        "Kurssi\nTunniste;Koko nimi;Arvosana\nOsallistuja 501;Ann Lee;\nOsallistuja 502;Bo Kim;\n",
    ],
)
def test_a_moodle_worksheet_is_read_in_any_language(roster):
    path = write_file("roster.csv", roster).absolute()
    assert run_case("moodle", path)[0] == ["Ann Lee", "Bo Kim"]


def test_columns_can_be_named_and_an_unknown_header_is_rejected():
    files = {"k17.py": PAPER_BOT, "k18.py": SCISSORS_BOT}
    roster = "Tunnus,Opiskelija\nk17,Ann Lee\nk18,Bo Kim\n"
    with pytest.raises(rpsarena.InputError, match="use --name-column or --id-column"):
        run_contest(files, roster)
    with pytest.raises(rpsarena.InputError, match="no column 'Nimi' among Tunnus"):
        run_contest(files, roster, name_column="Nimi")
    moves = run_contest(files, roster, name_column="opiskelija", id_column="Tunnus")
    assert moves == {"Ann Lee": "P", "Bo Kim": "S"}


@pytest.mark.parametrize(
    "files",
    [
        {
            "Week_1_a_lee_attempt_2026-11-01-10-11-12_old.py": SCISSORS_BOT,
            "Week_1_a_lee_attempt_2026-11-02-09-11-12_new.py": PAPER_BOT,
            "Week_1_a_lee_attempt_2026-11-02-09-11-12.txt": "Name: Ann Lee (a_lee)",
            "Week_1_b-kim_attempt_2026-11-02-10-11-12_bot.py": SCISSORS_BOT,
        },
        {
            "41-7 - Ann Lee - Nov 2, 2026 1059 AM/bot.py": SCISSORS_BOT,
            "41-7 - Ann Lee - Nov 2, 2026 111 PM/bot.py": PAPER_BOT,
            "42-7 - Kim, Bo - Nov 2, 2026 900 AM - bot.py": SCISSORS_BOT,
            "index.html": "",
        },
        {
            "cs-1-rps-a_lee/bot.py": PAPER_BOT,
            "cs-1-rps-b-kim/bot.py": SCISSORS_BOT,
            "other/README.md": "",
            "scores.csv": "username,score",
        },
    ],
    ids=["blackboard", "brightspace", "classroom50"],
)
def test_the_latest_upload_plays_and_a_systems_own_files_do_not(files):
    moves = run_contest(files, ROSTER)
    assert {name: moves[name] for name in moves.keys() - {"other"}} == {
        "Ann Lee": "P",
        "Bo Kim": "S",
    }


def test_a_classroom_50_roster_needs_only_usernames_and_its_staff_are_excluded():
    files = {"cs-rps-ann/bot.py": PAPER_BOT, "cs-rps-bo/bot.py": ""}
    moves = run_contest(files, "username,role\nann,student\nbo,\nhead,teacher\n")
    assert moves.keys() == {"ann", "bo"} and moves["ann"] == "P"
    assert moves["bo"].startswith("no bot found in the submission")


@pytest.mark.parametrize("roster", [None, ROSTER])
def test_a_gradescope_group_plays_once(roster):
    metadata = """
        submission_7:
          :submitters:
          - {":name": Ann Lee, ":sid": S1}
          - {":name": Bo Kim, ":email": bo@example.org}
          :results: !ruby/object:Results {score: 1}
    """
    files = {"submission_7/bot.py": PAPER_BOT, "submission_metadata.yml": metadata}
    assert run_contest(files, roster) == {"Ann Lee": "P", "Bo Kim": "P"}


def test_entry_selects_a_class_and_the_error_advises_it():
    with pytest.raises(rpsarena.InputError, match=r"ann: rps.py: .* as in --entry :ReflectPlayer"):
        run_case("several_classes")
    for entry in ":ReflectPlayer", "RPS.py:ReflectPlayer":
        assert run_case("several_classes", entry=entry)[0] == ["ann", "bo"]


def test_the_roster_overrides_a_students_submission_and_entry(run_cli):
    files = {
        "Ann Lee/a.py": PAPER_BOT,
        "Ann Lee/b.py": SCISSORS_BOT,
        "Bo Kim/a.py": create_bot("R"),
        "unnamed/a.py": PAPER_BOT,
        "unnamed/b.py": SCISSORS_BOT,
        "Cy Fox/c.py": PAPER_BOT,
    }
    roster = "Name,submission,entry\nAnn Lee,,b.py\nBo Kim,Unnamed/,\nCy Fox,,\n"
    moves = run_contest(files, roster, entry="a.py", out="run")
    assert [moves["Ann Lee"], moves["Bo Kim"]] == ["S", "P"]
    assert moves["Cy Fox"] == "the submission has no file a.py. Its files are: c.py."
    assert "has changed" not in run_cli("match", "Ann Lee", "rock", "--from", "run").stderr
    with pytest.raises(rpsarena.InputError, match="gives Bo Kim the submission 'nothing'"):
        run_contest(files, roster.replace("Unnamed/", "nothing"))


def test_check_and_contest_select_the_same_file():
    _, contest = run_case("with_opponents")
    assert [row["bot_file"] for row in contest.submissions] == ["my.py", "my.py"]
    (result,) = rpsarena.check(CONTESTS / "with_opponents/rps-alee", submission=True, rounds=3)
    assert (result.bot_file, result.problem) == ("my.py", "")


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": PAPER_BOT, "b.py": SCISSORS_BOT},
        {"a.py": "def player(prev_play): return 1 / 0"},
        {"a.yaml": "strategy: westley"},
        {"notes.txt": ""},
    ],
)
def test_check_and_contest_give_the_same_reason(files):
    download = {f"ann/{name}": text for name, text in files.items()} | {
        "bo/other.py": create_bot("R")
    }
    reason = run_contest(download)["ann"]
    assert len(reason) > 1 and rpsarena.check("class/ann", submission=True)[0].problem == reason
