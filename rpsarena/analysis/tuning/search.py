"""Chooses each wave's trials and opponents from the scores so far."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from typing import Any

import numpy as np

from rpsarena.analysis.tuning.budget import MIN_WAVE_COUNT, Wave
from rpsarena.analysis.tuning.sampler import (
    encode_points,
    sample_by_tpe,
    sample_near,
    sample_uniformly,
)
from rpsarena.analysis.tuning.surrogate import Observations, Surrogate
from rpsarena.analysis.tuning.trials import Outcome, Point, Trial
from rpsarena.config.search_space import Choices, SearchSpace
from rpsarena.core.arrays import Ints
from rpsarena.core.errors import InputError

CANDIDATE_COUNT = 100  # sampled uniformly, and as many near the best trial
TPE_SHARE = 0.5
EXPLORATION_SHARE = 0.3  # of the waves, which only cover the space
# The weights of the standard deviation in the upper confidence bound.
EXPLORATION_WEIGHT = 100.0
EXPLOITATION_WEIGHT = 2.0

# Takes each trial's parameters, and the match count of each trial against each opponent.
type PlayFunction = Callable[[list[dict[str, Any]], Ints], Sequence[Outcome]]


class Search:
    """The same `seed` and scores give the same trials, so a rerun replays them from the journal."""

    def __init__(self, space: SearchSpace, opponent_count: int, seed: int) -> None:
        self.ranked_trials: list[Trial] = []  # those that never failed, best first
        self._space = space
        self._rng = np.random.default_rng(seed)
        self._opponent_order = self._rng.permutation(opponent_count)
        self._trials: dict[Point, Trial] = {}
        self._history: list[tuple[Trial, Outcome, int]] = []  # with the opponent group
        self._surrogate: Surrogate | None = None

    @property
    def trials(self) -> list[Trial]:
        return list(self._trials.values())

    def run_waves(self, waves: list[Wave], play: PlayFunction) -> Iterator[Trial]:
        """Yield the best trial after each wave. Raise InputError if every trial has failed."""
        exploration_count = EXPLORATION_SHARE * sum(not wave.is_final for wave in waves)
        for number, wave in enumerate(waves, 1):
            if wave.is_final:
                trials = [*islice(cycle(self.ranked_trials), wave.trial_count)]
            else:
                points = self._propose_points(wave.trial_count, number <= round(exploration_count))
                trials = [*map(self._get_trial, points)]
            self._play_trials(trials, wave.matches_per_trial, play)
            self._rank_trials()
            if self.ranked_trials:
                yield self.ranked_trials[0]
            elif number >= MIN_WAVE_COUNT:
                raise InputError(f"every trial failed. {self.trials[0].describe_failure()}")

    def _get_trial(self, point: Point) -> Trial:
        params = {
            key: domain.values[int(value)] if isinstance(domain, Choices) else value
            for (key, domain), value in zip(self._space.items(), point, strict=True)
        }
        return self._trials.setdefault(point, Trial(len(self._trials) + 1, point, params))

    def _play_trials(self, trials: list[Trial], match_count: int, play: PlayFunction) -> None:
        """Each of `trials` plays the next `match_count` opponents of the cyclic order."""
        opponent_count = len(self._opponent_order)
        opponents = np.resize(self._opponent_order, match_count)
        self._opponent_order = np.roll(self._opponent_order, -match_count)
        group = len(self._history) if match_count < opponent_count else -1
        match_counts = np.bincount(opponents, minlength=opponent_count)
        outcomes = play([trial.params for trial in trials], match_counts)
        for trial, outcome in zip(trials, outcomes, strict=True):
            trial.score_sum += outcome.score_sum
            trial.match_count += outcome.match_count
            trial.failure = trial.failure or outcome.failure
            self._history.append((trial, outcome, group))

    def _rank_trials(self) -> None:
        valid_trials = [trial for trial in self.trials if not trial.failure]
        if not valid_trials:
            self.ranked_trials = []
            return
        trials, outcomes, groups = zip(
            *(row for row in self._history if not row[0].failure), strict=True
        )
        match_counts = np.array([outcome.match_count for outcome in outcomes])
        observations = Observations(
            points=encode_points(self._space, [trial.point for trial in trials]),
            mean_scores=np.array([outcome.score_sum for outcome in outcomes]) / match_counts,
            match_counts=match_counts,
            groups=np.array(groups),
        )
        is_categorical = np.array([isinstance(domain, Choices) for domain in self._space.values()])
        self._surrogate = Surrogate(observations, is_categorical, self._surrogate)
        points = encode_points(self._space, [trial.point for trial in valid_trials])
        order = np.argsort(-self._surrogate.predict_means(points), kind="stable")
        self.ranked_trials = [valid_trials[index] for index in order]

    def _propose_points(self, count: int, is_exploring: bool) -> list[Point]:
        space = self._space
        if not (self._surrogate and self.ranked_trials):
            return sample_uniformly(space, count, self._rng)
        points = []
        candidates = sample_uniformly(space, CANDIDATE_COUNT, self._rng)
        if not is_exploring:
            # TPE gets ranks by the surrogate, which are less noisy than the trials' own scores.
            ranks = {trial.point: rank for rank, trial in enumerate(self.ranked_trials)}
            history = [
                (trial.point, ranks.get(trial.point, len(ranks))) for trial, _, _ in self._history
            ]
            points = sample_by_tpe(space, history, int(TPE_SHARE * count), self._rng)
            candidates += sample_near(
                space, self.ranked_trials[0].point, CANDIDATE_COUNT, self._rng
            )
        candidates = self._drop_likely_failures(candidates)
        weight = EXPLORATION_WEIGHT if is_exploring else EXPLOITATION_WEIGHT
        indices = self._surrogate.select_batch(
            encode_points(space, candidates), count - len(points), weight
        )
        return points + [candidates[index] for index in indices]

    def _drop_likely_failures(self, candidates: list[Point]) -> list[Point]:
        """Drop candidates whose nearest trial failed, which the surrogate treats as unexplored."""
        trials = self.trials
        tried_points = encode_points(self._space, [trial.point for trial in trials])
        differences = encode_points(self._space, candidates)[:, None] - tried_points
        nearest_indices = np.minimum(differences**2, 1).sum(axis=2).argmin(axis=1)
        feasible_points = [
            point
            for point, index in zip(candidates, nearest_indices, strict=True)
            if not trials[index].failure
        ]
        return feasible_points or candidates
