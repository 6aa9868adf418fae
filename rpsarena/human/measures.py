"""The measures of one person's play, as docs/people.md defines them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, pdtr

from rpsarena.analysis.intervals import Z_95, compute_margin, compute_wilson_interval
from rpsarena.analysis.patterns import build_outcome_model
from rpsarena.core.arrays import Bytes, Floats, Ints
from rpsarena.core.game import DRAW, LOSS, MOVE_NAMES, WIN

OUTCOMES = {"win": WIN, "lose": LOSS, "draw": DRAW}
STEPS = ("stay", "up", "down")
CONTEXT_LENGTHS = (1, 2, 3)
SHARE_MEASURES = tuple(f"{move}_share" for move in MOVE_NAMES)
RESPONSE_MEASURES = tuple(f"{outcome}_{step}" for outcome in OUTCOMES for step in STEPS)
PREDICTABILITY_MEASURES = tuple(f"predictable_{length}" for length in CONTEXT_LENGTHS)
RATE_MEASURES = ("win_rate", "loss_rate", "draw_rate")  # in the order of OUTCOMES
MEASURES = (
    *SHARE_MEASURES,
    *RESPONSE_MEASURES,
    "lose_shift",
    *PREDICTABILITY_MEASURES,
    *RATE_MEASURES,
)
TIME_MEASURES = ("seconds", "seconds_after_win", "seconds_after_loss", "seconds_after_draw")
BATCH_COUNT = 12


class Measurements(NamedTuple):
    """Each field is indexed by measure. Where `sample_size` is 0, the others are NaN."""

    value: Floats
    low: Floats
    high: Floats
    sample_size: Floats
    baseline: Floats  # the expected value under random play


def measure_games(games: Sequence[Bytes]) -> Measurements:
    """Return the MEASURES."""
    moves = np.concatenate([game[0] for game in games])
    outcomes = np.concatenate([compute_outcomes(game) for game in games])
    outcome_order = [*OUTCOMES.values()]
    responses = sum(build_outcome_model(*game).counts for game in games)[outcome_order]  # type: ignore[index]
    shift_count = responses[1, 1:].sum()
    loss_count = responses[1].sum()
    in_sample_hits, online_hits, prediction_counts = np.transpose(
        [_score_predictions(games, length) for length in CONTEXT_LENGTHS]
    )
    counts = np.concatenate(
        [
            np.bincount(moves, minlength=3),
            responses.ravel(),
            [shift_count],
            in_sample_hits,
            np.bincount(outcomes, minlength=3)[outcome_order],
        ]
    )
    sample_sizes = np.concatenate(
        [
            [len(moves)] * 3,
            responses.sum(axis=1).repeat(3),
            [loss_count],
            prediction_counts,
            [len(moves)] * 3,
        ]
    )
    weights = np.concatenate(
        [
            _estimate_sample_efficiency(moves),
            np.ones(len(MEASURES) - 6),
            _estimate_sample_efficiency(outcomes)[outcome_order],
        ]
    )
    low, high = compute_wilson_interval(counts * weights, sample_sizes * weights)
    # In-sample accuracy overestimates the best rule's accuracy; online accuracy underestimates it.
    start = MEASURES.index(PREDICTABILITY_MEASURES[0])
    low[start : start + len(CONTEXT_LENGTHS)], _ = compute_wilson_interval(
        online_hits, prediction_counts
    )
    baselines = [
        *[1 / 3] * 12,
        2 / 3,
        *map(_compute_baseline_accuracy, CONTEXT_LENGTHS, prediction_counts.tolist(), strict=True),
        *[1 / 3] * 3,
    ]
    nan_mask = np.where(sample_sizes > 0, 1, np.nan)
    return Measurements(
        value=nan_mask * counts / np.maximum(sample_sizes, 1),
        low=nan_mask * low,
        high=nan_mask * high,
        sample_size=sample_sizes.astype(float),
        baseline=nan_mask * baselines,
    )


def compute_outcomes(game: Bytes) -> Bytes:
    """Return the person's outcome in each round."""
    outcomes: Bytes = (game[0] + 3 - game[1]) % 3
    return outcomes


def measure_response_times(games: Sequence[Bytes], times: Sequence[Floats]) -> Measurements:
    """Return the TIME_MEASURES. `times` has each game's response times in seconds, or NaN."""
    later_times = np.concatenate([game_times[1:] for game_times in times])
    previous_outcomes = np.concatenate([compute_outcomes(game)[:-1] for game in games])
    samples = [np.concatenate(times)]
    samples += (later_times[previous_outcomes == outcome] for outcome in OUTCOMES.values())
    rows = [(*_estimate_median(sample), np.nan) for sample in samples]
    return Measurements(*np.array(rows).T)


def _estimate_median(sample: Floats) -> tuple[float, float, float, int]:
    """Return the median, the bounds of its distribution-free interval, and the sample size."""
    values = np.sort(sample[~np.isnan(sample)])
    size = len(values)
    if not size:
        return np.nan, np.nan, np.nan, 0
    rank = _find_median_bound_rank(size)
    low, high = (values[rank - 1], values[-rank]) if rank else (np.nan, np.nan)
    return (values[(size - 1) // 2] + values[size // 2]) / 2, low, high, size


@lru_cache(4096)
def _find_median_bound_rank(size: int) -> int:
    """Return the rank, from 1, of the lower 95% bound of a median; 0 if `size` is below 6."""
    return int((bdtr(np.arange(size // 2 + 1), size, 0.5) <= 0.025).sum())


def _estimate_sample_efficiency(moves: Bytes) -> Floats:
    """Return the effective sample size per round for each move's share, by batch means.

    It is below 1 if `moves` are autocorrelated, as when a person plays in runs.
    """
    if len(moves) < 2 * BATCH_COUNT:
        return np.ones(3)
    batch_indices = np.arange(len(moves)) * BATCH_COUNT // len(moves)
    counts = np.bincount(3 * batch_indices + moves, minlength=3 * BATCH_COUNT).reshape(-1, 3)
    batch_shares = counts / counts.sum(axis=1, keepdims=True)
    shares = counts.sum(axis=0) / len(moves)
    variance = batch_shares.var(axis=0, ddof=1) / BATCH_COUNT * _compute_student_t_correction()
    iid_variance = shares * (1 - shares) / len(moves)
    ratio: Floats = np.divide(iid_variance, variance, out=np.ones(3), where=variance > iid_variance)
    return ratio


@lru_cache
def _compute_student_t_correction() -> float:
    return float(compute_margin(1, BATCH_COUNT - 1).item() / Z_95) ** 2


def _score_predictions(games: Sequence[Bytes], context_length: int) -> tuple[float, float, float]:
    """Predict each move as the most frequent one after the same `context_length` moves.

    Return the in-sample hits (frequencies from all rounds), the online hits (frequencies from
    earlier rounds only), and the number of predictions.
    """
    powers = 3 ** np.arange(context_length + 1)
    ngrams_by_game = [
        np.convolve(game[0], powers, "valid") for game in games if game.shape[1] > context_length
    ]
    if not ngrams_by_game:
        return 0, 0, 0
    ngrams: Ints = np.concatenate(ngrams_by_game)
    contexts, moves = np.divmod(ngrams[np.argsort(ngrams // 3, kind="stable")], 3)
    one_hot = moves[:, None] == np.arange(3)
    earlier_counts = one_hot.cumsum(axis=0) - one_hot
    earlier_counts -= earlier_counts[contexts.searchsorted(contexts)]
    is_predicted = earlier_counts == earlier_counts.max(axis=1, keepdims=True)
    online_hits = (is_predicted[one_hot] / is_predicted.sum(axis=1)).sum()
    in_sample_hits = np.bincount(ngrams, minlength=3 * powers[-1]).reshape(-1, 3).max(axis=1).sum()
    return int(in_sample_hits), online_hits, len(moves)


@lru_cache(4096)
def _compute_baseline_accuracy(context_length: int, prediction_count: float) -> float:
    """Return random play's in-sample accuracy, approximating the counts as independent Poisson."""
    mean_count = max(prediction_count, 1) / 3 ** (context_length + 1)
    counts = np.arange(int(mean_count + 10 * mean_count**0.5 + 10))
    return float((1 - pdtr(counts, mean_count) ** 3).sum() / (3 * mean_count))
