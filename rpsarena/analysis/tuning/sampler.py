"""Draws points from a search space: uniformly, near a point, or with Optuna's TPE."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from rpsarena.analysis.tuning.trials import Point
from rpsarena.config.search_space import Choices, Domain, SearchSpace
from rpsarena.core.arrays import Floats
from rpsarena.core.errors import create_missing_extra_error

if TYPE_CHECKING:
    from optuna.distributions import BaseDistribution

STEP_DEVIATIONS = 0.02, 0.07, 0.2  # as fractions of a range
CHOICE_MUTATION_PROBABILITY = 0.25


def require_optuna() -> None:
    try:
        import optuna  # noqa: F401
    except ModuleNotFoundError:
        raise create_missing_extra_error("Optuna", "optuna", "tune") from None


def encode_points(space: SearchSpace, points: Sequence[Point]) -> Floats:
    """Return an array by [point, parameter], with each range mapped to 0..1."""
    columns = [
        values if isinstance(domain, Choices) else [*map(domain.normalize_value, values)]
        for domain, values in zip(space.values(), zip(*points, strict=True), strict=True)
    ]
    return np.array(columns, np.float64).T


def sample_uniformly(space: SearchSpace, count: int, rng: Generator) -> list[Point]:
    """Return a Latin hypercube sample."""
    columns = [
        [
            int(fraction * len(domain.values))
            if isinstance(domain, Choices)
            else domain.denormalize_value(fraction)
            for fraction in ((rng.permutation(count) + rng.random(count)) / count).tolist()
        ]
        for domain in space.values()
    ]
    return list(zip(*columns, strict=True))


def sample_near(space: SearchSpace, point: Point, count: int, rng: Generator) -> list[Point]:
    deviations = rng.choice(STEP_DEVIATIONS, count)
    columns: list[list[float]] = []
    for domain, value in zip(space.values(), point, strict=True):
        if isinstance(domain, Choices):
            is_mutated = rng.random(count) < CHOICE_MUTATION_PROBABILITY
            indices = rng.integers(len(domain.values), size=count)
            columns.append(np.where(is_mutated, indices, value).tolist())
        else:
            fractions = rng.normal(domain.normalize_value(value), deviations).clip(0, 1)
            columns.append([*map(domain.denormalize_value, fractions.tolist())])
    return list(zip(*columns, strict=True))


def sample_by_tpe(
    space: SearchSpace, history: Sequence[tuple[Point, float]], count: int, rng: Generator
) -> list[Point]:
    """`history` has each point's loss. The study is built from it, so Optuna needs no storage."""
    import optuna

    sampler = optuna.samplers.TPESampler(seed=int(rng.integers(2**31)), n_startup_trials=0)
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)  # it logs the creation of each study
    study = optuna.create_study(sampler=sampler)
    optuna.logging.set_verbosity(verbosity)
    distributions = {key: create_distribution(domain) for key, domain in space.items()}
    study.add_trials(
        optuna.trial.create_trial(
            params=dict(zip(space, point, strict=True)), distributions=distributions, value=loss
        )
        for point, loss in history
    )
    return [
        tuple(
            sample[key] if isinstance(domain, Choices) else domain.round_value(sample[key])
            for key, domain in space.items()
        )
        for sample in (study.ask(distributions).params for _ in range(count))
    ]


def create_distribution(domain: Domain) -> BaseDistribution:
    from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

    if isinstance(domain, Choices):
        # Indices, because Optuna takes only scalars as choices, and confuses 1 with True.
        return CategoricalDistribution(range(len(domain.values)))
    if domain.is_integer:
        return IntDistribution(int(domain.low), int(domain.high), log=domain.is_logarithmic)
    return FloatDistribution(domain.low, domain.high, log=domain.is_logarithmic)
