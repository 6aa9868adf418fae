"""Terminal output of `match`: the winner, the score, and a chart of the lead."""

import re
from collections.abc import Iterator

import numpy as np
from rich.console import RenderableType

from rpsarena.analysis.match import MatchResult
from rpsarena.analysis.pairings import Pairing
from rpsarena.analysis.predictability import PredictorScore
from rpsarena.core.arrays import Ints
from rpsarena.reporting.terminal.console import format_interval
from rpsarena.reporting.terminal.faults import render_faults
from rpsarena.reporting.text import format_count, format_signed

CHART_WIDTH = 64
CHART_HALF_HEIGHT = 5
SHIFT_PHRASE = re.compile(r"\b(up|down)\b")
SHIFT_NOTE = (
    "Up is to the move that beats its own last move: rock, paper, scissors, rock.\n"
    "Down is the reverse: rock, scissors, paper, rock."
)
OPPONENT_NOTE = "Patterns depend on the opponent: against another, a bot may show different ones."


def render_match(match: MatchResult) -> Iterator[RenderableType]:
    pairing = match.pairing
    tie_band = match.results.accumulator.graph.rules.tie_band
    describe_result = _describe_single_match if pairing.matches == 1 else _describe_series
    yield (
        f"{describe_result(pairing, tie_band)}\n"
        f"Rounds won: {pairing.bot_a} {pairing.rounds_won_a:,}, "
        f"{pairing.bot_b} {pairing.rounds_won_b:,}, drawn {pairing.rounds_drawn:,}."
    )
    yield from render_faults(match.results)
    if len(match.lead) > 1:
        scope = " in the first match" if pairing.matches > 1 else ""
        chart = _format_chart(match.lead, tie_band)
        yield f"Lead of {pairing.bot_a}{scope}; dots mark the tie band:\n{chart}"


def render_explanation(match: MatchResult) -> Iterator[RenderableType]:
    has_shift = False
    for side, name in enumerate(match.names):
        patterns = [*map(str, match.patterns(side))]
        has_shift |= any(map(SHIFT_PHRASE.search, patterns))
        summary = f"The play of {name} shows no simple pattern beyond chance."
        if patterns:
            summary = "\n  ".join([f"Patterns in the play of {name}:", *patterns])
        yield f"{summary}\n{_describe_predictor(name, match.best_predictors[name])}"
    yield f"{SHIFT_NOTE}\n{OPPONENT_NOTE}" if has_shift else OPPONENT_NOTE


def _describe_predictor(name: str, score: PredictorScore | None) -> str:
    if not score:
        return f"No built-in predictor reads {name} better than chance."
    round_count = score.wins + score.draws + score.losses
    return (
        f"The built-in predictor that reads {name} best is {score.predictor}, in rounds "
        f"{score.first_round:,} to {score.last_round:,}:\n"
        f"  it would win {score.wins / round_count:.0%} of them and lose "
        f"{score.losses / round_count:.0%}, where chance gives 33% each."
    )


def _describe_single_match(pairing: Pairing, tie_band: int) -> str:
    if pairing.forfeits_a and pairing.forfeits_b:
        return "Both bots forfeited, so both lost."
    if pairing.forfeits_a or pairing.forfeits_b:
        return f"{pairing.bot_a if pairing.forfeits_b else pairing.bot_b} won by forfeit."
    leader = _get_leader(pairing)
    points = format_count(abs(pairing.total_score), "point")
    if not pairing.matches_tied:
        return f"{leader} won by {points}, beyond the tie band of ±{tie_band}."
    detail = f"{leader} led by {points}" if pairing.total_score else "the score was level"
    return f"A tie: {detail}, inside the tie band of ±{tie_band}."


def _describe_series(pairing: Pairing, tie_band: int) -> str:
    low, high = pairing.mean_score_low, pairing.mean_score_high
    if low is not None and high is not None and (low > 0 or high < 0):
        conclusion = f"{_get_leader(pairing)} is ahead by more than chance."
    else:
        conclusion = "Chance can explain that."
    return (
        f"Of {pairing.matches:,} matches {pairing.bot_a} won {pairing.matches_won_a:,} and "
        f"{pairing.bot_b} {pairing.matches_won_b:,}; {pairing.matches_tied:,} ended inside the tie "
        f"band of ±{tie_band}.\n{pairing.bot_a} scored {format_signed(pairing.mean_score)} a match "
        f"(95% interval {format_interval(low, high)}).\n{conclusion}"
    )


def _get_leader(pairing: Pairing) -> str:
    return pairing.bot_a if pairing.total_score > 0 else pairing.bot_b


def _format_chart(lead: Ints, tie_band: int) -> str:
    width = min(CHART_WIDTH, len(lead))
    samples = lead[np.arange(1, width + 1) * len(lead) // width - 1]
    y_limit = max(int(abs(samples).max()), min(tie_band, len(lead)), CHART_HALF_HEIGHT)
    sample_levels = np.rint(samples * CHART_HALF_HEIGHT / y_limit)
    tie_band_level = round(tie_band * CHART_HALF_HEIGHT / y_limit)
    lines = []
    for level in range(CHART_HALF_HEIGHT, -CHART_HALF_HEIGHT - 1, -1):
        background = "─" if level == 0 else "·" if abs(level) == tie_band_level else " "
        has_label = level % CHART_HALF_HEIGHT == 0
        label = format_signed(level * y_limit / CHART_HALF_HEIGHT, 0) if has_label else ""
        row = "".join("●" if sample == level else background for sample in sample_levels)
        lines.append(f"{label if level else 0:>10} │{row}".rstrip())
    return "\n".join([*lines, f"{'round':>10}  1{len(lead):>{max(width - 1, 2)},}"])
