"""The cross-table of mean scores, and its intransitive cycles."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rpsarena.analysis.accumulator import Totals
from rpsarena.analysis.intervals import (
    compute_margin,
    compute_pairing_margins,
    compute_pairing_mean_variance,
)
from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.core.arrays import Floats
from rpsarena.core.game import compute_default_tie_band

EDGE_BATCH_SIZE = 4096


class OpponentScore(NamedTuple):
    """A bot's mean score against the opponent `name`."""

    name: str
    mean_score: float
    margin: float  # NaN after a single match

    def is_within_noise(self, rounds: int) -> bool:
        """Compare `mean_score` with `margin` or, for a single match, with that of random play."""
        threshold = compute_default_tie_band(rounds) if np.isnan(self.margin) else self.margin
        return abs(self.mean_score) <= threshold


@dataclass(frozen=True)
class CrossTable:
    """Matrices indexed by [bot, opponent], with NaN for bots that were not paired."""

    names: list[str]
    means: Floats
    margins: Floats

    @classmethod
    def from_totals(cls, graph: PairingGraph, totals: Totals) -> CrossTable:
        means = graph.build_matrix(totals.mean_scores, np.nan)
        margins = graph.build_matrix(compute_pairing_margins(totals, graph.rules.rounds), np.nan)
        return cls(graph.names, means, margins)

    def select_bots(self, names: list[str]) -> CrossTable:
        indices_by_name = {name: index for index, name in enumerate(self.names)}
        indices = [indices_by_name[name] for name in names]
        cells = np.ix_(indices, indices)
        return CrossTable(names, self.means[cells], self.margins[cells])

    def get_cell(self, bot: int, opponent: int) -> OpponentScore:
        index = bot, opponent
        return OpponentScore(
            self.names[opponent], float(self.means[index]), float(self.margins[index])
        )

    def find_extreme_opponents(
        self, bot: int, count: int
    ) -> tuple[list[OpponentScore], list[OpponentScore]]:
        """Return `bot`'s `count` lowest and highest scores, disjoint and most extreme first."""
        opponents = np.argsort(self.means[bot], kind="stable")[: np.sum(~np.isnan(self.means[bot]))]
        worst_count = min(count, (len(opponents) + 1) // 2)
        worst, best = opponents[:worst_count], opponents[worst_count:][::-1][:count]
        return [self.get_cell(bot, i) for i in worst], [self.get_cell(bot, i) for i in best]


class Cycle(NamedTuple):
    """Each bot beats the next, and the last beats the first."""

    bots: tuple[str, ...]
    mean_scores: tuple[float, ...]

    def __str__(self) -> str:
        scores = ", ".join(f"{score:.0f}" for score in self.mean_scores)
        return f"{' beats '.join([*self.bots, self.bots[0]])} (by {scores})"


def find_cycles(graph: PairingGraph, totals: Totals, max_count: int) -> list[Cycle]:
    """Return 3-cycles, the strongest first. Each win is significant at 5% over all pairings."""
    variance = compute_pairing_mean_variance(totals, graph.rules.rounds)
    threshold = compute_margin(variance, totals.match_counts - 1, 0.05 / len(graph.pairs))
    mean_scores = totals.mean_scores
    leads = graph.build_matrix(np.where(mean_scores > threshold[:, None], mean_scores, 0))
    cycles: dict[frozenset[int], Cycle] = {}
    for a, b in _find_closing_edges(leads):
        closing_leads = np.minimum(leads[b], leads[:, a])
        if closing_leads[c := int(closing_leads.argmax())] >= leads[a, b]:
            scores = leads[[a, b, c], [b, c, a]].tolist()
            cycle = Cycle(tuple(graph.names[bot] for bot in (a, b, c)), tuple(scores))
            cycles.setdefault(frozenset((a, b, c)), cycle)
        if len(cycles) == max_count:
            break
    return list(cycles.values())


def _find_closing_edges(leads: Floats) -> Iterator[list[int]]:
    """Yield the winner and loser of each win that may be a 3-cycle's weakest, the strongest first.

    Edges enter bitsets in batches, and each is tested against those that have entered so far.
    """
    # In any order of the bots, a cycle has a backward edge, which bounds its weakest edge.
    is_win = leads > 0
    order = np.argsort(is_win.sum(axis=1), kind="stable")
    max_lead = np.triu(leads[np.ix_(order, order)]).max()
    edges = np.argwhere(is_win & (leads <= max_lead))
    edges = edges[np.argsort(-leads[tuple(edges.T)], kind="stable")]
    is_stronger = leads > max_lead
    losers = np.packbits(is_stronger, axis=1)  # by winner
    winners = np.packbits(is_stronger.T, axis=1)  # by loser
    for start in range(0, len(edges), EDGE_BATCH_SIZE):
        batch = edges[start : start + EDGE_BATCH_SIZE]
        a, b = batch.T
        for bitsets, row, column in (losers, a, b), (winners, b, a):
            np.bitwise_or.at(bitsets, (row, column // 8), (128 >> column % 8).astype(np.uint8))
        yield from batch[(losers[b] & winners[a]).any(axis=1)].tolist()
