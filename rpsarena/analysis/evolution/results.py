"""The three measures of survival, with intervals from a parametric bootstrap of the cross-table."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from rpsarena.analysis.cross_table import CrossTable
from rpsarena.analysis.evolution.alpha_rank import compute_alpha_rank
from rpsarena.analysis.evolution.moran import Fixation, simulate_fixation
from rpsarena.analysis.evolution.replicator import simulate_replicator
from rpsarena.analysis.intervals import Z_95
from rpsarena.core.arrays import Floats
from rpsarena.core.game import compute_random_play_variance
from rpsarena.core.html_tables import render_html_table
from rpsarena.core.rng import derive_pairing_key
from rpsarena.system.cpu import count_usable_cores

log = logging.getLogger(__name__)

RESAMPLE_COUNT = 200
RESAMPLE_TOLERANCE = 1e-4  # of the replicator's steps
# The Moran process is simulated in batches of runs. A resample has one batch.
MORAN_BATCH_COUNT = 100
MIN_BATCH_SIZE = 4
MAX_BATCH_SIZE = 200
STEPS_PER_BATCH = 300_000
UNFINISHED_WARNING_THRESHOLD = 0.01
DECIMALS = 8


class EvolutionRow(NamedTuple):
    """A row of evolution.csv."""

    bot: str
    alpha_rank: float
    alpha_rank_low: float
    alpha_rank_high: float
    replicator_share: float
    replicator_share_low: float
    replicator_share_high: float
    moran_fixation: float
    moran_fixation_low: float
    moran_fixation_high: float


@dataclass(frozen=True)
class Evolution:
    rows: list[EvolutionRow]  # by descending alpha-rank
    population_size: int
    selection_intensity: float

    def _repr_html_(self) -> str:
        return render_html_table(self.rows)


def compute_payoffs(table: CrossTable, rounds: int) -> Floats:
    """Return the mean scores per round. A bot scores 0 against itself."""
    payoffs: Floats = np.nan_to_num(table.means) / rounds
    return payoffs


def analyse_evolution(
    table: CrossTable, rounds: int, population_size: int, intensity: float, seed: int
) -> Evolution:
    payoffs = compute_payoffs(table, rounds)
    # A single match has no margin, so it is taken to be as noisy as random play.
    default_error = np.sqrt(compute_random_play_variance(rounds))
    errors = np.triu(np.nan_to_num(table.margins / Z_95, nan=default_error), 1) / rounds
    simulate_moran = partial(
        simulate_fixation, population_size=population_size, intensity=intensity
    )
    step_count = simulate_moran(payoffs, run_count=2 * MIN_BATCH_SIZE, seed=seed).mean_step_count
    batch_size = int(np.clip(STEPS_PER_BATCH / (step_count + 1), MIN_BATCH_SIZE, MAX_BATCH_SIZE))

    def simulate_batch(index: int, payoffs: Floats = payoffs) -> Fixation:
        return simulate_moran(
            payoffs, run_count=batch_size, seed=derive_pairing_key(seed, "", str(index))
        )

    def measure_resample(index: int) -> list[Floats]:
        noise = errors * np.random.default_rng([seed, index]).standard_normal(errors.shape)
        resample = payoffs + noise - noise.T
        return [
            compute_alpha_rank(resample, population_size, intensity),
            simulate_replicator(resample, 2, RESAMPLE_TOLERANCE).mean_shares,
            simulate_batch(0, resample).probabilities,
        ]

    # Ctrl-C cancels the tasks that `map` has not started.
    with ThreadPoolExecutor(count_usable_cores()) as executor:
        batches = list(executor.map(simulate_batch, range(MORAN_BATCH_COUNT)))
        low, high = np.percentile(
            list(executor.map(measure_resample, range(RESAMPLE_COUNT))), [2.5, 97.5], axis=0
        )
    fixation, low[2], high[2] = _estimate_fixation(batches, batch_size, low[2], high[2])
    alpha_rank = compute_alpha_rank(payoffs, population_size, intensity)
    estimates = np.array([alpha_rank, simulate_replicator(payoffs, 2).mean_shares, fixation])
    estimates_with_bounds = np.stack(
        [estimates, np.minimum(low, estimates), np.maximum(high, estimates)], axis=1
    )
    columns = estimates_with_bounds.clip(0, 1).reshape(9, -1).round(DECIMALS).tolist()
    rows = map(EvolutionRow, table.names, *columns, strict=True)
    return Evolution(
        sorted(rows, key=lambda row: (-row.alpha_rank, -row.replicator_share, row.bot)),
        population_size,
        intensity,
    )


def _estimate_fixation(
    batches: list[Fixation], batch_size: int, resample_low: Floats, resample_high: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return the probabilities, with bounds that also cover the simulation's own error."""
    probabilities = np.mean([batch.probabilities for batch in batches], axis=0)
    unfinished = np.mean([batch.unfinished_shares for batch in batches], axis=0)
    if unfinished.sum() > UNFINISHED_WARNING_THRESHOLD:
        log.warning(
            "In %.0f%% of the Moran runs no bot reached fixation, which widens those intervals. "
            "A lower selection intensity or population size ends them sooner.",
            100 * unfinished.sum(),
        )
    run_count = batch_size * len(batches)
    margin = Z_95 * np.sqrt(
        (probabilities * (1 - probabilities).clip(0) + 1 / run_count) / run_count
    )
    # The resamples repeat the first batch's runs, so only their change from that batch is noise.
    lower_margin = np.hypot((batches[0].probabilities - resample_low).clip(0), margin) + unfinished
    upper_margin = np.hypot((resample_high - batches[0].probabilities).clip(0), margin)
    upper_margin += np.where(unfinished, unfinished.sum() - unfinished, 0)
    return probabilities, probabilities - lower_margin, probabilities + upper_margin
