"""Names that Windows or macOS cannot store give the same contest as on Linux."""

import ntpath
import unicodedata
from pathlib import Path

from downloads import MOVES_BY_SCORE, OPTIONS, create_bot
from helpers import read_csv_rows
from synthetic_class import create_zip

import rpsarena


def run_zipped_contest(files):
    Path("class.zip").write_bytes(create_zip(files))
    contest = rpsarena.contest("class.zip", with_bots="rock", out="run", **OPTIONS)
    return {
        row["name"]: row["reason"] or MOVES_BY_SCORE[row["vs_rock"]] for row in contest.entrants
    }


def test_forbidden_and_colliding_student_names_stay_distinct():
    moves = {"Ann": "R", "ann": "P", "CON": "S", "Bo Jr.": "P", 'Team: "A*?"': "S", "C:": "R"}
    files = {f"{name}/bot.py": create_bot(move, name) for name, move in moves.items()}
    assert run_zipped_contest(files) == moves
    pages = {row["name"]: row["feedback"] for row in read_csv_rows("run/entrants.csv")}
    assert (pages["Ann"], pages["ann"]) == ("feedback/ann.html", "feedback/ann-2.html")
    assert not any(map(ntpath.isreserved, pages.values()))
    assert len(list(Path("run/feedback").iterdir())) == len(moves)
    assert rpsarena.play_match('Team: "A*?"', "rock", from_run="run").score == -3


def test_names_that_differ_only_in_unicode_form_are_two_students():
    composed, decomposed = (unicodedata.normalize(form, "Zoë") for form in ("NFC", "NFD"))
    files = {f"{composed}/a.py": create_bot("P"), f"{decomposed}/a.py": create_bot("S")}
    assert sorted(run_zipped_contest(files).values()) == ["P", "S"]


def test_forbidden_and_colliding_file_names_are_reported_as_submitted():
    files = {
        "ann_1_10_aux.py": create_bot("P"),
        "bo_2_20_final?.py": create_bot("S"),
        "cy_3_30_BOT.py": create_bot("R", "first"),
        "cy_3_31_bot.py": create_bot("P", "second"),
        "di/src/v1:2/bot.py": create_bot("R"),
    }
    results = run_zipped_contest(files)
    assert [results[name] for name in ("ann", "bo", "di")] == ["P", "S", "R"]
    assert "several bots" in results["cy"] and "BOT.py" in results["cy"]
    bot_files = [row["bot_file"] for row in read_csv_rows("run/submissions.csv")]
    assert bot_files == ["aux.py", "final?.py", "", "src/v1:2/bot.py"]


def test_a_corrupt_nested_archive_fails_only_its_submission():
    nested = create_zip({"bot.py": create_bot("R"), "../outside.py": ""})
    results = run_zipped_contest({"ann/a.zip": nested, "bo/bot.py": create_bot("P")})
    assert results["bo"] == "P" and "outside its directory" in results["ann"]
