"""Multi-AI (Wang, Huang, Li, Evans and He 2020). With one order it is a single Markov chain.

The chain of order m counts the transitions from each context of the opponent's last m moves, and
plays the move that beats its prediction. Multi-AI plays the move of the chain with the highest
score in the last `focus` rounds.
"""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from rpsarena.core.arrays import Ints, create_ints
from rpsarena.core.game import get_payoff, get_winning_move
from rpsarena.core.kernel import kernel
from rpsarena.core.model import Model
from rpsarena.core.rng import Rng, draw_move
from rpsarena.strategies.support.choice import find_argmax, sample_argmax, sample_move
from rpsarena.strategies.support.suffix_trie import (
    NOT_FOUND,
    SuffixTrie,
    append_symbol,
    create_trie,
    reset_trie,
)

Orders = Annotated[
    list[Annotated[int, Field(ge=1, le=20)]],
    Field(min_length=1),
    BeforeValidator(lambda orders: [orders] if isinstance(orders, int) else orders),
    AfterValidator(lambda orders: sorted(set(orders))),
]


class Params(Model):
    orders: Orders = Field([1, 2, 3, 4, 5], description="context length of each Markov chain")
    focus: int = Field(5, ge=1, le=1_000_000, description="rounds over which chains are scored")
    predict: Literal["sample", "likeliest"] = Field(
        "sample", description="sample from the counts, or take the most frequent move"
    )


class State(NamedTuple):
    orders: Ints  # [chain], ascending
    is_greedy: bool
    trie: SuffixTrie
    transition_counts: Ints  # [context's trie node, next move]
    moves: Ints  # [chain]
    payoffs: Ints  # [round % focus, chain]
    scores: Ints  # [chain]: the sum of its `payoffs`
    leading_orders: Ints  # [round]: the order of the chain whose move was played


def create_state(params: Params, rounds: int) -> State:
    orders = np.array(params.orders, np.int64)
    trie = create_trie(3, max(params.orders), rounds)
    return State(
        orders=orders,
        is_greedy=params.predict == "likeliest",
        trie=trie,
        transition_counts=create_ints(len(trie.children), 3),
        moves=create_ints(len(orders)),
        payoffs=create_ints(min(params.focus, rounds), len(orders)),
        scores=create_ints(len(orders)),
        leading_orders=create_ints(rounds),
    )


@kernel
def choose_move(n: int, mine: Ints, theirs: Ints, state: State, rng: Rng) -> int:
    if n == 0:
        reset_trie(state.trie)
        state.payoffs[:] = state.scores[:] = 0
    else:
        update_scores(n, theirs[n - 1], state)
        update_transition_counts(n, theirs[n - 1], state)
    for chain, order in enumerate(state.orders):
        state.moves[chain] = get_winning_move(predict_move(order, state, rng))
    best_chain = find_argmax(state.scores)
    state.leading_orders[n] = state.orders[best_chain]
    return int(state.moves[best_chain])


@kernel
def update_scores(n: int, their_move: int, state: State) -> None:
    oldest_payoffs = state.payoffs[n % len(state.payoffs)]
    for chain, move in enumerate(state.moves):
        state.scores[chain] += get_payoff(move, their_move) - oldest_payoffs[chain]
        oldest_payoffs[chain] = get_payoff(move, their_move)


@kernel
def update_transition_counts(n: int, their_move: int, state: State) -> None:
    trie = state.trie
    for order in state.orders:
        if order < n:
            state.transition_counts[trie.suffix_nodes[order], their_move] += 1
    append_symbol(trie, n, their_move)
    for order in state.orders:
        if order <= n and trie.previous_ends[order] == NOT_FOUND:
            state.transition_counts[trie.suffix_nodes[order], :] = 0


@kernel
def predict_move(order: int, state: State, rng: Rng) -> int:
    if state.trie.previous_ends[order] == NOT_FOUND:
        return draw_move(rng)
    counts = state.transition_counts[state.trie.suffix_nodes[order]]
    if state.is_greedy:
        return sample_argmax(counts, rng)
    return sample_move(counts[0], counts[1], counts[2], rng)
