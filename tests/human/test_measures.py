import json
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest
from helpers import read_csv_rows, write_file

import rpsarena

OUTCOMES = ("draw", "win", "lose")
STEPS = ("stay", "up", "down")
STEP_PROBABILITIES = np.array([[0.3, 0.4, 0.3], [0.7, 0.2, 0.1], [0.2, 0.3, 0.5]])


def simulate_game(probabilities, round_count, rng):
    """Return (move, opponent_move) pairs. `probabilities` is indexed by [outcome, step]."""
    opponent_moves = rng.integers(3, size=round_count)
    moves = [rng.integers(3)]
    for index, sample in enumerate(rng.random(round_count - 1)):
        outcome = (moves[-1] - opponent_moves[index]) % 3
        moves.append((moves[-1] + probabilities[outcome].cumsum().searchsorted(sample)) % 3)
    return [*zip(map(int, moves), map(int, opponent_moves), strict=True)]


def write_games(games_by_player):
    lines = (
        f"p{player_index},{game_index},{move},{opponent_move}"
        for player_index, games in enumerate(games_by_player)
        for game_index, game in enumerate(games)
        for move, opponent_move in game
    )
    return write_file("games.csv", "\n".join(["player,game,move,opponent_move", *lines]))


def measure_games(games_by_player):
    return rpsarena.measure_people(write_games(games_by_player), codes="0,1,2")


def compute_reference_measures(games):
    pairs = [pair for game in games for pair in game]
    measures = {"rounds": len(pairs), "score": sum((0, 1, -1)[(a - b) % 3] for a, b in pairs)}
    for index, name in enumerate(["rock", "paper", "scissors"]):
        measures[name] = sum(move == index for move, _ in pairs)
        measures[f"{name}_share"] = measures[name] / len(pairs)
    for outcome, name in enumerate(OUTCOMES):
        steps = [
            STEPS[(game[n + 1][0] - game[n][0]) % 3]
            for game in games
            for n in range(len(game) - 1)
            if (game[n][0] - game[n][1]) % 3 == outcome
        ]
        measures |= {
            f"{name}_{step}": steps.count(step) / len(steps) if steps else None for step in STEPS
        }
    measures["lose_shift"] = None if measures["lose_stay"] is None else 1 - measures["lose_stay"]
    for length in 1, 2, 3:
        counts_by_context = defaultdict(Counter)
        for moves in ([move for move, _ in game] for game in games):
            for n in range(length, len(moves)):
                counts_by_context[tuple(moves[n - length : n])][moves[n]] += 1
        total = sum(counts.total() for counts in counts_by_context.values())
        hit_count = sum(max(counts.values()) for counts in counts_by_context.values())
        measures[f"predictable_{length}"] = hit_count / total if total else None
    return measures


def test_measures_match_the_reference_implementation():
    rng = np.random.default_rng(1)
    games_by_player = [
        [simulate_game(STEP_PROBABILITIES, round_count, rng) for round_count in round_counts]
        for round_counts in ([1], [2, 1], [3], [5, 40], [300], [90, 4, 30])
    ]
    for games, row in zip(games_by_player, measure_games(games_by_player).players, strict=True):
        expected = compute_reference_measures(games)
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "probabilities", [STEP_PROBABILITIES, np.full((3, 3), 1 / 3), np.array([[0.85, 0.1, 0.05]] * 3)]
)
def test_player_intervals_cover_the_true_values(probabilities):
    rng = np.random.default_rng(2)
    result = measure_games([[simulate_game(probabilities, 300, rng)] for _ in range(300)])
    expected = {
        f"{outcome}_{step}": probabilities[i, j]
        for i, outcome in enumerate(OUTCOMES)
        for j, step in enumerate(STEPS)
    }
    expected |= {"rock_share": 1 / 3, "lose_shift": 1 - probabilities[2, 0]}
    expected |= {f"predictable_{length}": probabilities.mean(axis=0).max() for length in (1, 2, 3)}
    coverage = [
        np.mean([row[f"{name}_low"] <= value <= row[f"{name}_high"] for row in result.players])
        for name, value in expected.items()
    ]
    assert min(coverage) > 0.91 and np.mean(coverage) > 0.945


def test_group_interval_covers_the_population_mean():
    rng = np.random.default_rng(3)
    is_covered = []
    for _ in range(100):
        matrices = [rng.dirichlet([5, 3, 2], 3) for _ in range(8)]
        result = measure_games([[simulate_game(matrix, 60, rng)] for matrix in matrices])
        is_covered += [
            row.mean_low <= 0.5 <= row.mean_high for row in result.group if "_stay" in row.measure
        ]
    assert np.mean(is_covered) > 0.92


@pytest.mark.parametrize("round_count", [40, 300])
def test_baseline_equals_the_mean_of_random_players(round_count):
    moves = np.random.default_rng(4).integers(3, size=(300, 1, round_count, 2))
    result = measure_games(moves.tolist())
    assert all(row.mean == pytest.approx(row.chance, abs=0.02) for row in result.group)
    assert sum(bool(row["patterns"]) for row in result.players) < 20


def test_result_files_in_the_input_directory_are_not_read_as_games(run_cli):
    rng = np.random.default_rng(5)
    write_games([[simulate_game(STEP_PROBABILITIES, 300, rng)] for _ in range(3)])
    output = run_cli("people", ".", "--codes", "0,1,2", "--out", ".").stdout
    assert "stays after a win 3" in " ".join(output.split())
    assert Path("people.png").read_bytes().startswith(b"\x89PNG")
    second_result = json.loads(run_cli("people", ".", "--codes", "0,1,2", "--json").stdout)
    assert [row["win_stay"] for row in second_result["each_player"]] == [
        float(row["win_stay"]) for row in read_csv_rows("players.csv")
    ]
    assert [row["measure"] for row in read_csv_rows("group.csv")] == [
        row["measure"] for row in second_result["group"]
    ]


def test_saved_games_without_a_game_column_are_grouped_by_player():
    """Release 0.1.0 wrote this format."""
    for name in "game-20270101-101500-ab12", "game-20270101-102000-cd34":
        write_file(f"games/{name}.csv", "player,round,move,opponent_move\nann,1,R,P\nann,2,S,P")
    (row,) = rpsarena.measure_people("games").players
    assert (row["player"], row["games"], row["rounds"]) == ("ann", 2, 4)


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_names_in_any_script_are_plotted_without_warnings(run_cli, suffix):
    write_file("games.csv", "player,move,opponent_move\n王伟,R,P\nred\x1b[31m,S,P\nअनु 🙂,S,S")
    result = run_cli("replay", "games.csv", "multi5", "--plot", f"figure.{suffix}")
    assert all(line.startswith("Compiling ") for line in result.stderr.splitlines())
    assert "\x1b" not in result.stdout
    assert Path(f"figure.{suffix}").stat().st_size > 1000
