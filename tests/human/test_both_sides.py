"""Files in which both players of a row are people."""

import random
from itertools import combinations

import pytest
from helpers import write_file
from recorded_games import (
    GAMES,
    format_csv,
    parse_advice,
    read_error,
    read_games,
)

import rpsarena


def create_rematched_rows(names, round_count=12, seed=0):
    """Return rows of (round, player, opponent, move, opponent_move), and the expected games."""
    rng = random.Random(seed)
    moves = {name: "".join(rng.choices("RPS", k=round_count)) for name in names}
    rows = []
    for index in range(round_count):
        order = rng.sample(names, len(names))
        for first, second in zip(order[::2], order[1::2], strict=True):
            rows.append((index + 1, first, second, moves[first][index], moves[second][index]))
    return rows, {name: [history] for name, history in moves.items()}


def mirror_rows(rows):
    return [row for n, a, b, x, y in rows for row in ((n, a, b, x, y), (n, b, a, y, x))]


def test_rematched_case_has_one_history_per_person():
    result = rpsarena.measure_people(GAMES / "rematched.csv", both_sides=True)
    assert [(row["games"], row["rounds"], row["win_up"]) for row in result.players] == [
        (1, 30, 1)
    ] * 6


@pytest.mark.parametrize("has_rounds", [True, False])
@pytest.mark.parametrize("is_mirrored", [True, False])
@pytest.mark.parametrize("opponent_header", ["opponent", "partner_id", "against"])
def test_history_spans_opponents_and_sides(has_rounds, is_mirrored, opponent_header):
    rows, expected = create_rematched_rows(["ann", "bo", "cy", "di"])
    rows = mirror_rows(rows) if is_mirrored else rows
    header = f"player,{opponent_header},move,opponent_move"
    if has_rounds:
        text = format_csv(f"round,{header}", reversed(rows))
    else:
        text = format_csv(header, (row[1:] for row in rows))
    assert read_games(text, both_sides=True) == expected


@pytest.mark.parametrize("round_header", ["round", "rt"])
def test_each_pairing_of_a_round_robin_is_a_game(round_header):
    rows = [
        (number, first, second, move, "S")
        for first, second in combinations(["ann", "bo", "cy"], 2)
        for number, move in enumerate("RPR", 1)
    ]
    text = format_csv(f"{round_header},player,opponent,move,opponent_move", rows)
    expected = {"ann": ["RPR", "RPR"], "bo": ["SSS", "RPR"], "cy": ["SSS", "SSS"]}
    assert read_games(text, both_sides=True) == expected
    assert read_games(text, both_sides=True, columns={"game": "opponent"}) == expected


def test_one_file_per_pairing_groups_games_by_person():
    for opponent in "bo", "cy":
        write_file(
            f"all/{opponent}.csv", f"player,opponent,move,opponent_move\nann,{opponent},R,P\n"
        )
    rows = rpsarena.replay("all", "rock", both_sides=True).rows
    assert [(row.player, row.games) for row in rows] == [("ann", 2), ("bo", 1), ("cy", 1)]


def test_inconsistent_listings_are_rejected():
    rows, _ = create_rematched_rows(["ann", "bo", "cy", "di"], 30)
    header = "round,player,opponent,move,opponent_move"
    duplicate = (1, rows[0][1], rows[1][1], "R", "R")
    assert "also on line" in read_error(format_csv(header, [*rows, duplicate]), both_sides=True)
    conflict = f"{header}\n1,ann,bo,R,P\n1,bo,ann,S,R\n"
    assert "line 3: round 1 of ann is also on line 2" in read_error(conflict, both_sides=True)
    incomplete = format_csv(header.replace("round", "rt"), mirror_rows(rows)[:-1])
    assert "Add a round column" in read_error(incomplete, both_sides=True)
    columns = {"player": "session,subject"}
    message = read_error(GAMES / "sessions.csv", both_sides=True, columns=columns)
    assert "Omit --both-sides" in message


def test_opponents_belong_to_their_session():
    rows = []
    expected = {}
    for session in 1, 2:
        session_rows, games = create_rematched_rows(["1", "2", "3", "4"], seed=session)
        rows += [(session, *row) for row in session_rows]
        expected |= {f"{session} {name}": history for name, history in games.items()}
    text = format_csv("session,round,subject,opponent,move,opponent_move", rows)
    columns = parse_advice(read_error(text, both_sides=True), "player")
    assert read_games(text, columns=columns, both_sides=True) == expected
    assert len(read_games(text, columns={"player": "subject,session"}, both_sides=True)) == 8
