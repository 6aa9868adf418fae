import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import read_csv_rows, write_file

import rpsarena
from rpsarena.core.game import MOVE_SPELLINGS
from rpsarena.reporting.terminal.game_session import format_prompt


class PseudoTerminal:
    def __init__(self, *arguments):
        self.fd, child_fd = os.openpty()
        command = [sys.executable, "-m", "rpsarena", "play", *arguments]
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), child_fd)
        self.process = subprocess.Popen(command, env=os.environ | {"TERM": "xterm"}, **streams)
        os.close(child_fd)
        self.output = b""

    def wait_for_text(self, text, keys=""):
        """Read the output until it contains `text`, then send `keys`."""
        while text.encode() not in self.output:
            self.output += os.read(self.fd, 4096)
        os.write(self.fd, keys.encode())


def find_game_file(directory="results/games"):
    (path,) = Path(directory).iterdir()
    return path


@pytest.mark.windows
def test_single_keys_play_in_a_windows_console():
    script = Path(__file__).with_name("windows_console.py")
    command = [sys.executable, script, "r P xv s q", "play", "beat-last"]
    subprocess.run(command, creationflags=subprocess.CREATE_NO_WINDOW, check=True, timeout=120)
    assert [row["move"] for row in read_csv_rows(find_game_file())] == ["R", "P", "S"]


@pytest.mark.posix
def test_an_interactive_game_that_is_quit_early_is_saved_and_can_be_replayed():
    terminal = PseudoTerminal("beat-last", "--rounds", "10", "--player", "ann")
    for number, keys in enumerate(["r", "P", "x\x1bOPs", "s", "r", "q"], 1):
        terminal.wait_for_text(f"Round {number} of 10", keys)
    terminal.wait_for_text("The game is in")
    assert terminal.process.wait() == 0
    assert b"you won 0, drew 4 and lost 1" in terminal.output
    game_rows = read_csv_rows(find_game_file())
    assert "".join(row["move"] for row in game_rows) == "RPSSR"
    assert "".join(row["opponent_move"] for row in game_rows) == "RPSRR"
    assert all(float(row["seconds"]) >= 0 for row in game_rows)
    assert rpsarena.replay(find_game_file(), "beat-last").rows[0][1:7] == ("ann", 5, 1, 4, 0, 1)


@pytest.mark.posix
@pytest.mark.parametrize(
    ("inputs", "expected_moves"),
    [
        (["paper\n", "Rock\n", "scissors "], "PRS"),
        (["p", "a", "p", "e", "r", "r", "o", "c", "k", "s"], "PRS"),
        (["rps", "pp"], "RPSPP"),
        (["scissor\n", "scissors", "r"], "SSR"),
        (["papr\n", "sissors\n", "lizard\n", "rock\n"], "PSR"),
    ],
)
def test_a_typed_word_is_one_move(inputs, expected_moves):
    terminal = PseudoTerminal("rock")
    for keys in [*inputs, "\nquit\n"]:
        terminal.wait_for_text("Round 1 of 300", keys)
    terminal.wait_for_text("The game is in")
    assert terminal.process.wait() == 0
    assert "".join(row["move"] for row in read_csv_rows(find_game_file())) == expected_moves


@pytest.mark.posix
def test_a_study_is_saved_hides_the_bot_name_and_gives_an_id_one_game():
    def start_study(player):
        flags = "--study", "--player", player, "--condition", "deep", "--rounds", "3"
        return PseudoTerminal("multi10", *flags, "--out", "study")

    def run_study(player):
        terminal = start_study(player)
        terminal.wait_for_text("rock against scissors", "=2\n0.30\n")
        terminal.wait_for_text("rock against rock", "0.15\n")
        terminal.wait_for_text("scissors against rock", "0\n")
        terminal.wait_for_text("computer program? ", "yes\n")
        for number, word in enumerate(["paper", "scissors", "rock"], 1):
            terminal.wait_for_text(f"Round {number} of 3", f"{word}\n")
        terminal.wait_for_text("The game is in")
        assert terminal.process.wait() == 0
        return terminal.output.decode()

    output = run_study("p07")
    *_, last_row = game_rows = read_csv_rows(find_game_file("study"))
    assert [row["move"] for row in game_rows] == [*"PSR"]
    assert (last_row["player"], last_row["condition"], last_row["bot"]) == (
        "p07",
        "deep",
        "multi10",
    )
    assert [last_row[f"answer_{n}"] for n in (1, 2, 3, 4)] == ["'=2 / 0.30", "0.15", "0", "yes"]
    assert float(last_row["payout"]) == pytest.approx(5 + 0.15 * float(last_row["points"]))
    assert f"Payout: {last_row['payout']}" in output and "played before" not in output
    assert not re.search("multi|markov|order|deep", output, re.IGNORECASE)
    terminal = start_study("P07")
    terminal.wait_for_text("is not due again")
    assert terminal.process.wait() == 0
    assert read_csv_rows(find_game_file("study")) == game_rows


@pytest.mark.posix
def test_a_study_resumes_and_ignores_an_unconfirmed_q_and_buffered_keys(run_cli):
    flags = "multi5", "--study", "--player", "p1", "--rounds", "60", "--out", "study"
    run_cli("play", *flags, stdin="0.3\n0.15\n0\nyes\nRP")
    terminal = PseudoTerminal(*flags)
    terminal.wait_for_text("Round 3 of 60", "q")
    assert "is playing in another terminal" in run_cli("play", *flags, stdin="", status=2).stderr
    terminal.wait_for_text("Stop playing?", "s")
    terminal.wait_for_text("Round 4 of 60", "r" * 40 + "q")
    terminal.output = b""
    terminal.wait_for_text("Stop playing?", "y")
    terminal.wait_for_text("The game is in")
    assert terminal.process.wait() == 0
    rows = read_csv_rows(find_game_file("study"))
    assert [(row["move"], row["answer_4"]) for row in rows] == [(move, "yes") for move in "RPS"]
    with rpsarena.LiveGame(rounds=60, seed=int(rows[0]["seed"])) as game:
        assert ["RPS"[game.answer(move).bot_move] for move in "RPS"] == [
            row["opponent_move"] for row in rows
        ]
    assert (
        "another bot or condition" in run_cli("play", "rock", *flags[1:], status=2, stdin="").stderr
    )


def test_a_study_game_is_not_resumed_under_other_rules():
    options = {"player": "p1", "condition": "a", "rounds": 2, "out": "study"}
    with rpsarena.LiveGame("rock", **options) as game:
        game.answer("P")
        game.answer("R")
    for change, expected_message in ({"rounds": 9}, "--rounds 2"), ({"win_points": 9}, "payment"):
        with pytest.raises(rpsarena.InputError, match=expected_message):
            rpsarena.LiveGame("rock", **options | change)
    with rpsarena.LiveGame("rock", **options) as game:
        assert game.is_over


def test_a_game_is_plotted(run_cli):
    run_cli("play", "--plot", "game.svg", "--player", "$ann$", stdin="RRP" * 10)
    assert all(text in Path("game.svg").read_text("utf-8") for text in ("against $ann$", "order 5"))


@pytest.mark.posix
def test_completed_rounds_survive_sigkill():
    terminal = PseudoTerminal()
    terminal.wait_for_text("Round 1 of 300", "rps")
    terminal.wait_for_text("Round 4 of 300")
    terminal.process.kill()
    terminal.process.wait()
    assert len(read_csv_rows(find_game_file())) == 3


@pytest.mark.parametrize(("elapsed_seconds", "color"), [(0, "green"), (20, "yellow"), (40, "red")])
def test_the_clock_changes_color(elapsed_seconds, color):
    assert color in format_prompt(1, 300, elapsed_seconds).spans[0].style


def test_piped_moves_earn_points_and_report_patterns(run_cli):
    result = run_cli("play", "rock", "-a", 3, "--order", 1, stdin="paper, Rock\nPPS\n")
    assert "you won 3, drew 1 and lost 1. Points: 10." in result.stdout
    assert "after a win 33% 33% 33% 3" in " ".join(result.stdout.split())
    assert "P 33% 33% 33% 3" in " ".join(result.stdout.split())


def test_every_move_spelling_can_be_piped(run_cli):
    run_cli("play", "rock", stdin=" ".join(MOVE_SPELLINGS))
    assert [row["move"] for row in read_csv_rows(find_game_file())] == [*MOVE_SPELLINGS.values()]


def test_a_study_repeats_a_question_after_a_wrong_answer_and_prints_the_payout(run_cli):
    result = run_cli("play", "rock", "--study", stdin="2\n0,30\n0.15\n0\nyes\nPPR\n")
    assert result.stdout.count("Try again") == 1
    assert "Payout: 5.75" in result.stdout


def test_multi_ai_reports_its_leading_orders(run_cli):
    result = json.loads(run_cli("play", "--json", "--seed", 1, stdin="RRP" * 30).stdout)
    assert result["leading_orders"][-1] == 2
    assert result["losses"] > 70


def test_rounds_before_an_invalid_move_or_a_fault_are_saved(run_cli):
    result = run_cli("play", "--out", "a", stdin="R P\nlizard\n", status=2)
    assert "line 2: unknown move 'lizard'" in result.stderr
    write_file("bad.py", "output = 'R' if input != 'S' else 1 / 0\n")
    result = run_cli("play", "bad.py", "--out", "b", stdin="RSP", status=3)
    assert "round 3: ZeroDivisionError" in result.stderr
    assert len(read_csv_rows(find_game_file("a"))) == len(read_csv_rows(find_game_file("b"))) == 2


def test_the_bot_commits_before_the_person_moves():
    def get_bot_moves(last_move):
        with rpsarena.LiveGame(seed=1, rounds=30) as game:
            return [game.answer(move).bot_move for move in "RPS" * 9 + "RP" + last_move]

    assert get_bot_moves("R") == get_bot_moves("P") == get_bot_moves("S")
    assert len(rpsarena.replay("results/games", "rock").rows) == 3
