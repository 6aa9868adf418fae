"""Replicator dynamics (Taylor and Jonker 1978): a bot's share grows at the rate of its mean payoff.

The logarithms of the shares are integrated, so that a nearly extinct bot can still recover.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.integrate import RK45

from rpsarena.core.arrays import Floats, create_floats
from rpsarena.core.kernel import kernel, no_alias
from rpsarena.jit.binding import NativeFunction

DURATION = 1000.0  # an advantage of 1 per 1,000 rounds multiplies a share by e in this time
MIN_LOG_SHARE = -30  # a bot with less has no measurable effect on the others
# Dormand and Prince's pair. The last stage is at the result, and is the next step's first.
STAGE_WEIGHTS = np.vstack([np.pad(RK45.A, ((0, 0), (0, 1))), RK45.B])
ERROR_WEIGHTS = np.array(RK45.E)
INTERPOLATION_WEIGHTS = np.array(RK45.P)  # [stage, power of the step's fraction, from 1]
STAGE_COUNT = len(STAGE_WEIGHTS)


class Trajectory(NamedTuple):
    times: Floats
    shares: Floats  # [time, bot]
    mean_shares: Floats  # over the whole duration


class Workspace(NamedTuple):
    log_shares: Floats
    candidate: Floats  # the log shares at the current stage
    stage_shares: Floats  # [stage, bot]
    stage_rates: Floats  # [stage, bot]


def simulate_replicator(
    payoffs: Floats,
    sample_count: int = 501,
    tolerance: float = 1e-6,
    initial_shares: Floats | None = None,
    duration: float = DURATION,
) -> Trajectory:
    """`tolerance` bounds a log share's error per step. `initial_shares` defaults to uniform."""
    bot_count = len(payoffs)
    trajectory = Trajectory(
        np.linspace(0, duration, sample_count),
        create_floats(sample_count, bot_count),
        create_floats(bot_count),
    )
    workspace = Workspace(
        create_floats(bot_count) if initial_shares is None else np.log(initial_shares),
        create_floats(bot_count),
        *create_floats(2, STAGE_COUNT, bot_count),
    )
    columns = np.ascontiguousarray(payoffs.T)
    arguments = columns, trajectory, workspace, tolerance
    NativeFunction(integrate_shares, *arguments, label="replicator")(0)
    return trajectory


@kernel
def integrate_shares(
    _: int, columns: Floats, trajectory: Trajectory, workspace: Workspace, tolerance: float
) -> int:
    log_shares, candidate, stage_shares, stage_rates = workspace
    compute_rates(columns, log_shares, stage_shares[0], stage_rates[0])
    times = trajectory.times
    time = 0.0
    step = 0.1
    sample = 0
    while sample < len(times):
        end_time = min(time + step, times[-1])
        step = end_time - time
        error = compute_stages(columns, workspace, step) / tolerance
        if error <= 1:
            while sample < len(times) and times[sample] <= end_time:
                interpolate_shares(
                    workspace, step, (times[sample] - time) / step, trajectory.shares[sample]
                )
                sample += 1
            for stage, weight in enumerate(STAGE_WEIGHTS[-1]):
                add_scaled(trajectory.mean_shares, stage_shares[stage], weight * step / times[-1])
            for bot in range(len(log_shares)):
                log_shares[bot] = candidate[bot]
                stage_shares[0, bot] = stage_shares[-1, bot]
                stage_rates[0, bot] = stage_rates[-1, bot]
            time = end_time
        step *= min(5.0, max(0.2, 0.9 * math.exp(-0.2 * math.log(error + 1e-12))))
    return 0


@kernel
def interpolate_shares(workspace: Workspace, step: float, fraction: float, shares: Floats) -> None:
    """`shares` must be zero."""
    add_scaled(shares, workspace.log_shares, 1.0)
    for stage in range(STAGE_COUNT):
        weight = 0.0
        for coefficient in INTERPOLATION_WEIGHTS[stage, ::-1]:
            weight = (weight + coefficient) * fraction
        add_scaled(shares, workspace.stage_rates[stage], step * weight)
    normalize_shares(shares, shares)


@kernel
def compute_stages(columns: Floats, workspace: Workspace, step: float) -> float:
    """Leave the step's result in `candidate`, and return its estimated error."""
    log_shares, candidate, stage_shares, stage_rates = workspace
    for stage in range(1, STAGE_COUNT):
        for bot in range(len(candidate)):
            candidate[bot] = log_shares[bot]
        for earlier_stage in range(stage):
            add_scaled(
                candidate, stage_rates[earlier_stage], step * STAGE_WEIGHTS[stage, earlier_stage]
            )
        compute_rates(columns, candidate, stage_shares[stage], stage_rates[stage])
    max_error = 0.0
    for bot in range(len(candidate)):
        error = 0.0
        for stage in range(STAGE_COUNT):
            error += ERROR_WEIGHTS[stage] * stage_rates[stage, bot]
        max_error = max(max_error, abs(error))
    return step * max_error


@kernel
def normalize_shares(log_shares: Floats, shares: Floats) -> None:
    """`log_shares` is known only up to a constant, so the population's mean payoff drops out."""
    max_log_share = -math.inf
    for log_share in log_shares:
        max_log_share = max(max_log_share, log_share)
    total = 0.0
    for bot, log_share in enumerate(log_shares):
        exponent = log_share - max_log_share
        shares[bot] = math.exp(exponent) if exponent > MIN_LOG_SHARE else 0.0
        total += shares[bot]
    for bot in range(len(shares)):
        shares[bot] /= total


@kernel
def compute_rates(columns: Floats, log_shares: Floats, shares: Floats, rates: Floats) -> None:
    normalize_shares(log_shares, shares)
    rates[:] = 0
    for bot, share in enumerate(shares):
        if share:
            add_scaled(rates, columns[bot], share)


@kernel
@no_alias
def add_scaled(target: Floats, values: Floats, factor: float) -> None:
    for index in range(len(target)):
        target[index] += factor * values[index]
