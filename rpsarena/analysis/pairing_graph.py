"""A run's bots and pairings, and the rule that all bots are ranked on the same opponents."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.arrays import Flags, Floats, Ints
from rpsarena.core.game import Rules


@dataclass(frozen=True)
class PairingGraph:
    """The nodes are bots, identified by their index in `names`. The edges are pairings."""

    names: list[str]
    challenger_count: int  # the challengers come first, and only they are ranked
    pairs: Ints  # [pairing, side]
    rules: Rules
    pool: tuple[int, ...] | None = None
    excluded: tuple[int, ...] = ()  # bots that are neither ranked nor counted as opponents

    @property
    def is_round_robin(self) -> bool:
        count = len(self.names)
        return self.challenger_count == count and (self.pool is None or len(self.pool) == count)

    def _build_mask(self, bots: Iterable[int]) -> Flags:
        mask = np.zeros(len(self.names), bool)
        mask[list(bots)] = True
        mask[list(self.excluded)] = False
        return mask

    @cached_property
    def _is_in_pool(self) -> Flags:
        return self._build_mask(range(len(self.names)) if self.pool is None else self.pool)

    @cached_property
    def is_ranked(self) -> Flags:
        """A mask of the challengers that have an opponent other than themselves."""
        opponent_counts = self._is_in_pool.sum() - self._is_in_pool
        mask: Flags = self._build_mask(range(self.challenger_count)) & (opponent_counts > 0)
        return mask

    @cached_property
    def is_opponent(self) -> Flags:
        """A mask of the bots that every ranked bot is measured against.

        A challenger in the pool cannot play itself. If a challenger outside the pool plays it, the
        two would be ranked on different opponents, so it is then not counted as an opponent.
        """
        is_pool_only = self._is_in_pool & ~self.is_ranked
        has_outside_challenger = (self.is_ranked & ~self._is_in_pool).any()
        return is_pool_only if has_outside_challenger and is_pool_only.any() else self._is_in_pool

    @property
    def uncounted_opponents(self) -> list[str]:
        return [self.names[bot] for bot in np.flatnonzero(self._is_in_pool & ~self.is_opponent)]

    @cached_property
    def is_self_excluded(self) -> Flags:
        """A mask of the opponents whose mean is over the other opponents only.

        If only some ranked bots are opponents, each includes itself with its expected score of 0.
        """
        return self.is_opponent & ~(self.is_ranked & ~self.is_opponent).any()

    @cached_property
    def opponent_counts(self) -> Floats:
        is_self_included = self.is_opponent & ~self.is_self_excluded
        counts: Floats = self.sum_by_bot(np.ones(len(self.pairs))) + is_self_included
        return np.maximum(counts, 1)

    @cached_property
    def _is_side_counted(self) -> Flags:
        return self.is_opponent[self.pairs[:, ::-1]]

    def average_by_bot(self, values: NDArray[Any]) -> Floats:
        """Average `values` over each bot's opponents, with equal weights."""
        return self.sum_by_bot(values) / self.opponent_counts

    def sum_by_bot(self, values: NDArray[Any]) -> Floats:
        """Sum `values`, indexed by [pairing, side], or by [pairing] if both sides share them."""
        by_side = np.broadcast_to(values.reshape(len(self.pairs), -1), self.pairs.shape)
        weights = (by_side * self._is_side_counted).ravel()
        return np.bincount(self.pairs.ravel(), weights, len(self.names)).astype(np.float64)

    def build_matrix(self, values: NDArray[Any], fill_value: float = 0) -> Floats:
        """Reindex `values` from [pairing, side] to [bot, opponent]."""
        matrix = np.full((len(self.names),) * 2, fill_value, np.float64)
        matrix[self.pairs, self.pairs[:, ::-1]] = values.reshape(len(self.pairs), -1)
        return matrix
