"""A small class with a rubric, and the function that grades it."""

import csv
import os

from downloads import BROKEN_BOT, create_bot
from helpers import write_file

import rpsarena

RUBRIC = """
    assignment: RPS Contest
    valid_points: 4
    opponents:
      - {bot: rock, min_mean_score: 5, points: 6}
    rank_points: 2.5
    late_penalty: 2
"""
# Against rock they score 10, -10 and 0. Lee has a namesake, and Fox submits nothing.
BOTS = [create_bot("P"), create_bot("S"), create_bot("R"), BROKEN_BOT]
NAMES = ["Ann Lee", "Ann Lee", "José Núñez, Jr.", "=Di Orr", "Cy Fox"]
CANVAS_FILES = [
    "leeann_11_501_RPS.py",
    "leeann_LATE_12_502_RPS.py",
    "nunezjrjose_13_503_RPS.py",
    "orrdi_14_504_RPS.py",
]
MOODLE_FILES = [
    f"{name}_{11 + index}_assignsubmission_file/RPS.py" for index, name in enumerate(NAMES[:4])
]


def grade_class(file_names, bots=BOTS, rubric=RUBRIC, separator=",", **options):
    """Return the rows of grades.csv."""
    for name, source in zip(file_names, bots, strict=True):
        write_file(f"class/{name}", source)
    roster = "roster.csv" if os.path.exists("roster.csv") else None
    options = {"rounds": 10, "matches": 2, "seed": 1} | options
    rpsarena.contest(
        "class", roster, grading=write_file("rubric.yaml", rubric), out="run", **options
    )
    with open("run/grades.csv", encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=separator))
