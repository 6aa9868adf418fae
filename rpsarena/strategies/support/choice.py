"""Argmax and weighted sampling."""

from rpsarena.core.arrays import Floats, Ints
from rpsarena.core.game import PAPER, ROCK, SCISSORS
from rpsarena.core.kernel import kernel
from rpsarena.core.rng import Rng, draw_integer, draw_move, draw_uniform


@kernel
def find_argmax(scores: Floats | Ints) -> int:
    """Return the index of the highest score, breaking ties by the lowest index."""
    best_index = 0
    max_score = scores[0]
    for index in range(1, len(scores)):
        if scores[index] > max_score:
            best_index = index
            max_score = scores[index]
    return best_index


@kernel
def sample_argmax(scores: Floats | Ints, rng: Rng) -> int:
    """Return the index of the highest score, breaking ties uniformly at random."""
    best_index = find_argmax(scores)
    tie_count = 1
    for index in range(best_index + 1, len(scores)):
        if scores[index] == scores[best_index]:
            tie_count += 1
            if draw_integer(rng, tie_count) == 0:
                best_index = index
    return best_index


@kernel
def sample_move(rock_weight: float, paper_weight: float, scissors_weight: float, rng: Rng) -> int:
    """Sample a move in proportion to its weight, or uniformly if all weights are 0."""
    total = rock_weight + paper_weight + scissors_weight
    if total == 0:
        return draw_move(rng)
    sample = draw_uniform(rng) * total
    if sample < rock_weight:
        return ROCK
    return PAPER if sample < rock_weight + paper_weight else SCISSORS
