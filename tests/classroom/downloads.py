"""Small downloads whose bots play one move, so that a score identifies the selected file."""

from helpers import write_file

import rpsarena

OPTIONS = {"rounds": 3, "matches": 1, "seed": 1}
MOVES_BY_SCORE = {0: "R", 3: "P", -3: "S"}
CHANGED_BOT_WARNING = "has changed"
BROKEN_BOT = "def player(prev_play:\n"


def create_bot(move, author=""):
    return f"def player(prev_play):\n    return '{move}'  # {author}\n"


def run_contest(files, roster=None, **options):
    """Write `files` under class/, and return each row's move or, if it did not play, its reason."""
    for name, text in files.items():
        write_file(f"class/{name}", text)
    if isinstance(roster, str):
        roster = write_file("roster.csv", roster)
    contest = rpsarena.contest("class", roster, "rock", **OPTIONS, **options)
    return {
        row["name"]: row["reason"] or MOVES_BY_SCORE[row["vs_rock"]] for row in contest.entrants
    }
