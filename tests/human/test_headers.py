"""Header detection, and columns selected by position."""

import openpyxl
import pytest
from helpers import write_file
from recorded_games import (
    CODES,
    GAMES,
    HEADER,
    POSITIONS,
    count_skipped_rounds,
    read_error,
    read_games,
)


def test_headerless_case_is_read_by_position(run_cli):
    arguments = GAMES / "headerless.txt", "--codes", CODES
    positions = "--move-column", 1, "--opponent-column", 2
    assert "10 rounds" in run_cli("replay", *arguments, "rock", *positions).stdout
    output = run_cli("people", *arguments, *positions).stdout
    assert "10 rounds" in output and "90.0%" in output
    message = run_cli("people", *arguments, status=2).stderr
    assert "no header row" in message and "--move-column 1" in message


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " "])
@pytest.mark.parametrize("spellings", ["RPS", ("rock", "paper", "scissors"), "012", "123"])
@pytest.mark.parametrize("header", [[], ["mine", "theirs"], ["move", "opponent_move"]])
@pytest.mark.parametrize("title", ["", "Pilot study\n\n", "Rock, Paper, Scissors\n"])
def test_positions_read_every_data_row_and_no_other(separator, spellings, header, title):
    rows = [[spellings[a], spellings[b]] for a, b in [(1, 2), (0, 1), (0, 0), (2, 1)]]
    text = title + "\n".join(map(separator.join, [header, *rows]))
    codes = list(spellings) if spellings[0].isdigit() else None
    assert read_games(text, columns=POSITIONS, codes=codes) == {"games": ["PRRS"]}
    assert count_skipped_rounds(columns=POSITIONS, codes=codes) == 0


@pytest.mark.parametrize("header", [[], ["id", "n", "a", "b"]])
def test_positions_read_a_workbook(header):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    worksheet = workbook.create_sheet("data")
    for row in [["Day 2"], header, [7, 1, 1, 2], [7.0, 2, 0, 1], [8, 1, 2.0, 2]]:
        worksheet.append(row)
    workbook.save(path := write_file("games.xlsx", ""))
    columns = {"player": "1", "round": 2, "move": "3", "opponent_move": 4}
    assert read_games(path, columns=columns, codes=CODES) == {"7": ["PR"], "8": ["S"]}


@pytest.mark.parametrize("first_row", ["ann,1,,", "ann,1,NA,NA", "ann,1,,R"])
def test_a_missed_first_round_is_not_a_header(first_row):
    columns = {"player": 1, "round": 2, "move": 3, "opponent_move": 4}
    assert read_games(f"{first_row}\nann,2,R,P\nann,3,S,P\n", columns=columns) == {"ann": ["RS"]}
    assert count_skipped_rounds(columns=columns) == 1


@pytest.mark.parametrize("first_row", ["X,R", "R,lizard", "late,late"])
def test_a_misspelled_first_round_is_not_a_header(first_row):
    message = read_error(f"{first_row}\nR,P\nS,P\n", columns=POSITIONS)
    assert "line 1: unknown move" in message


@pytest.mark.parametrize(
    ("text", "codes", "selectors"),
    [
        ("2,1\nP,R\nP,S\n", None, (1, 2)),
        ("0,1\nR,P\nS,P\n", None, (0, 1)),
        ("round,2,1\n1,1,0\n2,1,2\n", CODES, (1, 2)),
        ("2,1,rt\n1,0,850\n1,2,910\n", CODES, (1, 2)),
        ("10,20\n0,1\n2,1\n", CODES, (10, 20)),
        (",0,1\n0,0,1\n1,2,1\n", CODES, (0, 1)),
        ("round,p,s\n1,R,P\n2,S,P\n", None, ("p", "s")),
        ("round,p,s\n1,R,P\n2,S,P\n", None, (2, 3)),
        ("p1,p2,move1,move2\np1,p2,R,P\np1,p2,S,P\n", None, (3, 4)),
        ("move,other\nR,P\nS,P\n", None, ("move", 2)),
    ],
)
def test_a_matching_header_takes_precedence_over_a_position(text, codes, selectors):
    columns = dict(zip(POSITIONS, selectors, strict=True))
    assert read_games(text, columns=columns, codes=codes) == {"games": ["RS"]}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("R,P\nS,P\n", {}, "no header row"),
        ("ann,1,0,1\nann,2,2,1\n", {}, "no header row"),
        ("R,P\nS,P\n", {"columns": {"move": "R", "opponent_move": "P"}}, "no header row"),
        ("0,1\n2,1\n", {"columns": {"move": 0, "opponent_move": 1}, "codes": CODES}, "from 1 to 2"),
        ("R,P\nS,P\n", {"columns": {"move": 1, "opponent_move": 3}}, "from 1 to 2"),
        ("a,b\n0,1\n2,1\n", {"columns": POSITIONS}, "line 2: unknown move '0'"),
        ("R,P\nS,P\n", {"columns": {"move": 1, "opponent_move": 1}}, "both select"),
        ("1,2,late\n0,1,910\n", {"columns": POSITIONS, "codes": CODES}, "a header or a round"),
        ("R,P\nS,P\n", {"columns": {"move": [1, 2]}}, "takes one column"),
        (f"ann,1,R,P\n{HEADER}bo,1,R,P\n", {}, "line 1: a row of moves is above the header"),
    ],
)
def test_unusable_selectors_and_headers_are_rejected(text, options, message):
    assert message in read_error(text, **options)


def test_positions_read_concatenated_files():
    assert read_games("a,b\nR,P\na,b\nS,P\n", columns=POSITIONS) == {"games": ["R", "S"]}
