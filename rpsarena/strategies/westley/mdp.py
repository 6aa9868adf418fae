"""Tabular Markov decision processes (MDPs) over westley's own recent moves.

Each MDP abstracts those moves into a few states, such as "the most frequent move made up 9 of the
last 20" or "rock, then paper", and counts the transitions and the opponent's moves in each state.
Its moves are relative to an origin: westley's most frequent move, its last move, or rock.
"""

from enum import IntEnum
from typing import Protocol

from rpsarena.core.arrays import Ints, Records, create_records
from rpsarena.core.game import ROCK, get_outcome
from rpsarena.core.kernel import kernel
from rpsarena.strategies.support.choice import find_argmax
from rpsarena.strategies.westley.lag_features import slide_window
from rpsarena.strategies.westley.phasors import (
    MOVE_PHASORS,
    Float32s,
    Phasors,
    multiply_phasors,
    scale_phasor,
)

MAX_STATE_COUNT = 27
PSEUDOCOUNT = 2  # the weight of the uniform prior, in rounds


class StateEncoding(IntEnum):
    FREQUENCY = 0  # the count of the most frequent move, minus a third of the window size
    MOVES = 1
    DELTAS = 2  # differences between consecutive moves, modulo 3


# Each MDP's encoding and window size. Only the FREQUENCY ones are experts in the ensemble, because
# the n-gram models already forecast from moves and deltas.
EXPERT_MDP_SPECS = [(StateEncoding.FREQUENCY, size) for size in (4, 7, 10, 15, 20, 30, 50, 100)]
MDP_SPECS = EXPERT_MDP_SPECS + [
    (encoding, size)
    for encoding in (StateEncoding.MOVES, StateEncoding.DELTAS)
    for size in (1, 2, 3)
]


class Mdp(Protocol):
    encoding: int
    window_size: int
    state_count: int
    window_counts: Ints  # [move]
    state: int
    origin_move: int
    visit_counts: Float32s  # [state]
    their_move_sums: Phasors  # [state]
    transition_counts: Float32s  # [state, my move, next state]


def create_mdps() -> Records[Mdp]:
    mdps = create_records(
        len(MDP_SPECS),
        **dict.fromkeys(("encoding", "window_size", "state_count", "state", "origin_move"), "i8"),
        window_counts=("i8", (3,)),
        visit_counts=("f4", (MAX_STATE_COUNT,)),
        their_move_sums=("c8", (MAX_STATE_COUNT,)),
        transition_counts=("f4", (MAX_STATE_COUNT, 3, MAX_STATE_COUNT)),
    )
    mdps.encoding, mdps.window_size = zip(*MDP_SPECS, strict=True)
    state_counts = (
        1 + size - size // 3 if encoding == StateEncoding.FREQUENCY else 3**size
        for encoding, size in MDP_SPECS
    )
    mdps.state_count = [min(count, MAX_STATE_COUNT) for count in state_counts]
    return mdps  # type: ignore[no-any-return]


@kernel
def reset_mdps(mdps: Records[Mdp]) -> None:
    for mdp in mdps:
        mdp.state = mdp.origin_move = mdp.window_counts[:] = 0
        mdp.visit_counts[:] = mdp.their_move_sums[:] = mdp.transition_counts[:] = 0


@kernel
def update_mdps(n: int, mine: Ints, theirs: Ints, mdps: Records[Mdp], forecasts: Phasors) -> None:
    """Count the last round's transition, and forecast the opponent's move in the new state."""
    for index, mdp in enumerate(mdps):
        last_state = mdp.state
        my_move = get_outcome(mine[n - 1], mdp.origin_move)
        mdp.visit_counts[last_state] += 1
        mdp.their_move_sums[last_state] += MOVE_PHASORS[get_outcome(theirs[n - 1], mdp.origin_move)]
        advance_state(n, mine, mdp)
        mdp.transition_counts[last_state, my_move, mdp.state] += 1
        if mdp.encoding == StateEncoding.FREQUENCY.value:
            move_sum = multiply_phasors(
                mdp.their_move_sums[mdp.state], MOVE_PHASORS[mdp.origin_move]
            )
            forecasts[index] = scale_phasor(
                move_sum, 1 / (mdp.visit_counts[mdp.state] + PSEUDOCOUNT)
            )


@kernel
def advance_state(n: int, mine: Ints, mdp: Mdp) -> None:
    if mdp.encoding == StateEncoding.FREQUENCY.value:
        slide_window(n, mine, mdp.window_size, mdp.window_counts)
        mdp.origin_move = find_argmax(mdp.window_counts)
        excess_count = mdp.window_counts[mdp.origin_move] - mdp.window_size // 3
        mdp.state = min(max(0, excess_count), mdp.state_count - 1)
    else:
        mdp.state = (3 * mdp.state + get_outcome(mine[n - 1], mdp.origin_move)) % mdp.state_count
        mdp.origin_move = mine[n - 1] if mdp.encoding == StateEncoding.DELTAS.value else ROCK
