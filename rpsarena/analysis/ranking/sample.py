"""The sample of matches that a ranking is based on, and their scores.

The opponents have one random order. A bot of depth d has played the first d of them, wrapping
around if there are fewer. So each bot's opponents are a random sample, however its depth was
chosen, and any two bots can be compared on the same opponents.
"""

from collections.abc import Callable, Iterator
from copy import copy
from typing import NamedTuple

import numpy as np

from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.core.arrays import Floats, Ints, create_floats, create_ints
from rpsarena.core.records import MatchColumns
from rpsarena.core.rng import derive_pairing_key

# Takes `pairs`, and each pair's `start` and `stop` repeat. Returns those matches.
PlayFunction = Callable[[Ints, Ints, Ints], Iterator[MatchColumns]]


class MatchPlan(NamedTuple):
    """Arrays indexed by pairing."""

    keys: Ints  # in ascending order
    match_counts: Ints

    @classmethod
    def from_requests(cls, keys: Ints, match_counts: Ints) -> MatchPlan:
        """Merge duplicate `keys`, keeping the maximum of their `match_counts`."""
        unique_keys, indices = np.unique(keys, return_inverse=True)
        max_counts = create_ints(len(unique_keys))
        np.maximum.at(max_counts, indices, match_counts)
        return cls(unique_keys, max_counts)

    def get_match_counts(self, keys: Ints) -> Ints:
        """Return each key's match count, or 0 if it is not in the plan."""
        indices = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.where(self.keys[indices] == keys, self.match_counts[indices], 0)


class CellStatistics(NamedTuple):
    """Arrays indexed by [bot, index in the opponent order]. A bot's cell against itself is 0."""

    match_counts: Ints
    means: Floats
    squared_deviations: Floats  # of the scores from their mean, summed


class Sample:
    """The methods identify a bot by its index in `ranked_bots`, which is sorted by name."""

    def __init__(self, graph: PairingGraph, seed: int) -> None:
        names = graph.names
        self.graph = graph
        self._name_order = np.array(sorted(range(len(names)), key=names.__getitem__))
        self._name_ranks = np.argsort(self._name_order)
        self.ranked_bots = self._name_order[graph.is_ranked[self._name_order]]
        # The sort key depends on no other bot, so a new bot leaves the others in their order.
        opponents = np.flatnonzero(graph.is_opponent).tolist()
        self.opponent_order = np.array(
            sorted(opponents, key=lambda bot: derive_pairing_key(seed, names[bot], ""))
        )
        self._clear_matches()

    def _clear_matches(self) -> None:
        self.played_plan = MatchPlan(create_ints(0), create_ints(0))
        self._score_sums = create_floats(0)
        self._score_squares = create_floats(0)

    def create_retest_sample(self, bot: int) -> Sample:
        """Return an empty sample of `bot` alone, with the opponent order reversed."""
        sample = copy(self)
        sample.ranked_bots = self.ranked_bots[[bot]]
        sample.opponent_order = self.opponent_order[::-1]
        sample._clear_matches()
        return sample

    def build_plan(self, depths: Ints) -> MatchPlan:
        """Return the matches that give each bot its depth. A match can count for both its bots."""
        opponent_count = len(self.opponent_order)
        widths = np.minimum(depths, opponent_count)
        bots = np.repeat(np.arange(len(depths)), widths)
        opponent_indices = np.arange(len(bots)) - np.repeat(widths.cumsum() - widths, widths)
        keys, signs = self._encode_pairs(
            self.ranked_bots[bots], self.opponent_order[opponent_indices]
        )
        match_counts = -((opponent_indices - depths[bots]) // opponent_count)
        return MatchPlan.from_requests(keys[signs != 0], match_counts[signs != 0])

    def _encode_pairs(self, bots: Ints, opponents: Ints) -> tuple[Ints, Ints]:
        """Return the pairing keys, and the scores' signs for `bots`: 1, -1, or 0 in self-play."""
        a, b = self._name_ranks[bots], self._name_ranks[opponents]
        is_mutual = self.graph.is_opponent[bots] & self.graph.is_ranked[opponents]
        signs = np.where(is_mutual, np.sign(b - a), 1)
        bot_count = len(self._name_order)
        return np.where(signs < 0, b * bot_count + a, a * bot_count + b), signs

    def decode_pairs(self, keys: Ints) -> Ints:
        pairs: Ints = self._name_order[np.column_stack(np.divmod(keys, len(self._name_order)))]
        return pairs

    def play_plan(self, plan: MatchPlan, play_matches: PlayFunction) -> None:
        """Play the matches that `plan` adds. An interruption leaves the sample unchanged."""
        old_rows = plan.keys.searchsorted(self.played_plan.keys)
        played_counts = create_ints(len(plan.keys))
        played_counts[old_rows] = self.played_plan.match_counts
        sums, squares = create_floats(2, len(plan.keys))
        sums[old_rows] = self._score_sums
        squares[old_rows] = self._score_squares
        new_rows = np.flatnonzero(plan.match_counts > played_counts)
        pairs = self.decode_pairs(plan.keys[new_rows])
        for matches in play_matches(pairs, played_counts[new_rows], plan.match_counts[new_rows]):
            np.add.at(sums, new_rows[matches.pairing], matches.scores)
            np.add.at(squares, new_rows[matches.pairing], matches.scores**2)
        self.played_plan = plan
        self._score_sums = sums
        self._score_squares = squares

    def get_cells(self, bots: Ints, width: int) -> CellStatistics:
        """Return the cells against the first `width` opponents, which `bots` must have played."""
        keys, signs = self._encode_pairs(self.ranked_bots[bots, None], self.opponent_order[:width])
        rows = self.played_plan.keys.searchsorted(keys * abs(signs))
        match_counts = self.played_plan.match_counts[rows]
        sums = self._score_sums[rows]
        squared_deviations = self._score_squares[rows] - sums**2 / match_counts
        return CellStatistics(
            match_counts * abs(signs), signs * sums / match_counts, squared_deviations * abs(signs)
        )

    def count_played_opponents(self) -> Ints:
        """Count the opponents that each bot has played. A bot that is an opponent counts itself."""
        pairs = self.decode_pairs(self.played_plan.keys)
        is_opponent = self.graph.is_opponent
        played_counts = np.bincount(pairs[is_opponent[pairs[:, ::-1]]], minlength=len(is_opponent))
        counts: Ints = (played_counts + is_opponent)[self.ranked_bots]
        return counts
