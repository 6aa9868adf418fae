"""A betting confidence sequence (Waudby-Smith and Ramdas 2024, "Estimating means of bounded
random variables by betting"). Bet, stake and capital are the paper's terms.

Each candidate mean has a capital process, which bets that each match's score exceeds that mean. At
the true mean it is a supermartingale, so by Ville's inequality it ever grows 40-fold with
probability at most 1/40. The interval is the set of means whose capital is below that threshold, so
it holds at every stopping time, for any distribution of bounded scores.

Here each bet is centred on the running mean `c` of its pairing, so that differences between
opponents add no variance. A score `x` with mean `m` multiplies the capital by
`(1 + stake * (x - c)) * exp(-stake * (m - c))`, whose expectation is at most 1. Once all pairings
have equal match counts, the product depends on their means only through the average.
"""

import numpy as np

from rpsarena.core.arrays import Floats, create_floats

ALPHA = 0.05
# The capital is split over these stakes. Scores mostly lie far inside their bounds, where the
# largest stake grows fastest, so it has half of the weight.
STAKES = 0.99 / 2.0 ** np.arange(12)
STAKE_WEIGHTS = 1 / np.arange(1, 13) / np.arange(2, 14)
MAX_LOSS_FRACTION = 0.995  # of the capital, in one match
LOG_THRESHOLDS = np.log(2 / ALPHA / STAKE_WEIGHTS)


class ConfidenceSequence:
    """Bounds the average of several pairings' mean scores. Scores lie in [-`bound`, `bound`]."""

    def __init__(self, pairing_count: int, bound: float) -> None:
        self.match_count = 0  # per pairing
        self._bound = bound
        self._sums = create_floats(pairing_count)
        self._sum_of_squares = 0.0
        # [direction of the bet, stake], at a candidate mean of 0
        self._log_capital = create_floats(2, len(STAKES))

    def add_scores(self, scores: Floats) -> None:
        """Add the next `scores`, indexed by [pairing, match]."""
        scaled = scores / self._bound
        previous_sums = self._sums[:, None] + scaled.cumsum(axis=1) - scaled
        running_means = previous_sums / np.maximum(self.match_count + np.arange(scaled.shape[1]), 1)
        for direction, sign in enumerate((1, -1)):
            for index, stake in enumerate(STAKES):
                centres = np.minimum(sign * running_means, MAX_LOSS_FRACTION / stake - 1)
                log_returns = np.log1p(stake * (sign * scaled - centres)) + stake * centres
                self._log_capital[direction, index] += log_returns.sum()
        self.match_count += scaled.shape[1]
        self._sums += scaled.sum(axis=1)
        self._sum_of_squares += float(np.square(scaled).sum())

    @property
    def mean(self) -> float:
        return float(self._bound * self._sums.mean() / self.match_count)

    @property
    def interval(self) -> tuple[float, float]:
        """The range of means at which no stake's capital has reached its threshold."""
        bet_count = self.match_count * len(self._sums)
        endpoints = ((self._log_capital - LOG_THRESHOLDS) / (STAKES * bet_count)).max(axis=1)
        low, negated_high = (self._bound * np.maximum(endpoints, -1)).tolist()
        return low, -negated_high

    def estimate_required_matches(self, half_width: float) -> float:
        """Estimate the matches per pairing that reach `half_width` at the observed variance."""
        pairing_count = len(self._sums)
        squared_deviations = self._sum_of_squares - self._sums @ self._sums / self.match_count
        variance = squared_deviations / self.match_count / pairing_count
        growth_rates = STAKES * (half_width / self._bound - STAKES * variance / 2)
        bet_counts = LOG_THRESHOLDS[growth_rates > 0] / growth_rates[growth_rates > 0]
        return float(bet_counts.min(initial=np.inf) / pairing_count)
