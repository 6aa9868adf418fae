"""A sequential test of the difference between two bots, which is valid at any stopping time."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Literal, NamedTuple

import numpy as np

from rpsarena.analysis.accumulator import ResultAccumulator
from rpsarena.analysis.confidence_sequence import ConfidenceSequence
from rpsarena.analysis.intervals import compute_margin, compute_pairing_mean_variance
from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.core.html_tables import render_html_table
from rpsarena.core.records import MatchColumns

INITIAL_MATCHES_PER_VERSION = 16
DEFAULT_BUDGET_PER_VERSION = 60_000  # matches
MIN_GROWTH, MAX_GROWTH = 1.1, 2  # of the match count, between interim analyses

Verdict = Literal["better", "worse", "no different", "undecided"]


class OpponentGap(NamedTuple):
    """Mean scores against one opponent. `margin` is Student's 95% margin, not a sequential one."""

    opponent: str
    new: float
    old: float
    difference: float
    margin: float


@dataclass(frozen=True)
class ScoreDifference:
    """NEW's mean score minus OLD's or, head to head, NEW's mean score."""

    verdict: Verdict
    difference: float
    low: float
    high: float
    margin: float
    matches: int  # per pairing
    gaps: list[OpponentGap]  # those that most support `difference` come first

    def _repr_html_(self) -> str:
        gaps_html = render_html_table(self.gaps) if self.gaps else ""
        return render_html_table([self.get_verdict_row()]) + gaps_html

    def get_verdict_row(self) -> dict[str, object]:
        """Return the row of verdict.csv."""
        return {field.name: getattr(self, field.name) for field in fields(ScoreDifference)[:-1]}


class InterimAnalysis(NamedTuple):
    estimate: ScoreDifference
    expected_matches: int  # per pairing, when a verdict is reached or the budget ends


def run_sequential_test(
    graph: PairingGraph,
    play_repeats: Callable[[int, int], Iterable[MatchColumns]],
    equivalence_margin: float,
    budget: int | None,
) -> Iterator[InterimAnalysis]:
    """Yield an analysis after each stage of matches. The last one has the final verdict.

    `play_repeats(start, stop)` returns those repeats of every pairing. NEW is bot 0 of `graph`.
    """
    version_count = graph.challenger_count
    opponent_count = len(graph.pairs) // version_count
    budget = budget or max(2, DEFAULT_BUDGET_PER_VERSION // opponent_count)
    # With OLD's scores negated and all doubled, the average over the pairings is the difference.
    factors = np.where(graph.pairs[:, :1] == 0, version_count, -version_count)
    sequence = ConfidenceSequence(len(graph.pairs), version_count * graph.rules.rounds)
    accumulator = ResultAccumulator(graph)
    match_count = min(budget, max(2, math.ceil(INITIAL_MATCHES_PER_VERSION / opponent_count)))
    while True:
        scores = []
        for matches in play_repeats(sequence.match_count, match_count):
            accumulator.add_matches(matches)
            scores.append(matches.scores)
        sequence.add_scores(factors * np.concatenate(scores).reshape(len(graph.pairs), -1))
        estimate = _estimate_difference(sequence, accumulator, equivalence_margin)
        magnitude = abs(estimate.difference)
        required_count = max(
            sequence.estimate_required_matches(max(magnitude, equivalence_margin - magnitude)),
            MIN_GROWTH * match_count,
        )
        yield InterimAnalysis(estimate, math.ceil(min(required_count, budget)))
        if estimate.verdict != "undecided" or match_count == budget:
            return
        match_count = math.ceil(min(required_count, MAX_GROWTH * match_count, budget))


def _estimate_difference(
    sequence: ConfidenceSequence, accumulator: ResultAccumulator, equivalence_margin: float
) -> ScoreDifference:
    low, high = sequence.interval
    verdict: Verdict = "undecided"
    if low > 0 or high < 0:
        verdict = "better" if low > 0 else "worse"
    elif -equivalence_margin < low and high < equivalence_margin:
        verdict = "no different"
    has_pool = accumulator.graph.challenger_count == 2
    gaps = _compute_gaps(accumulator, sequence.match_count) if has_pool else []
    gaps.sort(key=lambda gap: -gap.difference * math.copysign(1, sequence.mean))
    return ScoreDifference(
        verdict=verdict,
        difference=sequence.mean,
        low=low,
        high=high,
        margin=equivalence_margin,
        matches=sequence.match_count,
        gaps=gaps,
    )


def _compute_gaps(accumulator: ResultAccumulator, match_count: int) -> list[OpponentGap]:
    graph = accumulator.graph
    means = accumulator.totals.mean_scores[:, 0]
    variance = compute_pairing_mean_variance(accumulator.totals, graph.rules.rounds)
    is_new, is_old = (graph.pairs[:, 0] == version for version in range(2))
    margins = compute_margin(
        variance[is_new] + variance[is_old], np.full(is_new.sum(), match_count - 1)
    )
    names = [graph.names[opponent] for opponent in graph.pairs[is_new, 1]]
    columns = (means[is_new], means[is_old], means[is_new] - means[is_old], margins)
    return list(map(OpponentGap, names, *(column.tolist() for column in columns), strict=True))
