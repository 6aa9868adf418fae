"""Terminal output of `compare`."""

from collections.abc import Iterator

from rich.console import RenderableType

from rpsarena.analysis.comparison import ScoreDifference
from rpsarena.analysis.results import Results
from rpsarena.core.errors import format_list
from rpsarena.reporting.terminal.console import build_table, format_interval
from rpsarena.reporting.terminal.faults import render_faults
from rpsarena.reporting.terminal.standings import format_headline
from rpsarena.reporting.text import format_count, format_signed

MAX_OPPONENTS = 8
FORFEIT_NOTE = "That counts the forfeits above as lost rounds."


def format_verdict(
    comparison: ScoreDifference, names: list[str], is_interrupted: bool = False
) -> str:
    new_bot, old_bot = names[:2]
    interval = format_interval(comparison.low, comparison.high)
    unit = "points a match" if comparison.gaps else "points a match head to head"
    estimate = f"{format_signed(comparison.difference)} {unit} (95% interval {interval})"
    if comparison.verdict == "undecided":
        matches = format_count(comparison.matches, "match")
        stopping_point = (
            f"after {matches} a pairing" if is_interrupted else "at the end of the budget"
        )
        return f"Undecided {stopping_point}: {new_bot} is at {estimate} against {old_bot}."
    if comparison.verdict == "no different":
        margin = f"a margin of {comparison.margin:g}"
        return f"{new_bot} is no different from {old_bot} beyond {margin}: {estimate}."
    sign = 1 if comparison.verdict == "better" else -1
    if opponents := [gap.opponent for gap in comparison.gaps if sign * gap.difference > gap.margin]:
        detail = f", most of all against {format_list(opponents[:3])}"
    else:
        detail = ", with no one opponent standing out" if comparison.gaps else ""
    return f"{new_bot} is {comparison.verdict} than {old_bot}: {estimate}{detail}."


def render_comparison(comparison: ScoreDifference, results: Results) -> Iterator[RenderableType]:
    yield format_headline(results)
    if comparison.gaps:
        gaps = sorted(comparison.gaps, key=lambda gap: -abs(gap.difference))[:MAX_OPPONENTS]
        rows = (
            (gap.opponent, *map(format_signed, gap[1:4]), f"± {gap.margin:.1f}") for gap in gaps
        )
        header = "<Opponent", "New", "Old", "Difference", "95%"
        yield build_table("Mean scores, where they differ most", header, rows)
        yield (
            "Those margins go by the spread seen so far. The verdict's interval is wider, since it "
            "also allows for rare heavy losses and for stopping early."
        )
    yield from render_faults(results)
    verdict = format_verdict(comparison, results.accumulator.graph.names)
    yield f"{verdict} {FORFEIT_NOTE}" if results.faults else verdict
