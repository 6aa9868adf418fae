"""Alpha-rank (Omidshafiei et al. 2019, Scientific Reports 9:9937), for a single population.

It is the stationary distribution of a chain in which one mutant at a time either takes over or
dies out. Selection is local: the mutant's fitness is its payoff against the resident.
"""

import numpy as np

from rpsarena.core.arrays import Floats


def compute_alpha_rank(payoffs: Floats, population_size: int, intensity: float) -> Floats:
    advantages = intensity * (payoffs - payoffs.T)  # [mutant, resident]
    # (1 - exp(-u)) / (1 - exp(-N u)), rearranged so that no exponent is positive.
    magnitudes = np.maximum(abs(advantages), np.finfo(float).tiny)
    rates = np.expm1(-magnitudes) / np.expm1(-population_size * magnitudes)
    rates *= np.exp((population_size - 1) * np.minimum(advantages, 0))
    np.fill_diagonal(rates, 0)
    np.fill_diagonal(rates, -rates.sum(axis=0))
    # Of each pair, one takes over at a rate of at least 1/N, so the system is well conditioned.
    rates[0] = 1  # the shares sum to 1, in place of a redundant equation
    shares: Floats = np.maximum(np.linalg.solve(rates, np.eye(len(rates), 1).ravel()), 0)
    return shares
