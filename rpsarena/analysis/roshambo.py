"""The RoShamBo benchmark of Lanctot et al. 2023 (arXiv:2303.03196)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rpsarena.analysis.accumulator import Totals
from rpsarena.analysis.intervals import (
    compute_margin,
    compute_mean_scores,
    compute_pairing_margins,
    compute_pairing_mean_variance,
)
from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.core.arrays import Ints
from rpsarena.core.html_tables import render_html_table

MAX_EXPLOITER_CANDIDATES = 5
# Return, exploitability and aggregate, at 1,000 matches of 1,000 rounds per pairing.
PUBLISHED_SCORES = {"Greenberg": (288.15, 3.65, 284.50), "Iocaine Powder": (255.00, 5.01, 250.00)}


class Estimate(NamedTuple):
    """A row of benchmark.csv: the value of the metric `figure`, with its 95% interval."""

    figure: str
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class BenchmarkScores:
    population_return: Estimate
    exploitability: Estimate
    aggregate: Estimate
    worst_opponent: str

    def _repr_html_(self) -> str:
        return render_html_table(self.estimates)

    @property
    def estimates(self) -> list[Estimate]:
        return [self.population_return, self.exploitability, self.aggregate]


def compute_benchmark_scores(
    graph: PairingGraph, balanced: Totals, extended: Totals
) -> BenchmarkScores:
    """Compute the return from `balanced` only: `extended` adds adaptively chosen matches."""
    means = compute_mean_scores(graph, balanced)
    mean = float(means.mean[0])
    margin = float(means.margins[0])
    loss = _estimate_exploitability(extended, graph.rules.rounds)
    low_margin, high_margin = np.hypot(
        margin, [loss.high - loss.value, loss.value - loss.low]
    ).tolist()
    aggregate = mean - loss.value
    return BenchmarkScores(
        Estimate("population_return", mean, mean - margin, mean + margin),
        loss,
        Estimate("aggregate", aggregate, aggregate - low_margin, aggregate + high_margin),
        graph.names[graph.pairs[extended.mean_scores[:, 0].argmin(), 1]],
    )


def _estimate_exploitability(totals: Totals, rounds: int) -> Estimate:
    """Estimate the maximum mean loss. It is biased upward, so its lower bound is simultaneous."""
    losses = totals.mean_scores[:, 1]
    variance = compute_pairing_mean_variance(totals, rounds)
    bonferroni_margins = compute_margin(variance, totals.match_counts - 1, 0.05 / len(losses))
    columns = losses, losses - bonferroni_margins, losses + compute_pairing_margins(totals, rounds)
    return Estimate(
        "exploitability", *(min(float(column.max()), float(rounds)) for column in columns)
    )


def select_exploiter_candidates(totals: Totals, rounds: int) -> Ints:
    """Return the indices of the pairings that are most likely to have the maximum mean loss."""
    upper_bounds = totals.mean_scores[:, 1] + compute_pairing_margins(totals, rounds)
    order = np.argsort(-upper_bounds, kind="stable")[:MAX_EXPLOITER_CANDIDATES]
    candidates: Ints = order[upper_bounds[order] > _estimate_exploitability(totals, rounds).low]
    return candidates
