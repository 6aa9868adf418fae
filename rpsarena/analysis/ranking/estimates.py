"""Each bot's mean score over all opponents, estimated from the opponents that it has played.

The first few opponents may be unusually weak. The bots of maximum depth, the leaders, measure that
bias, as they have played those opponents and many more. So each bot's scores are regressed on the
leaders' scores against the same opponents, which corrects its mean (two-phase regression
estimation; Cochran 1977, "Sampling Techniques", chapter 12). Transitivity is not assumed.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rpsarena.analysis.intervals import (
    MAX_STANDARD_ERROR_RATIO,
    apply_variance_floor,
    compute_margin,
)
from rpsarena.analysis.ranking.sample import CellStatistics, Sample
from rpsarena.core.arrays import Flags, Floats, Ints, create_floats
from rpsarena.core.game import compute_random_play_variance

# A few opponents determine a bot's variance and slope poorly, so both shrink to pooled values.
PRIOR_DEGREES_OF_FREEDOM = 6
PRIOR_SLOPE_VARIANCE = 0.25
# A bot stops playing when its estimate is low, which biases its mean. An interval with this alpha
# misses in under 5% of simulated cases.
NOMINAL_ALPHA = 0.01
MIN_PASSES = 1.5  # over all opponents, to estimate the variance within pairings


@dataclass(frozen=True)
class MeanEstimates:
    """Arrays indexed by bot. Each error has an independent term and a term common to all bots."""

    means: Floats
    independent_variance: Floats
    degrees_of_freedom: Floats
    common_error: Floats  # a signed standard error

    @property
    def margins(self) -> Floats:
        variance = self.independent_variance + self.common_error**2
        return compute_margin(variance, self.degrees_of_freedom, NOMINAL_ALPHA)


class _RegressionSums(NamedTuple):
    """Arrays indexed by bot. x is the leaders' score against an opponent, and y is the bot's."""

    opponent_count: Floats
    y_mean: Floats
    x_offset: Floats  # the mean of x over all the leaders' opponents, minus that over the bot's
    xx: Floats  # xx, xy and yy are centred sums of products
    xy: Floats
    yy: Floats
    extra_match_count: Floats  # matches beyond the first of each pairing
    within_squares: Floats  # the sum of squared deviations within pairings
    single_match_count: Floats  # pairings of one match
    inverse_count_sum: Floats  # the sum of 1 / match count over the other pairings

    @property
    def degrees_of_freedom(self) -> Floats:
        return np.maximum(self.opponent_count - 2, 1)

    def compute_residual_variance(self, rounds: int) -> Floats:
        degrees = self.degrees_of_freedom
        return apply_variance_floor(self.residual_squares / degrees, degrees + 1, rounds)

    @property
    def residual_squares(self) -> Floats:
        return np.maximum(self.yy - self.xy**2 / (self.xx + 1), 0)


def estimate_means(sample: Sample, depths: Ints) -> MeanEstimates:
    rounds = sample.graph.rules.rounds
    opponent_count = len(sample.opponent_order)
    is_leader = depths == depths.max()
    leader_width = min(int(depths.max()), opponent_count)
    leader_scores = sample.get_cells(np.flatnonzero(is_leader), leader_width).means

    def compute_group_sums(bots: Ints, width: int) -> _RegressionSums:
        """Compute the sums of `bots` against the first `width` opponents."""
        cells = sample.get_cells(bots, width)
        if width > leader_width:
            return _compute_sums(cells, np.zeros_like(cells.means))
        is_leader_row = is_leader[bots, None]
        covariate = np.tile(leader_scores.sum(axis=0), (len(bots), 1))
        covariate[:, :width] -= is_leader_row * cells.means  # a leader's x is the other leaders'
        return _compute_sums(cells, covariate / np.maximum(len(leader_scores) - is_leader_row, 1))

    # The first bots of the opponent order have played every bot, whatever their own depth.
    has_played_all = sample.count_played_opponents() == opponent_count
    widths = np.where(has_played_all, opponent_count, depths)
    columns = create_floats(len(_RegressionSums._fields), len(depths))
    for width in np.unique(widths).tolist():
        columns[:, widths == width] = compute_group_sums(np.flatnonzero(widths == width), width)
    sums = _RegressionSums(*columns)
    # The first opponents may be similar, which understates the variance of scores. Their own scores
    # against every bot give a second estimate, as they are a random sample of the bots.
    is_first_opponent = has_played_all & np.isin(
        sample.ranked_bots, sample.opponent_order[: depths.min()]
    )
    groups = [sums, compute_group_sums(np.flatnonzero(is_first_opponent), leader_width)]
    prior_variance = max(
        group.compute_residual_variance(rounds).mean() for group in groups if group.y_mean.size
    )
    means, variance, degrees, slopes = _fit_regression(sums, prior_variance)
    # For a bot that has played every opponent, only the noise within pairings remains.
    noise_variance = _estimate_noise_variance(
        sums, variance * sums.opponent_count, depths >= MIN_PASSES * opponent_count, rounds
    )
    leader_variance = leader_scores.mean(axis=0).var(ddof=leader_width > 1)
    common_variance = leader_variance * (1 / leader_width - 1 / opponent_count)
    scale = opponent_count / (opponent_count - sample.graph.is_self_excluded[sample.ranked_bots])
    return MeanEstimates(
        means=scale * means,
        independent_variance=scale**2 * np.where(has_played_all, noise_variance, variance),
        degrees_of_freedom=np.where(
            has_played_all & (sums.extra_match_count > 0),
            np.maximum(sums.extra_match_count, sums.single_match_count),
            degrees,
        ),
        common_error=scale
        * np.where(widths < opponent_count, slopes, 0)
        * np.sqrt(common_variance),
    )


def _compute_sums(cells: CellStatistics, covariate: Floats) -> _RegressionSums:
    bot_count, width = cells.means.shape
    x, y = (v - v.mean(axis=1, keepdims=True) for v in (covariate[:, :width], cells.means))
    match_counts = cells.match_counts
    return _RegressionSums(
        opponent_count=np.full(bot_count, width),
        y_mean=cells.means.mean(axis=1),
        x_offset=covariate.mean(axis=1) - covariate[:, :width].mean(axis=1),
        xx=(x * x).sum(axis=1),
        xy=(x * y).sum(axis=1),
        yy=(y * y).sum(axis=1),
        extra_match_count=np.maximum(match_counts - 1, 0).sum(axis=1),
        within_squares=cells.squared_deviations.sum(axis=1),
        single_match_count=(match_counts == 1).sum(axis=1),
        inverse_count_sum=((match_counts > 1) / np.maximum(match_counts, 1)).sum(axis=1),
    )


def _fit_regression(
    sums: _RegressionSums, prior_variance: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the corrected means, their variances, their degrees of freedom, and the slopes."""
    sample_degrees = sums.degrees_of_freedom
    prior_slope = (sums.xy / sample_degrees).sum() / ((sums.xx + 1) / sample_degrees).sum()
    degrees = sample_degrees + PRIOR_DEGREES_OF_FREEDOM
    variance = (sums.residual_squares + PRIOR_DEGREES_OF_FREEDOM * prior_variance) / degrees
    shrinkage = variance / PRIOR_SLOPE_VARIANCE
    slopes = (sums.xy + shrinkage * prior_slope) / (sums.xx + shrinkage)
    leverage = 1 / sums.opponent_count + sums.x_offset**2 / (sums.xx + shrinkage)
    return sums.y_mean + slopes * sums.x_offset, variance * leverage, degrees, slopes


def _estimate_noise_variance(
    sums: _RegressionSums, score_variance: Floats, has_enough_repeats: Flags, rounds: int
) -> Floats:
    """Return the variance of each mean that is due to noise within pairings.

    Without enough repeats, all of `score_variance` counts as noise, up to a tournament's cap.
    """
    degrees = sums.extra_match_count
    within_variance = apply_variance_floor(
        sums.within_squares / np.maximum(degrees, 1), degrees + 1, rounds
    )
    cap = compute_random_play_variance(rounds) * MAX_STANDARD_ERROR_RATIO**2 * sums.opponent_count
    single_variance = np.where(has_enough_repeats, within_variance, np.minimum(score_variance, cap))
    variance: Floats = (
        within_variance * sums.inverse_count_sum + single_variance * sums.single_match_count
    ) / sums.opponent_count**2
    return variance
