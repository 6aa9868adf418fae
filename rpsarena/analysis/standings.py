"""The standings: the open ranking by mean score, and the best-of-the-best ranking by wins."""

import logging
from typing import Any, NamedTuple

import numpy as np

from rpsarena.analysis.accumulator import Totals
from rpsarena.analysis.elo import fit_elo_ratings
from rpsarena.analysis.intervals import (
    DECIMALS,
    MeanScores,
    compute_margin,
    compute_mean_scores,
    compute_pairing_mean_variance,
    compute_score_interval,
    compute_wilson_interval,
    round_to_list,
)
from rpsarena.analysis.nash import ConvergenceError, compute_nash_averages
from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.core.arrays import create_floats

log = logging.getLogger(__name__)


class Standing(NamedTuple):
    """A row of standings.csv. `_low` and `_high` are the bounds of a 95% interval."""

    bot: str
    open_rank: int
    best_rank: int
    total_score: int
    matches_won: int
    matches_tied: int
    matches_lost: int
    matches: int
    mean_score: float
    mean_score_low: float | None
    mean_score_high: float | None
    win_rate: float
    win_rate_low: float
    win_rate_high: float
    rounds_won: int
    rounds_lost: int
    rounds_drawn: int
    forfeits: int
    clear_of_next: bool | None  # whether its lead over the next row is significant
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    nash_average: float | None
    nash_weight: float | None
    nash_average_low: float | None = None
    nash_average_high: float | None = None


def compute_standings(graph: PairingGraph, totals: Totals) -> list[Standing]:
    """Return the rows in the order of the open ranking."""
    means = compute_mean_scores(graph, totals)
    score_interval = compute_score_interval(means.mean, means.margins, graph.rules.rounds)
    match_weights = 1 / np.maximum(totals.match_counts, 1)[:, None]
    win_rate = graph.average_by_bot(totals.matches_won * match_weights)
    loss_rate = graph.average_by_bot(totals.matches_lost * match_weights)
    match_counts = graph.sum_by_bot(totals.match_counts)
    win_rate_interval = compute_wilson_interval(win_rate * match_counts, match_counts)
    # Rounding keeps tied bots equal, whatever the order of floating-point summation.
    scores, wins, losses = np.round([means.mean, win_rate, loss_rate], 10).tolist()
    order = sorted(
        np.flatnonzero(graph.is_ranked).tolist(), key=lambda bot: (-scores[bot], graph.names[bot])
    )
    counts = {
        "total_score": totals.scores,
        "matches_won": totals.matches_won,
        "matches_tied": totals.matches_tied,
        "matches_lost": totals.matches_lost,
        "matches": totals.match_counts,
        "rounds_won": totals.rounds_won,
        "rounds_lost": totals.rounds_won[:, ::-1],
        "rounds_drawn": totals.rounds_drawn,
        "forfeits": totals.forfeit_counts,
    }
    columns: dict[str, Any] = {
        "bot": graph.names,
        "open_rank": _assign_ranks({bot: (-scores[bot],) for bot in order}),
        "best_rank": _assign_ranks({bot: (-wins[bot], losses[bot], -scores[bot]) for bot in order}),
        **{
            name: graph.sum_by_bot(count).astype(np.int64).tolist()
            for name, count in counts.items()
        },
        **_build_interval_columns("mean_score", means.mean, *score_interval),
        **_build_interval_columns("win_rate", win_rate, *win_rate_interval),
        "clear_of_next": _find_significant_leads(graph, means, order),
        **_build_rating_columns(graph, totals),
    }
    return [Standing(**{name: column[bot] for name, column in columns.items()}) for bot in order]


def _build_interval_columns(
    name: str, *value_low_high: Any, decimals: int = DECIMALS
) -> dict[str, list[Any]]:
    columns = (round_to_list(column, decimals) for column in value_low_high)
    return dict(zip((name, f"{name}_low", f"{name}_high"), columns, strict=True))


def _build_rating_columns(graph: PairingGraph, totals: Totals) -> dict[str, list[float | None]]:
    """Return the Elo and Nash columns, which are None without a complete round robin."""
    elo = elo_margin = nash = nash_margin = nash_weight = np.full(len(graph.names), np.nan)
    if graph.is_round_robin and totals.match_counts.all():
        elo, elo_margin = fit_elo_ratings(graph, totals)
        variances = graph.build_matrix(compute_pairing_mean_variance(totals, graph.rules.rounds))
        scores = graph.build_matrix(totals.mean_scores)
        try:
            nash, nash_margin, nash_weight = compute_nash_averages(scores, variances)
        except ConvergenceError:
            log.error("The Nash solver did not converge, so the Nash columns are empty.")
    nash_low, nash_high = nash - nash_margin, np.minimum(nash + nash_margin, 0)
    return {
        **_build_interval_columns("elo", elo, elo - elo_margin, elo + elo_margin, decimals=1),
        **_build_interval_columns("nash_average", nash, nash_low, nash_high, decimals=2),
        "nash_weight": round_to_list(nash_weight),
    }


def _assign_ranks(sort_keys: dict[int, tuple[float, ...]]) -> dict[int, int]:
    """Return each bot's rank. Equal keys share a rank: 1, 2, 2, 4."""
    ranks_by_key: dict[tuple[float, ...], int] = {}
    for rank, key in enumerate(sorted(sort_keys.values()), 1):
        ranks_by_key.setdefault(key, rank)
    return {bot: ranks_by_key[key] for bot, key in sort_keys.items()}


def _find_significant_leads(
    graph: PairingGraph, means: MeanScores, order: list[int]
) -> dict[int, bool | None]:
    if len(order) < 2:
        return dict.fromkeys(order)
    neighbours = np.column_stack([order[:-1], order[1:]])
    positions = np.full(len(graph.names), -2)  # so that an unranked bot is adjacent to none
    positions[order] = np.arange(len(order))
    pair_positions = positions[graph.pairs]
    is_adjacent = np.ptp(pair_positions, axis=1) == 1
    # Two bots' means are negatively correlated through their own pairing, which is zero-sum.
    is_correlated = is_adjacent & graph.is_opponent[graph.pairs].all(axis=1)
    upper_positions = pair_positions[is_correlated].min(axis=1)
    covariance = create_floats(len(neighbours))
    covariance[upper_positions] = means.pairing_variance[is_correlated].mean(axis=1)
    covariance /= graph.opponent_counts[neighbours].prod(axis=1)
    margins = compute_margin(
        means.variance[neighbours].sum(axis=1) + 2 * covariance,
        means.degrees_of_freedom[neighbours].min(axis=1),
    )
    is_significant = -np.diff(means.mean[order]) > margins
    return dict(zip(order, [*is_significant.tolist(), None], strict=True))
