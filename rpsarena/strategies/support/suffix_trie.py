"""A depth-limited suffix trie of a history, which finds a repeated suffix in constant time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.arrays import Ints, create_ints
from rpsarena.core.kernel import kernel

ROOT = 0
NOT_FOUND = -1


class SuffixTrie(NamedTuple):
    """The end of an occurrence is the history index just after its last symbol."""

    children: NDArray[np.int32]  # [node, symbol]; ROOT where there is no child
    last_ends: NDArray[np.int32]  # [node]: the end of its most recent occurrence
    suffix_nodes: Ints  # [length]: the node of the history's suffix of that length
    previous_ends: Ints  # [length]: the end of that suffix's previous occurrence, or NOT_FOUND
    node_count: Ints


def create_trie(alphabet_size: int, max_length: int, rounds: int) -> SuffixTrie:
    capacity = sum(min(alphabet_size**length, rounds) for length in range(max_length + 1))
    return SuffixTrie(
        children=np.empty((capacity, alphabet_size), np.int32),
        last_ends=np.empty(capacity, np.int32),
        suffix_nodes=create_ints(max_length + 1),
        previous_ends=create_ints(max_length + 1),
        node_count=create_ints(1),
    )


@kernel
def reset_trie(trie: SuffixTrie) -> None:
    trie.node_count[0] = 0
    _allocate_node(trie)
    trie.previous_ends[:] = NOT_FOUND


@kernel
def _allocate_node(trie: SuffixTrie) -> int:
    node = int(trie.node_count[0])
    trie.node_count[0] += 1
    trie.children[node, :] = ROOT
    trie.last_ends[node] = NOT_FOUND
    return node


@kernel
def append_symbol(trie: SuffixTrie, n: int, symbol: int) -> None:
    """Append `symbol`, which brings the history's length to `n`."""
    for length in range(min(n, len(trie.suffix_nodes) - 1), 0, -1):
        parent = trie.suffix_nodes[length - 1]
        if trie.children[parent, symbol] == ROOT:
            trie.children[parent, symbol] = _allocate_node(trie)
        node = trie.children[parent, symbol]
        trie.suffix_nodes[length] = node
        trie.previous_ends[length] = trie.last_ends[node]
        trie.last_ends[node] = n


@kernel
def find_match_end(trie: SuffixTrie, n: int, max_length: int) -> int:
    """Return the end of the previous occurrence of the longest repeated suffix, else `n - 1`."""
    match_end = n - 1
    for length in range(1, max_length + 1):
        if trie.previous_ends[length] != NOT_FOUND:
            match_end = trie.previous_ends[length]
    return match_end


class HistoryTries(NamedTuple):
    mine: SuffixTrie
    theirs: SuffixTrie
    joint: SuffixTrie


def create_history_tries(max_length: int, rounds: int) -> HistoryTries:
    return HistoryTries(*(create_trie(size, max_length, rounds) for size in (3, 3, 9)))


@kernel
def update_history_tries(tries: HistoryTries, n: int, mine: Ints, theirs: Ints) -> None:
    """Append round `n - 1` to each trie, or reset them if `n` is 0. Call it once per round."""
    if n == 0:
        for trie in tries:
            reset_trie(trie)
    else:
        append_symbol(tries.mine, n, mine[n - 1])
        append_symbol(tries.theirs, n, theirs[n - 1])
        append_symbol(tries.joint, n, 3 * mine[n - 1] + theirs[n - 1])
