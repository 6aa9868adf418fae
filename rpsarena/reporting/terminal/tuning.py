"""Terminal output of `tune`."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType

from rpsarena.analysis.results import Results
from rpsarena.analysis.tuning.results import Retest
from rpsarena.analysis.tuning.trials import format_params
from rpsarena.reporting.terminal.console import build_table, format_interval
from rpsarena.reporting.terminal.faults import render_faults
from rpsarena.reporting.terminal.verdict import FORFEIT_NOTE
from rpsarena.reporting.text import format_count, format_signed


def render_tuning(
    retest: Retest, best_params: dict[str, Any], trials: list[dict[str, Any]], results: Results
) -> Iterator[RenderableType]:
    match_count = results.metadata["tuning"]["matches"]
    yield (
        f"tune: {format_count(len(trials), 'trial')}, {format_count(match_count, 'match')} of "
        f"{format_count(results.metadata['config']['rounds'], 'round')}, seed {results.seed}"
    )
    yield f"Best: {format_params(best_params)}"
    rows = (
        (
            *(row.bot, row.matches, format_signed(row.mean_score)),
            format_interval(row.mean_score_low, row.mean_score_high),
        )
        for row in results.standings
    )
    yield build_table("Retest on fresh matches", ("<Bot", "Matches", "Mean", "95% interval"), rows)
    yield from render_faults(results)
    if len(results.standings) == 1:
        yield "The best values are the defaults, so there is no gain."
    else:
        verdict = _format_verdict(retest)
        yield f"{verdict} {FORFEIT_NOTE}" if results.faults else verdict


def _format_verdict(retest: Retest) -> str:
    interval = format_interval(retest.gain_low, retest.gain_high)
    estimate = f"{format_signed(retest.gain)} points a match (95% interval {interval})"
    if retest.verdict == "better":
        return f"The tuned bot is better than the defaults: {estimate}."
    if retest.verdict == "worse":
        return f"The tuned bot is worse than the defaults: {estimate}. Keep the defaults."
    return (
        f"The gain over the defaults is within chance: {estimate}. "
        "A larger --budget narrows the interval."
    )
