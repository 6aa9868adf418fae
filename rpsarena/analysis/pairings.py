"""The table of pairings."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpsarena.analysis.accumulator import Totals
from rpsarena.analysis.intervals import (
    compute_pairing_margins,
    compute_score_interval,
    compute_wilson_interval,
    convert_to_list,
    round_values,
)
from rpsarena.analysis.pairing_graph import PairingGraph

ROW_BATCH_SIZE = 20_000


class Pairing(NamedTuple):
    """A row of pairs.csv, from `bot_a`'s side."""

    bot_a: str
    bot_b: str
    matches: int
    matches_won_a: int
    matches_won_b: int
    matches_tied: int
    total_score: int
    mean_score: float
    mean_score_low: float | None
    mean_score_high: float | None
    score_sd: float | None
    win_rate: float
    win_rate_low: float
    win_rate_high: float
    rounds_won_a: int
    rounds_won_b: int
    rounds_drawn: int
    forfeits_a: int
    forfeits_b: int


def build_pairings(graph: PairingGraph, totals: Totals) -> Iterator[Pairing]:
    for bots_a, bots_b, *statistics in build_pairing_columns(graph, totals):
        names = ([graph.names[bot] for bot in bots.tolist()] for bots in (bots_a, bots_b))
        yield from map(Pairing, *names, *map(convert_to_list, statistics), strict=True)


def build_pairing_columns(graph: PairingGraph, totals: Totals) -> Iterator[list[NDArray[Any]]]:
    """Yield the fields of `Pairing` as columns, in batches, with indices for the bots' names."""
    rounds = graph.rules.rounds
    for start in range(0, len(graph.pairs), ROW_BATCH_SIZE):
        rows = slice(start, start + ROW_BATCH_SIZE)
        batch = Totals(*(column[rows] for column in totals.get_columns()))
        mean = batch.mean_scores[:, 0]
        low, high = compute_score_interval(mean, compute_pairing_margins(batch, rounds), rounds)
        standard_deviation = np.where(batch.match_counts > 1, np.sqrt(batch.score_variance), np.nan)
        win_counts = batch.matches_won[:, 0]
        win_rate_low, win_rate_high = compute_wilson_interval(win_counts, batch.match_counts)
        columns = {
            "bot_a": graph.pairs[rows, 0],
            "bot_b": graph.pairs[rows, 1],
            "matches": batch.match_counts,
            "matches_won_a": win_counts,
            "matches_won_b": batch.matches_won[:, 1],
            "matches_tied": batch.matches_tied,
            "total_score": batch.scores[:, 0],
            "mean_score": round_values(mean),
            "mean_score_low": round_values(low),
            "mean_score_high": round_values(high),
            "score_sd": round_values(standard_deviation),
            "win_rate": round_values(win_counts / np.maximum(batch.match_counts, 1)),
            "win_rate_low": round_values(win_rate_low),
            "win_rate_high": round_values(win_rate_high),
            "rounds_won_a": batch.rounds_won[:, 0],
            "rounds_won_b": batch.rounds_won[:, 1],
            "rounds_drawn": batch.rounds_drawn,
            "forfeits_a": batch.forfeit_counts[:, 0],
            "forfeits_b": batch.forfeit_counts[:, 1],
        }
        yield [columns[name] for name in Pairing._fields]
