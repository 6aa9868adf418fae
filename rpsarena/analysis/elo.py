"""Elo ratings: the model of Bradley and Terry (1952), fitted to all matches at once."""

from collections.abc import Callable

import numpy as np

from rpsarena.analysis.accumulator import Totals
from rpsarena.analysis.intervals import Z_95
from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.core.arrays import Floats, create_floats

ELO_PER_LOGIT = 400 / np.log(10)
MAX_ITERATIONS = 100
MAX_BASIS_SIZE = 128

type Solver = Callable[[Floats], Floats]  # multiplies a matrix by the inverse Hessian


def fit_elo_ratings(graph: PairingGraph, totals: Totals) -> tuple[Floats, Floats]:
    """Return ratings with a mean of 0, and their 95% margins. A tie counts as half a win.

    As a prior, each bot has one tie against a bot rated 0, which keeps an unbeaten bot finite.
    """
    from scipy.special import expit

    undecided_counts = totals.match_counts - totals.matches_won.sum(axis=1)
    points = graph.build_matrix(totals.matches_won + undecided_counts[:, None] / 2).sum(axis=1)
    match_counts = graph.build_matrix(totals.match_counts)
    # Ties against itself change no rating, and leave no gap on the diagonal of `weights`.
    np.fill_diagonal(match_counts, totals.match_counts.mean())
    points += match_counts.diagonal() / 2
    ratings, step = create_floats(2, len(points))
    min_gradient_norm = np.inf
    for _ in range(MAX_ITERATIONS):
        win_probabilities = expit(ratings[:, None] - ratings)
        prior_probabilities = expit(ratings)
        weights = match_counts * win_probabilities
        gradient = points - weights.sum(axis=1) + 0.5 - prior_probabilities
        if (gradient_norm := gradient @ gradient) < min_gradient_norm:
            min_gradient_norm = gradient_norm
            weights *= 1 - win_probabilities
            diagonal = weights.sum(axis=1) + prior_probabilities * (1 - prior_probabilities)
            solve = _create_solver(diagonal, weights, ratings)
            step = solve(gradient[:, None]).ravel()
            ratings += step
        else:  # Newton's step was too long
            step /= 2
            ratings -= step
        if abs(step).max() < 1e-9:
            break
    del match_counts, win_probabilities, weights
    variance = _compute_rating_variance(graph.build_matrix(_compute_points_variance(totals)), solve)
    return ELO_PER_LOGIT * (ratings - ratings.mean()), ELO_PER_LOGIT * Z_95 * np.sqrt(variance)


def _create_solver(diagonal: Floats, weights: Floats, ratings: Floats) -> Solver:
    """Invert the Hessian, `diag(diagonal) - weights`, in time proportional to its size.

    `weights` is a smooth function of the ratings, so a few cosines of them span its range. On the
    rest of the space the Hessian is diagonal. This is exact for up to MAX_BASIS_SIZE bots.
    """
    angles = np.pi * (ratings - ratings.min()) / (np.ptp(ratings) or 1)
    cosines = np.cos(angles[:, None] * np.arange(min(len(ratings), MAX_BASIS_SIZE)))
    scale = np.sqrt(diagonal)[:, None]
    basis = np.linalg.qr(scale * cosines).Q / scale
    identity = np.eye(basis.shape[1])
    correction = basis @ (np.linalg.inv(identity - basis.T @ weights @ basis) - identity)
    return lambda matrix: matrix / diagonal[:, None] + correction @ (basis.T @ matrix)


def _compute_rating_variance(points_variances: Floats, solve: Solver) -> Floats:
    """Use a sandwich estimator: the model's own variance accounts for neither ties nor cycles."""
    product = solve(np.diag(points_variances.sum(axis=1)) - points_variances)
    product -= product.mean(axis=0)
    sensitivity = solve(np.eye(len(product)))
    sensitivity -= sensitivity.mean(axis=0)
    variance: Floats = np.vecdot(product, sensitivity)
    return variance


def _compute_points_variance(totals: Totals) -> Floats:
    """Return the variance of each pairing's points, smoothed by half a win and half a loss."""
    win_rate, loss_rate = (totals.matches_won.T + 0.5) / (totals.match_counts + 1)
    variance: Floats = (
        totals.match_counts * (win_rate + loss_rate - (win_rate - loss_rate) ** 2) / 4
    )
    return variance
