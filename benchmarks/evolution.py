"""The three computations of `evolve`, beside OpenSpiel's and Nashpy's, on random tables."""

from functools import partial
from importlib.util import find_spec

import numpy as np

from benchmarks.harness import Peers, pin_to_one_core, print_result, time_function
from rpsarena.analysis.cross_table import CrossTable
from rpsarena.analysis.evolution.alpha_rank import compute_alpha_rank
from rpsarena.analysis.evolution.moran import simulate_fixation
from rpsarena.analysis.evolution.replicator import simulate_replicator
from rpsarena.analysis.evolution.results import DECIMALS, analyse_evolution
from rpsarena.core.game import compute_random_play_variance

POPULATION_SIZE = 50
INTENSITY = 10
MORAN_RUN_COUNT = 1000


def time_nashpy_moran_run(payoffs: np.ndarray) -> float:
    """Its fitness is the payoff itself, so that must be positive."""
    import nashpy

    population = np.random.default_rng(1).integers(len(payoffs), size=POPULATION_SIZE)
    game = nashpy.Game(payoffs + 1)
    return time_function(lambda: game.fixation_probabilities(population, repetitions=2), 1) / 2


def run_benchmarks(peers: Peers) -> None:
    for bot_count in 43, 430:
        noise = np.random.default_rng(bot_count).normal(0, 0.15, (bot_count, bot_count))
        payoffs = (noise - noise.T).clip(-1, 1)
        alpha_seconds = replicator_seconds = moran_seconds = None
        with pin_to_one_core():
            times = simulate_replicator(payoffs).times
            if peers.has_openspiel:
                from open_spiel.python.egt import alpharank

                alpha_seconds = time_function(
                    partial(alpharank.compute, [payoffs], POPULATION_SIZE, INTENSITY), 1
                )
            if find_spec("nashpy"):
                import nashpy

                replicator_seconds = time_function(
                    partial(nashpy.Game(payoffs).replicator_dynamics, timepoints=times)
                )
                moran_seconds = time_nashpy_moran_run(payoffs)
            seconds = time_function(
                partial(compute_alpha_rank, payoffs, POPULATION_SIZE, INTENSITY)
            )
            print_result(f"alpha-rank, {bot_count} bots", seconds, "OpenSpiel", alpha_seconds)
            seconds = time_function(partial(simulate_replicator, payoffs))
            print_result(f"replicator, {bot_count} bots", seconds, "Nashpy", replicator_seconds)
            simulate = partial(
                simulate_fixation, payoffs, POPULATION_SIZE, INTENSITY, MORAN_RUN_COUNT, 1
            )
            seconds = time_function(simulate) / MORAN_RUN_COUNT
            print_result(f"one Moran run, {bot_count} bots", seconds, "Nashpy", moran_seconds)
    measure_coverage()


def measure_coverage(table_count: int = 30, bot_count: int = 6, match_count: int = 10) -> None:
    """Print how often each interval covers the figure of the table that the noise was added to."""
    names = list(map(str, range(bot_count)))
    error = np.sqrt(compute_random_play_variance(1000) / match_count)
    margins = np.full((bot_count, bot_count), 1.96 * error)
    is_covered = []
    for seed in range(table_count):
        rng = np.random.default_rng(seed)
        means = np.triu(rng.normal(0, [10, 50, 200][seed % 3], margins.shape), 1)
        noise = np.triu(rng.normal(0, error, margins.shape), 1)
        payoffs = (means - means.T) / 1000
        truth = [
            compute_alpha_rank(payoffs, POPULATION_SIZE, INTENSITY),
            simulate_replicator(payoffs).mean_shares,
            simulate_fixation(payoffs, POPULATION_SIZE, INTENSITY, 20_000, seed).probabilities,
        ]
        table = CrossTable(names, means + noise - (means + noise).T, margins)
        rows = sorted(analyse_evolution(table, 1000, POPULATION_SIZE, INTENSITY, seed).rows)
        _, low, high = np.reshape([row[1:] for row in rows], (bot_count, 3, 3)).T
        rounded_truth = np.round(truth, DECIMALS)
        is_covered.append((low <= rounded_truth) & (rounded_truth <= high))
    alpha_rank, replicator, moran = np.mean(is_covered, axis=(0, 2))
    print(
        f"  coverage: alpha-rank {alpha_rank:.0%}, replicator {replicator:.0%}, Moran {moran:.0%}"
    )
