"""The results of a ranking."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rpsarena.analysis.accumulator import ResultAccumulator
from rpsarena.analysis.intervals import round_to_list
from rpsarena.analysis.metadata import StopReason
from rpsarena.analysis.ranking.estimates import MeanEstimates
from rpsarena.analysis.ranking.race import Race
from rpsarena.analysis.ranking.rank_intervals import compute_rank_intervals
from rpsarena.analysis.results import Results
from rpsarena.core.html_tables import render_html_table


class RankingRow(NamedTuple):
    """A row of a ranking's standings.csv. `_low` and `_high` are the bounds of a 95% interval."""

    bot: str
    open_rank: int
    rank_low: int
    rank_high: int
    mean_score: float
    mean_score_low: float
    mean_score_high: float
    matches: int  # including those in which it was only the opponent
    forfeits: int


@dataclass(frozen=True, kw_only=True, repr=False)
class Ranking(Results):
    """Bots had different opponents, so there are no ratings, cycles or forfeit-free standings."""

    rows: list[RankingRow]

    @cached_property
    def standings(self) -> list[RankingRow]:  # type: ignore[override]
        return self._add_swept_columns(self.rows)

    @property
    def ending(self) -> StopReason:
        return self.metadata["ranking"]["ending"]

    @property
    def has_every_pairing(self) -> bool:
        return False

    def _repr_html_(self) -> str:
        return render_html_table(self.standings)


def build_ranking_rows(
    race: Race, retest: MeanEstimates | None, accumulator: ResultAccumulator
) -> list[RankingRow]:
    """Return the rows by rank. `retest`, if given, replaces the winner's estimate from `race`."""
    order = race.order
    graph = accumulator.graph
    totals = accumulator.totals
    means = race.estimates.means[order]
    margins = race.estimates.margins[order]
    ranks = 1 + np.searchsorted(-means.round(10), -means.round(10))  # tied bots share a rank
    if retest:
        means[0] = retest.means[0]
        margins[0] = retest.margins[0]
    scores = np.clip(
        [means, means - margins, means + margins], -graph.rules.rounds, graph.rules.rounds
    )
    best_ranks, worst_ranks = compute_rank_intervals(race.estimates, order)
    bots = race.sample.ranked_bots[order]
    bot_count = len(graph.names)
    match_counts = np.bincount(graph.pairs.ravel(), totals.match_counts.repeat(2), bot_count)
    forfeit_counts = np.bincount(graph.pairs.ravel(), totals.forfeit_counts.ravel(), bot_count)
    columns = {
        "bot": [graph.names[bot] for bot in bots],
        "open_rank": ranks.tolist(),
        "rank_low": np.minimum(best_ranks, ranks).tolist(),
        "rank_high": np.maximum(worst_ranks, ranks).tolist(),
        "mean_score": round_to_list(scores[0]),
        "mean_score_low": round_to_list(scores[1]),
        "mean_score_high": round_to_list(scores[2]),
        "matches": match_counts[bots].astype(int).tolist(),
        "forfeits": forfeit_counts[bots].astype(int).tolist(),
    }
    return list(map(RankingRow, *(columns[name] for name in RankingRow._fields), strict=True))
