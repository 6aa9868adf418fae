"""Gaussian process regression, which estimates a trial's mean score from its neighbours' too."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize

from rpsarena.core.arrays import Flags, Floats, Ints

GROUP_VARIANCE = 10.0  # of each group's intercept, for standardised scores
# Log-normal priors on the signal, nugget and noise variances, and then on each length scale.
PRIOR_MEDIANS = 1.0, 0.01, 0.5, 0.5
PRIOR_DEVIATIONS = 1.5, 2.0, 2.0, 1.0
MAX_PRIOR_DEVIATIONS = 4
MAX_ITERATIONS = 12


class Observations(NamedTuple):
    """Each row is one trial's result in one wave."""

    points: Floats  # [row, parameter]: from 0 to 1, or the index of a choice
    mean_scores: Floats
    match_counts: Ints
    groups: Ints  # equal for the rows that had the same opponents


class Surrogate:
    """A Matérn 5/2 kernel, a nugget for each distinct point, and an intercept for each group."""

    def __init__(
        self, observations: Observations, is_categorical: Flags, previous: Surrogate | None = None
    ) -> None:
        """The fit of the hyperparameters starts from those of `previous`."""
        self._points, _, match_counts, groups = observations
        self._is_categorical = is_categorical
        self._targets = _standardize_scores(observations)
        self._distances = self._compute_squared_distances(self._points, self._points)
        self._noise_weights = match_counts.min() / match_counts
        self._group_covariance = GROUP_VARIANCE * (groups[:, None] == groups)
        repeats = [1, 1, 1, len(is_categorical)]
        self._prior_means = np.log(PRIOR_MEDIANS).repeat(repeats)
        self._prior_deviations = np.repeat(PRIOR_DEVIATIONS, repeats)
        limits = MAX_PRIOR_DEVIATIONS * self._prior_deviations
        log_hyperparameters = minimize(
            self._compute_loss,
            np.log(previous._hyperparameters) if previous else self._prior_means,
            jac=True,
            method="L-BFGS-B",
            bounds=np.column_stack([self._prior_means - limits, self._prior_means + limits]),
            options={"maxiter": MAX_ITERATIONS, "ftol": 1e-4},
        ).x
        self._hyperparameters: Floats = np.exp(log_hyperparameters)
        kernel = _compute_kernel(self._distances, self._hyperparameters)[0]
        self._factor = cho_factor(self._add_noise(kernel, self._hyperparameters))

    def predict_means(self, points: Floats) -> Floats:
        """Return the posterior mean at `points`, on a standardised scale."""
        weights = cho_solve(self._factor, self._targets)
        means: Floats = weights @ self._compute_covariance(self._points, points)
        return means

    def select_batch(self, candidates: Floats, count: int, deviation_weight: float) -> list[int]:
        """Return `count` indices by upper confidence bound, each conditioned on the earlier."""
        means = self.predict_means(candidates)
        cross_covariance = self._compute_covariance(self._points, candidates)
        covariance = self._compute_covariance(candidates, candidates)
        covariance -= cross_covariance.T @ cho_solve(self._factor, cross_covariance)
        # Only differences matter, and the intercepts leave the common level uncertain.
        best = means.argmax()
        covariance = covariance - covariance[best] - covariance[:, [best]] + covariance[best, best]
        indices = []
        for _ in range(count):
            deviations = np.sqrt(covariance.diagonal().clip(0))
            indices.append(index := int(np.argmax(means + deviation_weight * deviations)))
            row = covariance[index]
            covariance = covariance - np.outer(row, row) / (row[index] + self._hyperparameters[2])
        return indices

    def _compute_covariance(self, points: Floats, other_points: Floats) -> Floats:
        distances = self._compute_squared_distances(points, other_points)
        return _compute_kernel(distances, self._hyperparameters)[0]

    def _compute_squared_distances(self, points: Floats, other_points: Floats) -> Floats:
        """Return an array by [point, other point, parameter]. Different choices are 1 apart."""
        differences = points[:, None] - other_points
        return np.where(self._is_categorical, differences != 0, differences**2)

    def _add_noise(self, kernel: Floats, hyperparameters: Floats) -> Floats:
        noise = np.diag(hyperparameters[2] * self._noise_weights + 1e-6)
        covariance: Floats = kernel + self._group_covariance + noise
        return covariance

    def _compute_loss(self, log_hyperparameters: Floats) -> tuple[float, Floats]:
        """Return the negative log posterior of the hyperparameters, and its gradient."""
        hyperparameters = np.exp(log_hyperparameters)
        kernel, nugget, slope = _compute_kernel(self._distances, hyperparameters)
        factor = cho_factor(self._add_noise(kernel, hyperparameters))
        inverse = cho_solve(factor, np.eye(len(kernel)))
        weights = inverse @ self._targets
        sensitivity = (inverse - np.outer(weights, weights)) / 2
        gradient = np.array(
            [
                np.vdot(sensitivity, kernel - nugget),
                np.vdot(sensitivity, nugget),
                hyperparameters[2] * sensitivity.diagonal() @ self._noise_weights,
                *np.tensordot(sensitivity * slope, self._distances) / hyperparameters[3:] ** 2,
            ]
        )
        z_scores = (log_hyperparameters - self._prior_means) / self._prior_deviations
        loss = (self._targets @ weights + z_scores @ z_scores) / 2
        loss += np.log(factor[0].diagonal()).sum()
        return loss, gradient + z_scores / self._prior_deviations


def _compute_kernel(distances: Floats, hyperparameters: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the kernel, its nugget term, and the factor that length scales' derivatives share."""
    radius = np.sqrt(5 * distances @ hyperparameters[3:] ** -2)
    decay = hyperparameters[0] * np.exp(-radius)
    nugget = hyperparameters[1] * (radius == 0)
    return decay * (1 + radius + radius**2 / 3) + nugget, nugget, 5 / 3 * decay * (1 + radius)


def _standardize_scores(observations: Observations) -> Floats:
    """Compress the low tail, whose variance would otherwise dominate that of the best trials."""
    scores = observations.mean_scores.copy()
    for group in np.unique(observations.groups):
        is_member = observations.groups == group
        scores[is_member] -= np.median(scores[is_member])
    scale = 2 * np.sqrt(np.mean(scores[scores >= 0] ** 2)) or 1.0
    scores = np.where(scores < 0, -scale * np.log1p(abs(scores) / scale), scores)
    standardized: Floats = scores / (scores.std() or 1.0)
    return standardized
