"""Baseline strategies with one rule each. All but `random` play rock in the first round."""

from rpsarena.core.arrays import Ints, create_ints
from rpsarena.core.game import ROCK, WIN, get_outcome, get_winning_move
from rpsarena.core.kernel import kernel
from rpsarena.core.model import Model
from rpsarena.core.rng import Rng, draw_move
from rpsarena.strategies.support.choice import find_argmax


def create_state(params: Model, rounds: int) -> Ints:
    return create_ints(3)


@kernel
def play_random(n: int, mine: Ints, theirs: Ints, move_counts: Ints, rng: Rng) -> int:
    return draw_move(rng)


@kernel
def play_rock(n: int, mine: Ints, theirs: Ints, move_counts: Ints, rng: Rng) -> int:
    return ROCK


@kernel
def play_rotate(n: int, mine: Ints, theirs: Ints, move_counts: Ints, rng: Rng) -> int:
    return n % 3


@kernel
def play_copy(n: int, mine: Ints, theirs: Ints, move_counts: Ints, rng: Rng) -> int:
    return int(theirs[n - 1]) if n else ROCK


@kernel
def play_beat_last(n: int, mine: Ints, theirs: Ints, move_counts: Ints, rng: Rng) -> int:
    return get_winning_move(theirs[n - 1]) if n else ROCK


@kernel
def play_beat_frequent(n: int, mine: Ints, theirs: Ints, move_counts: Ints, rng: Rng) -> int:
    if n == 0:
        move_counts[:] = 0
        return ROCK
    move_counts[theirs[n - 1]] += 1
    return get_winning_move(find_argmax(move_counts))


@kernel
def play_win_stay(n: int, mine: Ints, theirs: Ints, move_counts: Ints, rng: Rng) -> int:
    if n == 0:
        return ROCK
    last_move = int(mine[n - 1])
    return (
        last_move if get_outcome(last_move, theirs[n - 1]) == WIN else get_winning_move(last_move)
    )


KERNELS_BY_STRATEGY = {
    "random": play_random,
    "rock": play_rock,
    "rotate": play_rotate,
    "copy": play_copy,
    "beat-last": play_beat_last,
    "beat-frequent": play_beat_frequent,
    "win-stay": play_win_stay,
}
