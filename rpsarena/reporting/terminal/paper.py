"""Terminal output that compares a run with a paper's published tables."""

from collections.abc import Iterator

from rich.console import RenderableType

from rpsarena.analysis.paper import Reproduction
from rpsarena.reporting.terminal.console import build_table


def render_paper_tables(reproduction: Reproduction) -> Iterator[RenderableType]:
    yield build_table(
        "Table 2, by plain majority (no tie band)",
        ("#", "<Bot", "Matches won", "paper", "Rounds won", "paper", "Paper's #"),
        (
            (
                row.rank,
                row.bot,
                f"{row.matches_won_pct:.0f}%",
                f"{row.published_matches_won_pct:.0f}%",
                f"{row.rounds_won_pct:.1f}%",
                f"{row.published_rounds_won_pct:.1f}%",
                row.published_rank,
            )
            for row in reproduction.build_table2()
        ),
    )
    yield build_table(
        f"Table 3: matches won by {reproduction.published.subject}",
        ("<Opponent", "Ours", "Paper"),
        (
            (opponent, f"{wins} of {match_count}", f"{paper_wins} of {paper_count}")
            for opponent, wins, match_count, paper_wins, paper_count in reproduction.build_table3()
        ),
    )
    yield f"Paper: {reproduction.published.source}"


def render_reproduction(reproduction: Reproduction) -> Iterator[RenderableType]:
    figures = reproduction.figures()
    yield build_table(
        "The published figures, by plain majority",
        ("<Figure", "<Bot", "Paper", "Long run", "By chance", "<In range"),
        (
            (
                *(row.figure, row.bot, f"{row.published:g}", f"{row.long_run:.1f}"),
                f"{row.chance_low:.3g} to {row.chance_high:.3g}",
                "yes" if row.in_range else "MISSED",
            )
            for row in figures
        ),
    )
    yield (
        f"{sum(row.in_range for row in figures)} of {len(figures)} figures lie where 95% of "
        f"tournaments with {reproduction.published.matches} matches a pairing would put them."
    )
    yield from (f"Missed, {row.figure} {row.bot}: {row.note}" for row in figures if row.note)
    for claim, verdict, evidence in reproduction.verdicts():
        yield f"{verdict.upper()}: {claim}\n  {evidence}"
    yield f"Paper: {reproduction.published.source}"
