import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import OPPONENTS, Stepper, format_moves, play_against, read_csv_rows

import rpsarena
from rpsarena.loading.resolver import BotResolver
from rpsarena.strategies import get_strategy_kernel, import_strategy

BUILTIN_BOTS = list(rpsarena.list_bots())
TOO_SLOW_TO_INTERPRET = ["gairps", "westley"]
REFERENCE_SCORES = read_csv_rows(OPPONENTS / "original_bot_scores.csv")


def generate_noisy_cycle(round_count, seed):
    rng = np.random.default_rng(seed)
    noise = rng.integers(3, size=round_count)
    return np.where(rng.random(round_count) < 0.3, noise, np.arange(round_count) // 2 % 3)


@pytest.mark.parametrize(
    ("bot", "opponent_moves", "expected"),
    [
        ("rock", "RPS", "RRR"),
        ("rotate", "SSSS", "RPSR"),
        ("copy", "PSSR", "RPSS"),
        ("beat-last", "PSRR", "RSRP"),
        ("beat-frequent", "SPPSSR", "RRSSSR"),
        ("win-stay", "SSRSSP", "RRRPSR"),
    ],
)
def test_simple_bots_follow_their_rule(bot, opponent_moves, expected):
    assert play_against(bot, opponent_moves) == expected


@pytest.mark.parametrize("opponent", ["rock", "rotate", "copy", "beat-last", "win-stay"])
def test_iocaine_exploits_simple_bots(opponent):
    assert rpsarena.play_match("iocaine", opponent, matches=10, seed=1).score > 900


@pytest.mark.parametrize("bot", BUILTIN_BOTS)
def test_moves_are_valid_and_state_is_reset_between_matches(bot):
    reused_stepper = Stepper(bot, 150)
    theirs = generate_noisy_cycle(150, 1)
    reused_stepper.play_match(generate_noisy_cycle(150, 2), seed=9)
    moves = reused_stepper.play_match(theirs, seed=3)
    assert set(moves) <= {0, 1, 2}
    assert moves == Stepper(bot, 150).play_match(theirs, seed=3)


@pytest.mark.parametrize("bot", [bot for bot in BUILTIN_BOTS if bot not in TOO_SLOW_TO_INTERPRET])
def test_compiled_and_interpreted_kernels_play_the_same_moves(bot):
    """The interpreter also checks array bounds, which compiled code does not."""
    round_count = 60
    spec = BotResolver().resolve_bot(bot).spec
    choose_move = get_strategy_kernel(spec.strategy)
    mine = generate_noisy_cycle(round_count, 3)[::-1].copy()
    theirs = generate_noisy_cycle(round_count, 4)
    state = import_strategy(spec.strategy).create_state(spec.parameter_model, round_count)
    rng = np.array([5], np.uint64)
    with np.errstate(over="ignore"):
        expected = [choose_move(n, mine[:n], theirs[:n], state, rng) for n in range(round_count)]
    assert Stepper(bot, round_count).play_match(theirs, seed=5, forced_moves=mine) == expected


@pytest.mark.parametrize("bot", TOO_SLOW_TO_INTERPRET)
def test_compiled_and_bounds_checked_kernels_play_the_same_moves(bot):
    mine, theirs = generate_noisy_cycle(400, 3)[::-1].copy(), generate_noisy_cycle(400, 4)
    script = Path(__file__).with_name("run_bounds_checked.py")
    command = [sys.executable, script, bot, format_moves(mine), format_moves(theirs)]
    expected = subprocess.check_output(command, text=True).strip()
    assert format_moves(Stepper(bot, 400).play_match(theirs, seed=5, forced_moves=mine)) == expected


@pytest.mark.parametrize("row", REFERENCE_SCORES, ids=lambda row: f"{row['bot']}-{row['opponent']}")
def test_rpscontest_reimplementations_reproduce_the_original_scores(row):
    script = OPPONENTS / f"{row['opponent']}.py"
    opponent = script if script.exists() else row["opponent"]
    pairing = rpsarena.play_match(row["bot"], opponent, matches=150, seed=1).pairing
    reference_variance = float(row["sd_score"]) ** 2 / int(row["matches"])
    variance = reference_variance + pairing.score_sd**2 / pairing.matches
    assert abs(pairing.mean_score - float(row["mean_score"])) < 4 * variance**0.5
