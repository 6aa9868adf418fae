"""A racing algorithm: each stage of matches is chosen from the results so far.

The leaders' depth grows steadily, and any bot that may still be a leader follows. The budget only
ends the sequence of stages and does not change it, so a larger budget continues a smaller one.
"""

import math

import numpy as np

from rpsarena.analysis.ranking.estimates import MeanEstimates, estimate_means
from rpsarena.analysis.ranking.rank_intervals import compute_rank_intervals
from rpsarena.analysis.ranking.sample import PlayFunction, Sample
from rpsarena.core.arrays import Flags, Ints

INITIAL_DEPTH = 4
LEADER_DEPTH_GROWTH = 1.1  # per stage
MAX_DEPTH_GROWTH = 1.5  # per stage
# A bot follows while it is within z standard errors of the top. z grows with log(leader depth).
INITIAL_Z = 0.6
Z_GROWTH = 0.2
RUNNER_UP_DEPTH_DIVISOR = 20  # on a pool, for bots that cannot rank first


class Race:
    estimates: MeanEstimates

    def __init__(self, sample: Sample, top: int, play_matches: PlayFunction) -> None:
        self.sample = sample
        self.top = top
        self.play_matches = play_matches
        self.depths = np.zeros(len(sample.ranked_bots), np.int64)

    @property
    def match_count(self) -> int:
        return int(self.sample.played_plan.match_counts.sum())

    @property
    def order(self) -> Ints:
        """The bots by descending mean. Rounding keeps tied bots in the order of their names."""
        return np.argsort(-self.estimates.means.round(10), kind="stable")

    def _play_stage(self, depths: Ints, budget: float = math.inf) -> bool:
        """Play up to `depths`. Return False instead if the total would exceed `budget` matches."""
        plan = self.sample.build_plan(depths)
        if plan.match_counts.sum() > budget:
            return False
        self.sample.play_plan(plan, self.play_matches)
        self.estimates = estimate_means(self.sample, depths)
        self.depths = depths
        return True

    def start_from_depths(self, depths: Ints, budget: int) -> None:
        """Restore an earlier race's `depths`, which are 0 for new bots.

        New bots then catch up to the depth they would have had, in at most `budget` more matches.
        """
        self._play_stage(np.maximum(depths, INITIAL_DEPTH))
        max_match_count = self.match_count + budget
        while depths.any():
            next_depths = np.where(depths > 0, self.depths, self._compute_depths())
            is_unchanged = (next_depths == self.depths).all()
            if is_unchanged or not self._play_stage(next_depths, max_match_count):
                break

    def run(self, budget: int) -> None:
        while not self.is_settled and self._play_stage(self._choose_next_depths(), budget):
            pass

    def _choose_next_depths(self) -> Ints:
        depths = self._compute_depths()
        if (depths == self.depths).all():
            depths = self._compute_depths(math.ceil(self.depths.max() * LEADER_DEPTH_GROWTH))
        return depths

    def _compute_depths(self, leader_depth: int = 0) -> Ints:
        leader_depth = leader_depth or int(self.depths.max())
        leader_count = self.top
        targets = leader_depth * self._find_contenders(self.top, leader_depth)
        if not self.sample.graph.is_round_robin:
            leader_count = 1
            winner_targets = leader_depth * self._find_contenders(1, leader_depth)
            targets = np.maximum(winner_targets, targets // RUNNER_UP_DEPTH_DIVISOR)
        # Every bot plays every opponent twice, once that is cheap relative to the leaders' matches.
        opponent_count = len(self.sample.opponent_order)
        if leader_depth * leader_count >= len(targets) * opponent_count:
            targets = np.maximum(targets, min(leader_depth, 2 * opponent_count))
        max_depths = np.ceil(self.depths * MAX_DEPTH_GROWTH).astype(np.int64)
        depths: Ints = np.clip(targets, self.depths, max_depths)
        return depths

    def _find_contenders(self, top: int, leader_depth: int) -> Flags:
        """Return a mask of the bots that may be among the best `top`."""
        means = self.estimates.means
        boundary_bots = self.order[: top + 1][-2:]  # on either side of the cutoff
        z = INITIAL_Z + Z_GROWTH * math.log(leader_depth / INITIAL_DEPTH)
        cutoff = means[boundary_bots].mean()
        is_contender: Flags = means + z * np.sqrt(self.estimates.independent_variance) >= cutoff
        is_contender[boundary_bots] = True
        return is_contender

    @property
    def is_settled(self) -> bool:
        """Whether the rank intervals identify the best `top` bots or, if all are, their order."""
        _, worst_ranks = compute_rank_intervals(self.estimates, self.order[: self.top])
        if self.top == len(self.depths):
            return bool((worst_ranks == np.arange(self.top) + 1).all())
        return bool((worst_ranks <= self.top).all())
