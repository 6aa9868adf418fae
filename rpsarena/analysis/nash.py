"""Nash averaging (Balduzzi, Tuyls, Perolat and Graepel 2018, "Re-evaluating evaluation").

Choosing a bot is itself a zero-sum game, and a bot's Nash average is its score against that game's
maximum-entropy equilibrium. In a measured cross-table, noise determines the exact equilibria. So
here a mixture only has to be unbeaten within a tolerance, and near-duplicate bots count as one.
"""

from typing import NamedTuple

import numpy as np

from rpsarena.analysis.intervals import compute_margin
from rpsarena.core.arrays import Floats, create_floats

TOLERANCE_SIGMAS = 2  # standard errors
MIN_RELATIVE_TOLERANCE = 2e-5  # the solver's resolution, as a fraction of the largest score
RESAMPLE_COUNT = 20
BARRIER_WEIGHTS = 10.0 ** -np.arange(7)
MAX_ITERATIONS = 200
INITIAL_CONSTRAINT_COUNT = 30
PROJECTION_DIMENSIONS = 128  # in which the bots of a large cross-table are compared
ROW_BATCH_SIZE = 32  # so that the temporary arrays stay in the processor's cache


class ConvergenceError(ArithmeticError):
    pass


class NashResult(NamedTuple):
    """Arrays indexed by bot."""

    averages: Floats  # the maximum is 0
    margins: Floats
    weights: Floats


def compute_nash_averages(scores: Floats, variances: Floats) -> NashResult:
    """Solve the game of mean `scores`. It and its `variances` are indexed by [bot, opponent].

    The margins come from a parametric bootstrap, which adds noise of `variances` to `scores`.
    """
    errors = np.sqrt(variances)
    median_errors = np.nanmedian(np.where(errors > 0, errors, np.nan), axis=1)
    tolerances = np.maximum(
        TOLERANCE_SIGMAS * median_errors, MIN_RELATIVE_TOLERANCE * abs(scores).max()
    )
    row_variances = variances.sum(axis=1)
    averages, weights = _solve_game(scores, row_variances, tolerances)
    rng = np.random.default_rng(0)
    errors = np.triu(errors)
    noise, resampled_scores = create_floats(2, *scores.shape)
    deviations = []
    for _ in range(RESAMPLE_COUNT):
        rng.standard_normal(out=noise)
        noise *= errors
        np.add(scores, noise, out=resampled_scores)
        resampled_scores -= noise.T
        resampled_averages, _ = _solve_game(resampled_scores, 2 * row_variances, tolerances)
        deviations.append(resampled_averages - averages)
    # The mixture may be off by its tolerance, even where no resample changes it.
    variance = np.mean(np.square(deviations), axis=0) + (tolerances / TOLERANCE_SIGMAS) ** 2
    return NashResult(averages, compute_margin(variance, RESAMPLE_COUNT), weights)


def _solve_game(scores: Floats, row_variances: Floats, tolerances: Floats) -> tuple[Floats, Floats]:
    """Return the averages and weights. Each bot may beat the mixture by its tolerance."""
    log_prior = -np.log(_count_near_duplicates(scores, row_variances))
    weights = _maximize_entropy(scores - tolerances[:, None], log_prior)
    # The tolerance gives weak bots small weights, which would inflate the strong bots' averages.
    trimmed = weights * (scores @ weights > -TOLERANCE_SIGMAS * tolerances)
    if trimmed.any():
        weights = min(
            trimmed / trimmed.sum(), weights, key=lambda mixture: (scores @ mixture).max()
        )
    averages = scores @ weights
    return averages - averages.max(), weights


def _count_near_duplicates(scores: Floats, row_variances: Floats) -> Floats:
    """Return a soft count of the rows of `scores` within noise of each row, itself included."""
    if len(scores) > 2 * PROJECTION_DIMENSIONS:
        # A random projection keeps distances within a few percent, at a fraction of the cost.
        projection = np.random.default_rng(0).standard_normal((len(scores), PROJECTION_DIMENSIONS))
        scores = scores @ projection / np.sqrt(PROJECTION_DIMENSIONS)
    squared_norms = np.square(scores).sum(axis=1)
    row_variances = row_variances + 1e-12 * squared_norms  # a squared distance's rounding error
    counts = create_floats(len(scores))
    for start in range(0, len(scores), ROW_BATCH_SIZE):
        rows = slice(start, start + ROW_BATCH_SIZE)
        squared_distances = squared_norms[rows, None] + squared_norms - 2 * scores[rows] @ scores.T
        pair_variances = row_variances[rows, None] + row_variances
        sigmas = np.sqrt(np.maximum(squared_distances, 0) / pair_variances)
        counts[rows] = np.clip((TOLERANCE_SIGMAS + 1 - sigmas) / 1.5, 0, 1).sum(axis=1)
    return counts


def _maximize_entropy(constraints: Floats, log_prior: Floats) -> Floats:
    """Return the weights nearest to the prior in KL divergence with `constraints @ weights <= 0`.

    Most constraints of a large game are far from binding, so the most violated ones are activated
    in batches. `constraints` is scaled in place.
    """
    constraints /= max(constraints.max(), -constraints.min())
    weights = np.exp(_normalize_log_weights(log_prior))
    is_active = np.zeros(len(constraints), bool)
    while (violations := constraints @ weights).max() > 2 * BARRIER_WEIGHTS[-1]:
        violations[is_active] = -np.inf
        is_active[np.argsort(-violations)[: max(INITIAL_CONSTRAINT_COUNT, is_active.sum())]] = True
        weights = _solve_dual(constraints[is_active], log_prior)
    return weights


def _solve_dual(constraints: Floats, log_prior: Floats) -> Floats:
    """Return the weights. Newton's method finds the Lagrange multipliers under a log barrier."""
    multipliers, slacks = np.ones((2, len(constraints)))
    for barrier in BARRIER_WEIGHTS:
        relaxed = constraints - barrier  # easier problems first, which keeps the multipliers small
        for _ in range(MAX_ITERATIONS):
            log_weights = _normalize_log_weights(log_prior - multipliers @ relaxed)
            weights = np.exp(log_weights)
            violations = relaxed @ weights
            gradient = -violations * multipliers - barrier
            if abs(gradient).max() < barrier / 2:
                break
            centred = (relaxed - violations[:, None]) * multipliers[:, None] * np.sqrt(weights)
            step = -np.linalg.solve(centred @ centred.T + np.diag(slacks * multipliers), gradient)
            # Updating the slacks with the multipliers (primal-dual) saves most iterations.
            slacks = np.maximum(barrier / multipliers - slacks * step, slacks / 100)
            multipliers = _search_line(relaxed, log_weights, multipliers, step, barrier)
        else:
            raise ConvergenceError
    return weights


def _normalize_log_weights(log_weights: Floats) -> Floats:
    shifted: Floats = log_weights - log_weights.max()
    shifted -= np.log(np.exp(shifted).sum())
    return shifted


def _search_line(
    constraints: Floats, log_weights: Floats, multipliers: Floats, step: Floats, barrier: float
) -> Floats:
    """Return positive multipliers, halving the relative `step` until the objective decreases."""
    step = step / max(1, -step.min() / 0.9)
    for _ in range(MAX_ITERATIONS):
        change = np.logaddexp.reduce(log_weights - (multipliers * step) @ constraints)
        if change < barrier * np.log1p(step).sum():
            break
        step = step / 2
    return multipliers * (1 + step)
