"""The retest statistics and the trial rows of a tuning run."""

from dataclasses import dataclass
from typing import Any

from rpsarena.analysis.intervals import DECIMALS, MeanScores, compute_margin
from rpsarena.analysis.tuning.trials import Trial

TRIAL_COLUMNS = "trial", "rank", "mean_score", "matches", "failure"


@dataclass(frozen=True)
class Retest:
    """The winner and the defaults on fresh matches. Each interval is at 95%."""

    mean_score: float
    mean_score_low: float
    mean_score_high: float
    default_mean_score: float
    gain: float
    gain_low: float
    gain_high: float
    verdict: str  # "better", "worse" or "within chance"


def summarize_retest(
    scores: MeanScores, winner_index: int, default_index: int, rounds: int
) -> Retest:
    """The indices are equal if the winner is the default bot."""
    indices = [winner_index, default_index]
    mean, default_mean = scores.mean[indices]
    margin = scores.margins[winner_index]
    variances = scores.variance[indices]
    # The Welch-Satterthwaite equation.
    degrees_of_freedom = (
        variances.sum() ** 2 / (variances**2 / scores.degrees_of_freedom[indices]).sum()
    )
    gain = mean - default_mean
    gain_margin = compute_margin(variances.sum(), degrees_of_freedom) * (
        winner_index != default_index
    )
    verdict = "within chance" if abs(gain) <= gain_margin else "better" if gain > 0 else "worse"
    return Retest(
        mean_score=_round_score(mean),
        mean_score_low=_round_score(max(mean - margin, -rounds)),
        mean_score_high=_round_score(min(mean + margin, rounds)),
        default_mean_score=_round_score(default_mean),
        gain=_round_score(gain),
        gain_low=_round_score(gain - gain_margin),
        gain_high=_round_score(gain + gain_margin),
        verdict=verdict,
    )


def _round_score(score: float) -> float:
    return round(float(score), DECIMALS)


def get_parameter_column(name: str) -> str:
    return f"param_{name}" if name in TRIAL_COLUMNS else name


def build_trial_rows(trials: list[Trial], ranked_trials: list[Trial]) -> list[dict[str, Any]]:
    """Return the rows of trials.csv. A failed trial has no rank."""
    ranks = {trial.number: rank for rank, trial in enumerate(ranked_trials, 1)}
    return [
        {
            "trial": trial.number,
            "rank": ranks.get(trial.number),
            **{get_parameter_column(name): value for name, value in trial.params.items()},
            "mean_score": (
                _round_score(trial.score_sum / trial.match_count) if trial.match_count else None
            ),
            "matches": trial.match_count,
            "failure": trial.failure,
        }
        for trial in trials
    ]
