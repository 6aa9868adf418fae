"""`study` and `play --study` in one directory."""

import pytest
from helpers import write_file
from servers import read_games

import rpsarena

CONFIG = "conditions: {deep: rock}\ncomprehension_check: false\nrounds: 2\n"


def start_terminal_game(player, condition="deep"):
    return rpsarena.LiveGame("rock", player=player, condition=condition, rounds=2, out="study")


def test_an_id_gets_one_game_across_the_browser_and_the_terminal(start_server):
    server = start_server(CONFIG)
    rejection = {"status": 403, "error": "used_id"}
    with start_terminal_game("ann") as game:
        assert server.send_action("ANN", "start") == rejection  # before the first round is saved
        game.answer("P")
    assert server.play_game("Ann", "") == rejection
    with start_terminal_game("ann") as game:
        assert len(game.history) == 1
    for name, moves in ("started", ""), ("playing", "R"), ("finished", "RR"), ("withdrawn", "R"):
        server.play_game(name, moves)
        if name == "withdrawn":
            server.send_action(name, "withdraw")
        with pytest.raises(rpsarena.InputError, match="already joined this study in a browser"):
            start_terminal_game(name.upper())
    assert read_games().keys() == {"ann", "playing", "finished"}


@pytest.mark.parametrize(
    ("condition", "expected_message"),
    [("NA", "a missing value"), (" ", "a missing value"), ("DEEP", "the condition 'deep'")],
)
def test_a_terminal_rejects_an_indistinct_condition_name(condition, expected_message):
    with start_terminal_game("ann") as game:
        game.answer("P")
    for player in "bo", None:
        with pytest.raises(rpsarena.InputError, match=expected_message):
            start_terminal_game(player, condition)


def test_condition_names_are_checked_across_the_browser_and_the_terminal(start_server):
    with start_terminal_game("ann", "+short") as game:
        game.answer("P")
    start_terminal_game("bo", "+short").close()
    with pytest.raises(rpsarena.InputError, match=r"would read '\+SHORT' as the condition"):
        rpsarena.create_study_app(write_file("a.yaml", "conditions: {+SHORT: rock}"), "study")
    start_server(CONFIG)
    with pytest.raises(rpsarena.InputError, match="the condition 'deep'"):
        start_terminal_game("bo", "Deep")
