"""History-matching experts: each side's move after the last occurrence of the current suffix."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from rpsarena.core.arrays import Ints, Records, create_records
from rpsarena.core.kernel import kernel
from rpsarena.strategies.support.suffix_trie import (
    SuffixTrie,
    append_symbol,
    create_trie,
    find_match_end,
    reset_trie,
)
from rpsarena.strategies.westley.phasors import (
    MOVE_PHASORS,
    OPPONENT,
    SELF,
    Phasors,
    multiply_phasors,
)
from rpsarena.strategies.westley.streams import MoveOrigin, Stream, get_origin_phasor

ABSOLUTE_STREAMS = (Stream.THEIRS, Stream.MINE, Stream.JOINT)
RELATIVE_STREAMS = {
    Stream.THEIR_DELTA: MoveOrigin.THEIR_LAST_MOVE,
    Stream.MY_DELTA: MoveOrigin.MY_LAST_MOVE,
    Stream.DELTA_AND_OUTCOME: MoveOrigin.THEIR_LAST_MOVE,
}
STREAM_COUNT = len(ABSOLUTE_STREAMS) + len(RELATIVE_STREAMS)  # the first members of `Stream`
MAX_MATCH_LENGTH = 16
# A query is (stream, origin, maximum match length), and gives one matcher per side.
ABSOLUTE_QUERIES = [
    (stream, MoveOrigin.ROCK, max_length)
    for max_length in (MAX_MATCH_LENGTH, 8, 4, 2, 1)
    for stream in ABSOLUTE_STREAMS
]
QUERIES = ABSOLUTE_QUERIES + [
    (stream, origin, max_length)
    for stream, origin in RELATIVE_STREAMS.items()
    for max_length in (4, 12)
]
# Each count is the length of a prefix of the matchers.
LONGEST_MATCHER_COUNT = 2 * len(ABSOLUTE_STREAMS)
ABSOLUTE_MATCHER_COUNT = 2 * len(ABSOLUTE_QUERIES)
MATCHER_COUNT = 2 * len(QUERIES)


class Query(Protocol):
    stream: int
    origin: int
    max_length: int


class Matchers(NamedTuple):
    queries: Records[Query]
    tries: SuffixTrie  # each field has one row per stream


def create_matchers(rounds: int) -> Matchers:
    queries = create_records(len(QUERIES), stream="i8", origin="i8", max_length="i8")
    queries[:] = QUERIES
    trie = create_trie(9, MAX_MATCH_LENGTH, rounds)
    fields: list[Any] = [np.zeros((STREAM_COUNT, *field.shape), field.dtype) for field in trie]
    return Matchers(queries, SuffixTrie(*fields))


@kernel
def get_trie(tries: Any, stream: int) -> SuffixTrie:
    rows = tries.children[stream], tries.last_ends[stream], tries.suffix_nodes[stream]
    return SuffixTrie(*rows, tries.previous_ends[stream], tries.node_count[stream])


@kernel
def reset_matchers(state: Matchers) -> None:
    for stream in range(STREAM_COUNT):
        reset_trie(get_trie(state.tries, stream))


@kernel
def update_matchers(
    n: int, mine: Ints, theirs: Ints, symbols: Ints, state: Matchers, forecasts: Phasors
) -> None:
    for stream in range(STREAM_COUNT):
        append_symbol(get_trie(state.tries, stream), n, symbols[stream])
    for index, query in enumerate(state.queries):
        match_end = find_match_end(get_trie(state.tries, query.stream), n, query.max_length)
        origin = get_origin_phasor(n, mine, theirs, query.origin)
        match_origin = get_origin_phasor(match_end, mine, theirs, query.origin)
        rotation = multiply_phasors(origin, match_origin.conjugate())
        for side, move in (OPPONENT, theirs[match_end]), (SELF, mine[match_end]):
            forecasts[2 * index + side] = multiply_phasors(MOVE_PHASORS[move], rotation)
