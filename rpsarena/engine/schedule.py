"""The pairings of a run, and their match counts."""

from typing import NamedTuple

import numpy as np

from rpsarena.core.arrays import Ints
from rpsarena.engine.spec import RunSpec


class Schedule(NamedTuple):
    pairs: Ints  # [pairing, side]: indices of entrants
    match_counts: Ints  # [pairing]

    @classmethod
    def from_pairs(cls, pairs: Ints, matches: int | Ints) -> Schedule:
        return cls(pairs, np.broadcast_to(matches, len(pairs)).astype(np.int64))


def build_pairs(spec: RunSpec) -> Ints:
    """Pairs follow the order of names, so that the order of entry changes nothing."""
    names = [entrant.name for entrant in spec.entrants]
    challengers = np.array(sorted(range(spec.challenger_count), key=names.__getitem__))
    if spec.pool is None:
        return _build_round_robin(challengers)
    return _build_gauntlet(challengers, np.array(sorted(spec.pool, key=names.__getitem__)))


def _build_round_robin(bots: Ints) -> Ints:
    return bots[np.column_stack(np.triu_indices(len(bots), 1))]


def _build_gauntlet(challengers: Ints, pool: Ints) -> Ints:
    """Two challengers that are both in `pool` form one pairing, not two."""
    rows = []
    for index, challenger in enumerate(challengers):
        earlier_challengers = challengers[: index if challenger in pool else 0]
        opponents = pool[(pool != challenger) & ~np.isin(pool, earlier_challengers)]
        rows.append(np.column_stack([np.full_like(opponents, challenger), opponents]))
    return np.concatenate(rows)
