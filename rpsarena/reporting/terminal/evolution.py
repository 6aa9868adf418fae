"""Terminal output of `evolve`."""

from collections.abc import Iterator
from itertools import batched

from rich.console import RenderableType

from rpsarena.analysis.evolution.results import Evolution
from rpsarena.reporting.terminal.console import build_table
from rpsarena.reporting.text import EVOLUTION_NOTE, format_share

MAX_ROWS = 20


def render_evolution(evolution: Evolution) -> Iterator[RenderableType]:
    rows = [
        (row.bot, *(format_share(*interval) for interval in batched(row[1:], 3, strict=True)))
        for row in evolution.rows[:MAX_ROWS]
    ]
    settings = (
        f"{evolution.population_size} individuals at intensity {evolution.selection_intensity:g}"
    )
    title = f"Survival in %, of {settings}"
    yield build_table(title, ("<Bot", "Alpha-rank", "Replicator", "Moran"), rows)
    if len(rows) < len(evolution.rows):
        yield f"These are the first {len(rows)} of {len(evolution.rows)} bots."
    yield EVOLUTION_NOTE
