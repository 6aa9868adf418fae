"""Moves, scoring and the tie band."""

import math
from typing import NamedTuple

from rpsarena.core.kernel import kernel

ROCK, PAPER, SCISSORS = 0, 1, 2
MOVE_LETTERS = "RPS"
MOVE_NAMES = ("rock", "paper", "scissors")
MOVE_SPELLINGS = {word: word[0].upper() for word in (*MOVE_NAMES, "scissor", *MOVE_LETTERS.lower())}
DRAW, WIN, LOSS = 0, 1, 2
OUTCOME_NAMES = ("draw", "win", "loss")


@kernel
def get_winning_move(move: int) -> int:
    """Return the move that beats `move`."""
    return ROCK if move == SCISSORS else move + 1


@kernel
def get_losing_move(move: int) -> int:
    """Return the move that loses to `move`."""
    return SCISSORS if move == ROCK else move - 1


@kernel
def rotate_move(move: int, steps: int) -> int:
    """Apply `get_winning_move` to `move` `steps` times, where `steps` is 0, 1 or 2."""
    return move + steps - 3 if move + steps >= 3 else move + steps


@kernel
def get_outcome(mine: int, theirs: int) -> int:
    """Return DRAW, WIN or LOSS, which equals `(mine - theirs) % 3`."""
    return mine - theirs + 3 if mine < theirs else mine - theirs


@kernel
def get_payoff(mine: int, theirs: int) -> int:
    outcome = get_outcome(mine, theirs)
    return -1 if outcome == LOSS else outcome


def compute_random_play_variance(rounds: int) -> float:
    """Return the variance of a match's score when either side plays at random."""
    return 2 * rounds / 3


def compute_default_tie_band(rounds: int) -> int:
    """Return about two standard deviations of the score between random players."""
    return round(50 * math.sqrt(rounds / 1000))


class Rules(NamedTuple):
    rounds: int
    tie_band: int
