"""The columns and spellings that identify players and games."""

import random

import pytest
from helpers import format_moves
from recorded_games import (
    CODES,
    GAMES,
    HEADER,
    POSITIONS,
    format_csv,
    parse_advice,
    read_error,
    read_games,
)

from rpsarena.core.game import MOVE_SPELLINGS


def test_sessions_case_offers_both_interpretations():
    message = read_error(GAMES / "sessions.csv")
    assert parse_advice(message, "player") == {"player": "session,subject"}
    assert parse_advice(message, "game") == {"game": "session"}
    for selector in "session,subject", ["Session", "subject"], [1, 3], "1, 3":
        assert len(read_games(GAMES / "sessions.csv", columns={"player": selector})) == 12


@pytest.mark.parametrize("group_header", ["session", "pair", "Lab visit", '"Room, day"'])
@pytest.mark.parametrize("round_header", ["round", "rt"])
@pytest.mark.parametrize("is_interleaved", [True, False])
def test_advice_for_repeated_ids_gives_each_interpretation(
    group_header, round_header, is_interleaved
):
    histories = {"x": "RRPS", "y": "SPPR"}
    rows = [
        (number, f"{group}{number}", group, subject, move, "R")
        for group, moves in histories.items()
        for subject in "ab"
        for number, move in enumerate(moves, 1)
    ]
    header = f"{round_header},timestamp,{group_header},subject,move,opponent_move"
    text = format_csv(header, sorted(rows) if is_interleaved else rows)
    message = read_error(text)
    assert read_games(text, columns=parse_advice(message, "player")) == {
        f"{group} {subject}": [moves] for group, moves in histories.items() for subject in "ab"
    }
    games = read_games(text, columns=parse_advice(message, "game"))
    assert games == {"a": ["RRPS", "SPPR"], "b": ["RRPS", "SPPR"]}


def test_advice_lists_every_column_that_is_needed():
    rows = [(s, g, p, n, "R", "P") for s in "12" for g in "12" for p in "12" for n in "12"]
    message = read_error(format_csv("session,group,subject,round,move,opponent_move", rows))
    assert parse_advice(message, "player") == {"player": "session,group,subject"}


def test_a_header_with_a_comma_is_one_column():
    text = '"Last, first",last,move,opponent_move\n"Lee, Ann",x,R,P\n'
    assert read_games(text, columns={"player": "Last, first"}) == {"Lee, Ann": ["R"]}


@pytest.mark.parametrize("header", ["who", "Spieler"])
@pytest.mark.parametrize("names", [("ann", "bo"), ("101", "102")])
@pytest.mark.parametrize("order", ["010101010101", "000000111111"])
@pytest.mark.parametrize("round_header", ["round", "rt"])
def test_an_unrecognised_name_column_is_reported(header, names, order, round_header):
    rows = [(names[int(i)], number, "RP"[int(i)], "S") for number, i in enumerate(order, 1)]
    text = format_csv(f"{header},{round_header},move,opponent_move", rows)
    games = read_games(text, columns=parse_advice(read_error(text), "player"))
    assert games == {names[0]: ["R" * 6], names[1]: ["P" * 6]}
    assert len(read_games(text, columns={"player": "none"})) == 1


def test_names_in_irregular_order_are_reported():
    assert "'who'" in read_error(GAMES / "alternating.csv")
    names = ["ann", "bo", "bo", "ann", "cy", "ann", "cy", "bo"]
    text = "".join(f"R,P,{name}\n" for name in names)
    assert "--player-column 3" in read_error(text, columns=POSITIONS)


@pytest.mark.parametrize("first_header", ["round", "player", "id"])
@pytest.mark.parametrize("seed", range(5))
def test_measurement_columns_are_not_classified_as_names(first_header, seed):
    rng = random.Random(seed)
    rows = []
    score = 0
    for number in range(1, 41):
        move, opponent_move = rng.randrange(3), rng.randrange(3)
        outcome = (move - opponent_move) % 3
        score += outcome == 1
        rows.append(
            {
                first_header: "ann" if first_header == "player" else number,
                "move": move,
                "opponent_move": opponent_move,
                "outcome": ("draw", "win", "loss")[outcome],
                "Ergebnis": ("Remis", "Sieg", "Niederlage")[outcome],
                "score": score,
                "Dauer": rng.randrange(400, 900),
                "Date": f"2024-05-01 10:0{number // 10}",
                "player_throw": "RPS"[move],
                "sure": rng.randint(1, 5),
                "Anmerkung": "paused" if number % 15 == 0 else "",
                "bot": "multi5",
            }
        )
    games = read_games(format_csv(",".join(rows[0]), map(dict.values, rows)), codes=CODES)
    assert [*games.values()] == [[format_moves(row["move"] for row in rows)]]


@pytest.mark.parametrize(
    "spellings",
    [
        ("Ann Lee", "Ann\u00a0Lee", " Ann  Lee\u3000", "ANN\u202fLEE"),
        ("ann", "an\u200bn", "\u2060ann\u200e", "\uff41nn"),
        ("Zoé", "Zoe\u0301", "ZOÉ", "zoé"),
        ("\U0001f469\u200d\U0001f4bb", *["\U0001f469\U0001f4bb\0"] * 3),
        ("1", "1.0", "1.00", '"1,0"'),
    ],
)
def test_spellings_of_one_name_are_one_player(spellings):
    rows = [(name, number, "R", "P") for number, name in enumerate(spellings, 1)]
    assert read_games(format_csv(HEADER, rows)) == {spellings[0]: ["RRRR"]}


def test_every_move_spelling_is_read_and_codes_replace_the_letters():
    text = format_csv("move,opponent_move", ((spelling, "R") for spelling in MOVE_SPELLINGS))
    assert read_games(text) == {"games": ["".join(MOVE_SPELLINGS.values())]}
    assert read_games("move,opponent_move\nscissor,0\n1,0\n", codes=CODES) == {"games": ["SP"]}
    assert "unknown move 'R'" in read_error("move,opponent_move\n1,0\nR,0\n", codes=CODES)


def test_distinct_names_stay_distinct():
    assert len(read_games(GAMES / "no_break_space.csv")) == 1
    names = ["1", "01", "1.1", "1.10", "10", "Zoe", "Zoé"]
    assert len(read_games(format_csv(HEADER, ((name, 1, "R", "P") for name in names)))) == 7
    text = "a,b,move,opponent_move\nx y,z,R,P\nx,y z,R,P\n"
    assert len(read_games(text, columns={"player": "a,b"})) == 2
