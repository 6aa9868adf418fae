"""95% intervals for ranks, from two upper bounds on the number of bots as good as a given bot.

If the other bots' errors are small, Simes's test on all the comparisons gives the tighter bound
(Goeman and Solari 2011, "Multiple testing for exploratory research"). If thousands have large
errors, a binomial bound does: most bots that are truly as good also have a nearly as good estimate.
"""

from functools import lru_cache

import numpy as np
from scipy.special import bdtr, ndtr, ndtri

from rpsarena.analysis.intervals import Z_95, compute_margin
from rpsarena.analysis.ranking.estimates import MeanEstimates
from rpsarena.core.arrays import Floats, Ints

ALPHA = 0.01  # per tail, which allows for the bias of early stopping
NEAR_Z = 0.7  # an estimate within this many standard errors counts as nearly as good
BOT_BATCH_SIZE = 250


def compute_rank_intervals(estimates: MeanEstimates, bots: Ints) -> Ints:
    """Return two rows: the best and the worst plausible rank of each of `bots`."""
    bot_count = len(estimates.means)
    # Inflated, so that the normal quantile at ALPHA equals Student's.
    errors = compute_margin(
        estimates.independent_variance, estimates.degrees_of_freedom, 2 * ALPHA
    ) / -ndtri(ALPHA)
    intervals = []
    for batch in np.array_split(bots, -(-len(bots) // BOT_BATCH_SIZE)):
        other_bots = np.arange(bot_count - 1) + (np.arange(bot_count - 1) >= batch[:, None])
        leads = estimates.means[batch, None] - estimates.means[other_bots]
        common_errors = estimates.common_error[batch, None] - estimates.common_error[other_bots]
        lead_errors = errors[batch, None], np.hypot(errors[other_bots], common_errors)
        best_ranks = bot_count - _bound_superior_count(-leads, *lead_errors)
        worst_ranks = 1 + _bound_superior_count(leads, *lead_errors)
        intervals.append([best_ranks, worst_ranks])
    return np.concatenate(intervals, axis=1)


def _bound_superior_count(leads: Floats, bot_errors: Floats, other_errors: Floats) -> Ints:
    """Bound the number of bots at least as good as each bot, given its row of `leads` over them."""
    simes_bound = count_unrejected(ndtr(-np.sort(leads / np.hypot(bot_errors, other_errors))))
    near_counts = (leads < Z_95 * bot_errors + NEAR_Z * other_errors).sum(axis=1)
    quantiles = _compute_near_count_quantiles(leads.shape[1])
    bound: Ints = np.minimum(simes_bound, quantiles.searchsorted(near_counts, "right") - 1)
    return bound


@lru_cache
def _compute_near_count_quantiles(max_count: int) -> Ints:
    """Return the ALPHA quantile of Binomial(n, ndtr(NEAR_Z)) for each n up to `max_count`."""
    quantiles = [0]
    for n in range(1, max_count + 1):
        quantiles.append(quantiles[-1] + int(bdtr(quantiles[-1], n, ndtr(NEAR_Z)) <= ALPHA))
    return np.array(quantiles)


def count_unrejected(p_values: Floats) -> Ints:
    """Return the length of each descending row's longest prefix that Simes's test accepts."""
    indices = np.arange(p_values.shape[1])
    # A p-value below ALPHA rejects every prefix that contains it and has at least this length.
    rejected_lengths = np.ceil(indices * ALPHA / np.maximum(ALPHA - p_values, 1e-12))
    max_lengths = np.where(p_values < ALPHA, np.maximum(indices, rejected_lengths - 1), np.inf)
    counts: Ints = max_lengths.min(axis=1, initial=len(indices)).astype(np.int64)
    return counts
