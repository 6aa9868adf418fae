"""The RPSContest entry "NN2_10_0.99_0.25".

Three logistic units, one per opponent move, learn online from the last `memory` rounds. Each move
is then sampled in proportion to its expected payoff, if that is positive.
"""

import math
from typing import NamedTuple

from pydantic import Field

from rpsarena.core.arrays import Floats, Ints, create_floats
from rpsarena.core.kernel import kernel
from rpsarena.core.model import Model, Proportion
from rpsarena.core.rng import Rng, draw_gaussian
from rpsarena.strategies.support.choice import sample_move

INPUTS_PER_ROUND = 6
INITIAL_WEIGHT_STD = 0.01


class Params(Model):
    memory: int = Field(10, ge=1, le=100, description="rounds of history in the input")
    decay: Proportion = Field(0.99, description="weight decay factor per round")
    learning_rate: Proportion = Field(0.25, description="determines the gradient step size")


class State(NamedTuple):
    decay: float
    step_size: float
    inputs: Floats  # newest round first
    weights: Floats  # [unit, input]
    thresholds: Floats
    outputs: Floats


def create_state(params: Params, rounds: int) -> State:
    input_count = INPUTS_PER_ROUND * params.memory
    return State(
        decay=params.decay,
        step_size=math.sqrt(0.5 * params.learning_rate / (input_count + 1)),
        inputs=create_floats(input_count),
        weights=create_floats(3, input_count),
        thresholds=create_floats(3),
        outputs=create_floats(3),
    )


@kernel
def choose_move(n: int, mine: Ints, theirs: Ints, state: State, rng: Rng) -> int:
    if n == 0:
        initialise_weights(state, rng)
    else:
        update_weights(state, count_filled_inputs(state, n - 1), theirs[n - 1])
        push_round(state.inputs, mine[n - 1], theirs[n - 1])
    for unit in range(3):
        activation = 0.0
        for index in range(count_filled_inputs(state, n)):
            activation += state.weights[unit, index] * state.inputs[index]
        state.outputs[unit] = 1 / (1 + math.exp(state.thresholds[unit] - activation))
    rock, paper, scissors = state.outputs[0], state.outputs[1], state.outputs[2]
    return sample_move(
        max(0.0, scissors - paper), max(0.0, rock - scissors), max(0.0, paper - rock), rng
    )


@kernel
def count_filled_inputs(state: State, n: int) -> int:
    return min(INPUTS_PER_ROUND * n, len(state.inputs))


@kernel
def initialise_weights(state: State, rng: Rng) -> None:
    for unit in range(3):
        state.thresholds[unit] = INITIAL_WEIGHT_STD * draw_gaussian(rng)
        for index in range(len(state.inputs)):
            state.weights[unit, index] = INITIAL_WEIGHT_STD * draw_gaussian(rng)


@kernel
def update_weights(state: State, input_count: int, their_move: int) -> None:
    for unit in range(3):
        delta = state.step_size * ((unit == their_move) - state.outputs[unit])
        state.thresholds[unit] = state.decay * state.thresholds[unit] - delta
        weights = state.weights[unit]
        for index in range(input_count):
            weights[index] = state.decay * weights[index] + delta * state.inputs[index]


@kernel
def push_round(inputs: Floats, my_move: int, their_move: int) -> None:
    """Shift `inputs` by one round, and encode both moves at the front."""
    for index in range(len(inputs) - 1, INPUTS_PER_ROUND - 1, -1):
        inputs[index] = inputs[index - INPUTS_PER_ROUND]
    inputs[:INPUTS_PER_ROUND] = -1.0
    inputs[my_move] = inputs[3 + their_move] = 2.0
