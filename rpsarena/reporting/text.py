"""Explanatory notes and number formats that the terminal, the plots and the pages share."""

from rpsarena.analysis.metadata import RankingMetadata

CLOSE_LEAD_NOTE = "~ marks a bot whose lead over the next is so small that chance could explain it."
EVOLUTION_NOTE = (
    "Alpha-rank is the share of time for which a bot holds the population as mutants invade. The "
    "replicator's is its mean share from an even start, and Moran's its chance of taking over a "
    "random mix. The 95% intervals are from the noise in the cross-table."
)
ELO_NOTE = "Elo rates by wins and losses: a bot 200 points higher wins about three matches in four."
NASH_NOTE = (
    "The Nash average is the score against the strongest mix of these bots, where beating "
    "weak bots counts for nothing and the best has 0."
)


def describe_ranking_ending(ranking: RankingMetadata, winner: str, bot_count: int) -> str:
    target = {1: "winner", bot_count: "order"}.get(ranking["top"], f"top {ranking['top']}")
    message = {
        "settled": f"The {target} is settled.",
        "budget": f"The budget of {format_count(ranking['budget'], 'match')} is spent before the "
        f"{target} is settled. A larger --budget goes on from these {ranking['matches']:,}.",
        "interrupted": f"It was stopped before the {target} was settled.",
    }[ranking["ending"]]
    if ranking["retrial_matches"]:
        message += (
            f" {winner} won the race with {format_signed(ranking['winner_score_in_race'])}. "
            "Luck helps a winner, so its mean is from "
            f"{format_count(ranking['retrial_matches'], 'new match')}."
        )
    return message


def format_signed(value: float | None, decimals: int = 1) -> str:
    return "" if value is None else f"{value:+z,.{decimals}f}"


def format_count(count: int, noun: str) -> str:
    suffix = "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{'' if count == 1 else suffix}"


def format_share(share: float, low: float, high: float) -> str:
    return f"{100 * share:.1f} ({100 * low:.1f}-{100 * high:.1f})"
