"""Compare `tune` with plain Optuna at twice the matches: python -m benchmarks.tuning [CASE ...]"""

import argparse
import logging
import runpy
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import optuna

import rpsarena
from rpsarena.analysis.intervals import compute_margin
from rpsarena.analysis.tuning.sampler import create_distribution
from rpsarena.api.tournament import resolve_run_spec
from rpsarena.config.search_space import Choices
from rpsarena.engine.runner import TournamentRunner
from rpsarena.engine.tuning_waves import WaveRunner
from rpsarena.loading.tuning_target import split_search_space

PLAIN_TRIAL_COUNT = 100
PLAIN_MATCHES_PER_TRIAL = 10
TUNE_BUDGET = PLAIN_TRIAL_COUNT * PLAIN_MATCHES_PER_TRIAL // 2
REFERENCE_MATCHES = 1000  # per opponent, for a real bot's true mean
REFERENCE_SEED = 1_000_000
# Against rock, its expected score per round is `get_edge`: 0.4 at the optimum.
TEST_BOT = """
import math
from rpsarena import Bot

def get_edge({arguments}):
    return max(0, 0.4 * ({quality}))

class Known(Bot):
    def __init__(self, {arguments}):
        self.edge = get_edge({names})

    def move(self, mine, theirs):
        return "P" if self.rng.random() < self.edge else self.rng.choice("RPS")
"""


class Case(NamedTuple):
    space: dict[str, Any]
    against: list[str]
    rounds: int
    quality: str = ""  # of a test bot: an expression whose maximum is 1


CASES = {
    "quadratic": Case(
        {"x": "0.0..1.0", "y": "0.0..1.0", "z": "0.0..1.0"},
        ["rock"],
        100,
        "1 - 1.5 * (x - 0.7) ** 2 - (y - 0.25) ** 2 - 0.5 * (z - x + 0.3) ** 2",
    ),
    "mixed": Case(
        {"depth": "1..8", "rate": "0.0001..1.0:log", "mode": [0, 1, 2]},
        ["rock"],
        100,
        "(0.8, 1, 0.6)[mode] * (1 - 0.08 * abs(depth - 3)) "
        "/ (1 + math.log10(rate / 0.02) ** 2 / 2)",
    ),
    "bimodal": Case(
        {"x": "0.0..1.0", "y": "0.0..1.0"},
        ["rock"],
        100,
        "max(1 - 3 * math.hypot(x - 0.2, y - 0.75), 0.7 - math.hypot(x - 0.7, y - 0.3))",
    ),
    "nn2": Case(
        {"memory": "1..20", "decay": "0.8..1.0", "learning_rate": "0.01..1.0:log"},
        ["markov3", "xgene"],
        1000,
    ),
    "tweak": Case(
        {"decay": "0.5..1.0", "meta_decay": "0.5..1.0", "longest_match": "1..12"},
        ["nn2", "multi5"],
        1000,
    ),
}


def write_test_bot(case: Case, path: Path) -> str:
    arguments = ", ".join(f"{name}=1" for name in case.space)
    source = TEST_BOT.format(arguments=arguments, names=", ".join(case.space), quality=case.quality)
    path.write_text(source, "utf-8")
    return str(path)


def run_plain_optuna(bot: str, case: Case, options: dict[str, Any]) -> dict[str, Any]:
    """Return the best trial's parameters, by Optuna's default sampler, one trial at a time."""
    _, space = split_search_space(bot, case.space)
    distributions = {key: create_distribution(domain) for key, domain in space.items()}
    sampler = optuna.samplers.TPESampler(seed=options["seed"])
    study = optuna.create_study(direction="maximize", sampler=sampler)
    match_counts = np.full(len(case.against), PLAIN_MATCHES_PER_TRIAL // len(case.against))

    def decode_params(params: dict[str, Any]) -> dict[str, Any]:
        return {
            key: domain.values[params[key]] if isinstance(domain, Choices) else params[key]
            for key, domain in space.items()
        }

    with TournamentRunner(resolve_run_spec("tournament", bot, case.against, options)) as run:
        runner = WaveRunner(run, total_count=0)
        for _ in range(PLAIN_TRIAL_COUNT):
            trial = study.ask(distributions)
            (outcome,) = runner.play_trials([decode_params(trial.params)], match_counts)
            study.tell(trial, outcome.score_sum / outcome.match_count)
    return decode_params(study.best_params)


def compute_true_mean(bot: str, case: Case, params: dict[str, Any], seed: int) -> float:
    if case.quality:
        return float(case.rounds * runpy.run_path(bot)["get_edge"](**params))
    results = rpsarena.run_tournament(
        {"name": "winner", "strategy": bot, "params": params},
        case.against,
        matches=REFERENCE_MATCHES,
        rounds=case.rounds,
        seed=REFERENCE_SEED + seed,
        workers=1,
    )
    return results.standings[0].mean_score


def measure_case(name: str, seed_count: int, directory: Path) -> None:
    case = CASES[name]
    bot = write_test_bot(case, directory / f"{name}.py") if case.quality else name
    tune_means = []
    plain_means = []
    covered_count = 0
    for seed in range(1, seed_count + 1):
        options: dict[str, Any] = {"seed": seed, "rounds": case.rounds, "workers": 1}
        result = rpsarena.tune_bot(
            bot, case.against, space=case.space, budget=TUNE_BUDGET, **options
        )
        tune_means.append(compute_true_mean(bot, case, result.best_params, seed))
        plain_means.append(compute_true_mean(bot, case, run_plain_optuna(bot, case, options), seed))
        covered_count += result.mean_score_low <= tune_means[-1] <= result.mean_score_high
    differences = np.subtract(tune_means, plain_means)
    margin = compute_margin(differences.var(ddof=1) / seed_count, seed_count - 1)
    best = 0.4 * case.rounds if case.quality else max(tune_means + plain_means)
    print(
        f"{name}: best {best:.1f}; tune {np.mean(tune_means):.1f}; "
        f"plain {np.mean(plain_means):.1f}; difference {differences.mean():+.1f} ± {margin:.1f}; "
        f"covered {covered_count} of {seed_count}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tuning")
    parser.add_argument("cases", nargs="*", choices=CASES)
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    optuna.logging.set_verbosity(logging.WARNING)
    with tempfile.TemporaryDirectory() as directory:
        for name in arguments.cases or CASES:
            measure_case(name, arguments.seeds, Path(directory))
