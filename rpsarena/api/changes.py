"""Report the change in an edited bot's mean score since the previous run in its directory."""

import logging
from contextlib import suppress
from itertools import islice

import numpy as np

from rpsarena.analysis.accumulator import ResultAccumulator
from rpsarena.analysis.intervals import compute_margin, compute_pairing_mean_variance
from rpsarena.core.errors import InputError
from rpsarena.engine.runner import TournamentRunner
from rpsarena.reporting.text import format_count, format_signed

log = logging.getLogger(__name__)

MAX_LOGGED_CHANGES = 5


def find_edited_bots(run: TournamentRunner) -> dict[str, str]:
    """Return the previous digests by name. Call this before results.json is replaced."""
    if run.directory and run.spec.command in ("match", "tournament"):
        from rpsarena.storage.stored_run import read_metadata

        digests = {bot.name: bot.digest for bot in run.spec.entrants}
        with suppress(InputError):
            bots = read_metadata(run.directory)[1]["bots"]
            return {
                bot["name"]: bot["hash"]
                for bot in bots
                if digests.get(bot["name"], bot["hash"]) != bot["hash"]
            }
    return {}


def log_score_changes(
    run: TournamentRunner, current: ResultAccumulator, digests: dict[str, str]
) -> None:
    """Compare on unchanged opponents only: the journal has both versions' matches against them."""
    graph = current.graph
    for name, digest in islice(digests.items(), MAX_LOGGED_CHANGES):
        previous = ResultAccumulator(graph)
        for matches in run.read_earlier_matches(name, digest):
            previous.add_matches(matches)
        has_played = previous.totals.match_counts[:, None] > 0
        pairings, sides = np.nonzero((graph.pairs == graph.names.index(name)) & has_played)
        if len(pairings) == 0:
            continue
        versions = previous.totals, current.totals
        previous_mean, current_mean = (
            totals.mean_scores[pairings, sides].mean() for totals in versions
        )
        variances = (
            compute_pairing_mean_variance(totals, graph.rules.rounds) for totals in versions
        )
        variance = np.sum(np.add(*variances)[pairings]) / len(pairings) ** 2
        degrees_of_freedom = min(totals.match_counts[pairings].min() for totals in versions) - 1
        margin = float(compute_margin(variance, degrees_of_freedom)) if degrees_of_freedom else None
        change = format_signed(current_mean - previous_mean)
        if margin is not None:
            change += f" ± {margin:.1f}"
            if abs(current_mean - previous_mean) <= margin:
                change += ", within chance"
        log.info(
            "%s: its mean score against %s went from %s to %s (%s).",
            *(name, format_count(len(pairings), "unchanged opponent")),
            *(format_signed(previous_mean), format_signed(current_mean), change),
        )
