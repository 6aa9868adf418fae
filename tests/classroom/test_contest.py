import re
from pathlib import Path

import openpyxl
import pytest
from downloads import CHANGED_BOT_WARNING
from helpers import read_csv_rows, write_file
from synthetic_class import create_zip, get_submission, write_class

import rpsarena
from rpsarena.analysis.knockout import play_knockout
from rpsarena.system.shell import split_command

FAST_OPTIONS = {"rounds": 30, "matches": 2, "time_limit": 0.5}
SEED = 918273645
STUDENT_COUNT = 18


def read_without_aliases(path):
    """Aliases are random in each output directory."""
    return [row | {"alias": ""} for row in read_csv_rows(path)]


def test_every_layout_gives_the_same_rows_with_the_expected_statuses():
    tables = []
    for layout in "canvas", "moodle", "github":
        rpsarena.contest(
            *write_class(layout, layout, STUDENT_COUNT),
            "rock",
            seed=1,
            out=f"{layout}/run",
            **FAST_OPTIONS,
        )
        tables.append(read_without_aliases(f"{layout}/run/entrants.csv"))
    assert tables[0] == tables[1] == tables[2]
    entrants = tables[0]
    assert [row["status"] for row in entrants] == [
        get_submission(index)[1] for index in range(STUDENT_COUNT)
    ]
    assert all(bool(row["reason"]) == (index <= 8) for index, row in enumerate(entrants))
    assert "bot.py, line 1: syntax error" in entrants[0]["reason"]
    assert (entrants[9]["vs_rock"], entrants[10]["vs_rock"]) == ("30.0", "-30.0")
    assert {
        index: row["same_code_as"] for index, row in enumerate(entrants) if row["same_code_as"]
    } == {
        12: entrants[13]["name"],
        13: entrants[12]["name"],
    }
    assert entrants[3]["ID"] == "103" and entrants[3]["Section"] == "A"


def test_feedback_contains_no_seed_and_no_data_of_other_students():
    contest = rpsarena.contest(
        *write_class(".", "moodle", STUDENT_COUNT),
        "rock",
        knockout=5,
        seed=SEED,
        out="run",
        **FAST_OPTIONS,
    )
    pages = [Path("run", row["feedback"]).read_text("utf-8") for row in contest.entrants]
    for index, (row, page) in enumerate(zip(contest.entrants, pages, strict=True)):
        assert set(re.findall(r"Given\w+", page)) == {row["name"].split()[-1]}
        assert ("private text" in page) == (index == 8)
    assert "(bot.py, line 2)" in pages[8] and "plays paper 100% of the time" in pages[9]
    distributed_texts = [
        *pages,
        *(Path("run", name).read_text("utf-8") for name in ("report.html", "entrants.csv")),
    ]
    assert str(SEED) in Path("run/results.json").read_text("utf-8")
    assert not any(str(SEED) in text for text in distributed_texts)
    assert "Given" in Path("run/report.html").read_text("utf-8")
    anonymous_report = rpsarena.write_report("run", anonymous=True).read_text("utf-8")
    assert not re.search("Given|private text|bot\\.py|download", anonymous_report)
    rpsarena.contest(*write_class(".", "moodle", STUDENT_COUNT), "rock", out="run", **FAST_OPTIONS)
    assert "Given" not in Path("run/report.html").read_text("utf-8")


def test_a_late_entry_plays_only_its_own_matches_and_a_fault_can_be_reproduced(run_cli):
    for name in "ann", "bob", "cy":
        write_file(f"class/{name}.py", f"output = 'R'  # {name}")
    run_cli("contest", "class")
    write_file("class/di/bot.py", "output = 'P'\nassert not input")
    result = run_cli("contest", "class", status=3)
    assert "Reused 30 stored matches and played 30." in result.stderr
    command = re.search(r"^  rpsarena (.*)", result.stdout, re.M)[1]
    replay = run_cli(*split_command(command), status=3)
    assert "di forfeited" in replay.stdout and CHANGED_BOT_WARNING not in replay.stderr
    write_file("class/di/bot.py", "output = 'P'")
    assert CHANGED_BOT_WARNING in run_cli(*split_command(command)).stderr


def test_a_submission_that_matches_zero_or_two_roster_rows_fails():
    write_file("roster.csv", "Name\nSam Twin\nSam Twin\nAnn One\nBo Two\n")
    for name in "Sam Twin", "Stranger", "one_ann", "Bo Two":
        write_file(f"class/{name}.py", "output = 'R'")
    entrants = rpsarena.contest("class", "roster.csv", **FAST_OPTIONS).entrants
    assert [row["status"] for row in entrants] == ["missing"] * 2 + ["played"] * 2 + ["failed"] * 2
    assert "matches 2 rows" in entrants[4]["reason"] and "matches no row" in entrants[5]["reason"]


def test_the_summary_lists_unmatched_and_ambiguous_submissions(run_cli):
    write_file("roster.csv", "Name,ID,Email\nAnn One,1,\n王伟,2,\nCy,3,cy7@uni.edu\nDi Four,4,\n")
    stems = ["oneann_LATE_1_10_my", "_2_12_my", "cy7@uni.edu/my"]
    write_file("class/oneann_LATE_1_11_practice.py", "output = 'P'")
    for name in *stems, "fourdi_4_13_a", "Di Four", "stranger":
        write_file(f"class/{name}.py", f"output = 'R'  # {name}")
    result = run_cli(
        "contest", "class", "--roster", "roster.csv", "--rounds", 9, "--out", "run", status=3
    )
    summary = " ".join(result.stdout.split())
    assert "4 students: 3 played, 0 failed and 1 missing" in summary
    assert "'Di Four.py', 'fourdi_4_13_a.py' match one row" in summary
    assert "'stranger.py' matches no row" in summary and "Several bots came from Ann One" in summary
    assert "fourdi_4" not in Path("run/feedback/di-four-1.html").read_text("utf-8")
    ann_row = read_csv_rows("run/submissions.csv")[0]
    assert (ann_row["late"], ann_row["bot_file"], ann_row["other_bots"]) == (
        "True",
        "my.py",
        "practice.py",
    )
    assert re.search(
        "my.py.*practice.py", Path("run/feedback/ann-one.html").read_text("utf-8"), re.S
    )


def test_a_new_run_backs_up_edited_output_files():
    for name in "ann", "bob":
        write_file(f"class/{name}.py", "output = 'R'")
    for _ in range(2):
        rpsarena.contest("class", out="run", **FAST_OPTIONS)
    assert not Path("run/edited-1").exists()
    for name in "entrants.csv", "feedback/ann.html", "feedback/bob-marked.html", "report.html":
        write_file(f"run/{name}", "Well done")
    rpsarena.contest("class", out="run", **FAST_OPTIONS)
    backups = [path for path in Path("run/edited-1").rglob("*") if path.is_file()]
    assert [path.read_text("utf-8") for path in backups] == ["Well done"] * 3
    assert Path("run/feedback/bob-marked.html").read_text("utf-8") == "Well done"
    assert len(read_csv_rows("run/entrants.csv")) == 2
    write_file("run/report.html", "Class of May")
    for anonymous in False, True, False:
        rpsarena.write_report("run", anonymous=anonymous)
    assert Path("run/edited-2/report.html").read_text("utf-8") == "Class of May"
    assert not Path("run/edited-3").exists()


def test_a_roster_may_be_xlsx_or_text_in_an_excel_encoding():
    table = [
        ["Autumn term"],
        [],
        ["Surname", "First name", "Grade"],
        ["Ünal", "Zoë", 1],
        ["Two", "Bo", 2],
    ]
    workbook = openpyxl.Workbook()
    for row in table:
        workbook.active.append(row)
    workbook.save("a.xlsx")
    text = "\r\n".join(";".join(map(str, row)) for row in table)
    Path("b.csv").write_bytes(text.encode("cp1252"))
    Path("c.txt").write_bytes(text.replace(";", "\t").encode("utf-16"))
    for name in "unalzoe_1_1_a", "twobo_2_1_a":
        write_file(f"class/{name}.py", "output = 'R'")
    for roster in "a.xlsx", "b.csv", "c.txt":
        entrants = rpsarena.contest("class", roster, **FAST_OPTIONS).entrants
        assert [(row["name"], row["status"], row["Grade"]) for row in entrants] == [
            ("Zoë Ünal", "played", "1"),
            ("Bo Two", "played", "2"),
        ]


def test_a_bot_can_read_only_its_own_submission():
    write_file("class/ann/secret.py", "output = 'P'")
    write_file("class/__init__.py", "")
    write_file("class/eve/bot.py", "from ann import secret\noutput = 'R'")
    write_file("class/mal/bot.py", "output = open('stolen.txt').read()[10]")
    Path("class/mal/stolen.txt").symlink_to("../ann/secret.py")
    entrants = rpsarena.contest("class", with_bots="rock", **FAST_OPTIONS).entrants
    assert [row["name"] for row in entrants if row["status"] == "played"] == ["ann"]


def test_names_cannot_inject_formulas_html_or_paths():
    names = ["=1+1", "<b>x", "y"]
    files = {f"{name}_{index}_1_a.py": "output = 'R'" for index, name in enumerate(names)}
    Path("nested.zip").write_bytes(create_zip({"inner.zip": create_zip(files)}))
    write_file("roster.csv", "Name,ID,=x\n=1+1,0,@a\n<b>x,1,\n../../y,2,")
    rpsarena.contest("nested.zip", "roster.csv", out="run", knockout=3, **FAST_OPTIONS)
    entrants = read_csv_rows("run/entrants.csv")
    assert (entrants[0]["name"], entrants[0]["'=x"]) == ("'=1+1", "'@a")
    assert sorted(path.name for path in Path("run/feedback").iterdir()) == [
        "1-1.html",
        "b-x.html",
        "y.html",
    ]
    assert not any("<b>x" in path.read_text("utf-8") for path in Path("run").rglob("*.html"))


@pytest.mark.parametrize("entrant_count", [2, 3, 5, 8, 13])
def test_a_bracket_terminates_and_the_top_seeds_meet_in_the_final(entrant_count):
    pairings = play_knockout(
        [str(seed) for seed in range(1, entrant_count + 1)], lambda pairs: [0] * len(pairs)
    )
    assert len(pairings) == entrant_count - 1
    assert pairings[-1][:5] == ("final", "1", "2", 0, "1")
    first_stage = [pairing for pairing in pairings if pairing.stage == pairings[0].stage]
    assert {pairing.seed_a + pairing.seed_b for pairing in first_stage} == {
        2 ** (entrant_count - 1).bit_length() + 1
    }


def test_the_knockout_plays_new_matches_that_do_not_affect_the_standings():
    for name, source in {"a": "output = 'R'", "b": "output = 'P'", "c": "output = 'S'"}.items():
        write_file(f"class/{name}.py", source)
    contest = rpsarena.contest("class", knockout=3, out="run", **FAST_OPTIONS)
    assert [
        (row["bot_a"], row["bot_b"], row["score"], row["winner"])
        for row in read_csv_rows("run/bracket.csv")
    ] == [("b", "c", "-60", "c"), ("a", "c", "60", "a")]
    assert len(read_csv_rows("run/matches.csv")) == 6 and contest.results.played_count == 10


def test_the_summary_of_100_entrants_has_under_40_lines(run_cli):
    write_file("sweep.yaml", f"strategy: markov1\nsweep: {{focus: {list(range(1, 101))}}}")
    result = run_cli("tournament", "sweep.yaml", "--matches", 1, "--rounds", 10)
    assert len(result.stdout.splitlines()) < 40


def test_trials_that_finish_after_the_matches_start_do_not_change_the_results(monkeypatch):
    download, roster = write_class(".", "canvas", STUDENT_COUNT)
    rpsarena.contest(download, roster, "rock", seed=1, out="waited", **FAST_OPTIONS)
    monkeypatch.setattr("rpsarena.engine.preflight.TRIAL_WAIT_SECONDS", 0.2)
    rpsarena.contest(download, roster, "rock", seed=1, out="started", **FAST_OPTIONS)
    for name in "entrants.csv", "matches.csv":
        assert read_without_aliases(f"waited/{name}") == read_without_aliases(f"started/{name}")


def test_earlier_run_directories_are_not_treated_as_submissions(run_cli):
    for name in "ann", "bob":
        write_file(f"{name}.py", "output = 'R'")
    for out in [], ["--out", "first"], ["--out", "second"]:
        run_cli("contest", ".", "--rounds", 10, *out)
    assert [row["name"] for row in read_csv_rows("second/entrants.csv")] == ["ann", "bob"]
