"""Terminal output of `people`."""

from collections.abc import Iterator

from rich.console import RenderableType

from rpsarena.core.game import MOVE_NAMES
from rpsarena.human.group import BlockMeasure, ConditionMeasure, GroupMeasure, PeopleResult
from rpsarena.human.measures import (
    CONTEXT_LENGTHS,
    OUTCOMES,
    PREDICTABILITY_MEASURES,
    RATE_MEASURES,
    SHARE_MEASURES,
    STEPS,
    TIME_MEASURES,
)
from rpsarena.human.recorded.games import Person
from rpsarena.reporting.terminal.console import MAX_ROWS, build_table
from rpsarena.reporting.text import format_count, format_signed

OUTCOME_LABELS = dict(zip(OUTCOMES, ("a win", "a loss", "a draw"), strict=True))
MAX_PLAYERS = 12
MAX_PATTERNS = 6
NO_CONDITION_LABEL = "(no condition)"


def format_sample_size(people: list[Person]) -> str:
    parts = [format_count(len(people), "player")]
    if (game_count := sum(len(person.games) for person in people)) > len(people):
        parts.append(format_count(game_count, "game"))
    parts.append(format_count(sum(person.round_count for person in people), "round"))
    return ", ".join(parts)


def render_people(result: PeopleResult) -> Iterator[RenderableType]:
    measures = {row.measure: row for row in result.group}
    estimates = {row.measure: _format_estimate(row) for row in result.group}
    statistic = "means over the players" if len(result.people) > 1 else "shares"
    yield (
        f"{format_sample_size(result.people)}. "
        f"Skipped for a missing move: {format_count(result.skipped, 'round')}. "
        f"The figures are {statistic}, with 95% intervals."
    )
    yield from _render_conditions(result)
    yield from _render_blocks(result)
    if len(result.condition_measurements) > 1:
        yield "The tables below pool all conditions."
    yield build_table(
        "Outcomes", ("won", "lost", "drawn"), [[estimates[name] for name in RATE_MEASURES]]
    )
    yield build_table("Moves", MOVE_NAMES, [[estimates[name] for name in SHARE_MEASURES]])
    yield build_table(
        "The next move",
        ("<After", "stays", "moves up", "moves down"),
        (
            [label, *(estimates[f"{outcome}_{step}"] for step in STEPS)]
            for outcome, label in OUTCOME_LABELS.items()
        ),
    )
    yield (
        f"Win-stay is {estimates['win_stay']} and lose-shift is {estimates['lose_shift']}; "
        "random play gives 33% and 67%. Up is the move that beats one's last."
    )
    yield build_table(
        "Moves that the best rule guesses, with hindsight",
        ("<From the last", "Guessed", "In random play"),
        (
            (format_count(length, "move"), estimates[name], _format_percent(measures[name].chance))
            for length, name in zip(CONTEXT_LENGTHS, PREDICTABILITY_MEASURES, strict=True)
        ),
    )
    if result.has_response_times:
        labels = "all", *(f"after {label}" for label in OUTCOME_LABELS.values())
        yield build_table(
            "Median response time",
            ("<Rounds", "Seconds"),
            zip(labels, (estimates[name] for name in TIME_MEASURES), strict=True),
        )
    if result.patterns:
        yield build_table(
            "Patterns beyond chance", ("<Pattern", "Players"), result.patterns[:MAX_PATTERNS]
        )
    else:
        yield "Nobody has a simple pattern beyond chance."
    if len(result.people) > MAX_PLAYERS:
        yield _describe_file(result, "players.csv", "each player")
    elif len(result.people) > 1:
        rows = (
            (
                *(row["player"], row["rounds"], format_signed(row["score"], 0)),
                *(_format_percent(row[key]) for key in ("win_stay", "lose_shift", *SHARE_MEASURES)),
            )
            for row in result.players
        )
        header = "<Player", "Rounds", "Score", "Win-stay", "Lose-shift", *MOVE_NAMES
        yield build_table("Each player", header, rows)


def _render_conditions(result: PeopleResult) -> Iterator[RenderableType]:
    names = list(result.condition_measurements)
    if not names:
        return
    rows = {(row.condition, row.measure): row for row in result.conditions}
    tables = {
        "Outcomes by condition": {"win_rate": "Won", "loss_rate": "Lost"},
        "The next move by condition": {"win_stay": "Win-stay", "lose_shift": "Lose-shift"},
    }
    if result.has_response_times:
        tables["Median response time by condition"] = {"seconds": "Seconds"}
    for title, labels in tables.items():
        yield build_table(
            title,
            ("<Condition", "Players", *labels.values()),
            (
                (
                    name or NO_CONDITION_LABEL,
                    max(rows[name, measure].players for measure in labels),
                    *(_format_estimate(rows[name, measure]) for measure in labels),
                )
                for name in names[:MAX_ROWS]
            ),
        )
    if len(names) > MAX_ROWS:
        yield _describe_file(result, "conditions.csv", f"all {len(names):,} conditions")


def _render_blocks(result: PeopleResult) -> Iterator[RenderableType]:
    """Render the learning curve; with several conditions, only the two ends of each."""
    curves = group_learning_curves(result)
    if not curves:
        return
    is_complete = len(curves) == 1 and all(len(curve) <= MAX_ROWS for curve in curves.values())
    rows = [
        row
        for curve in [*curves.values()][:MAX_ROWS]
        for row in (curve if is_complete else dict.fromkeys([curve[0], curve[-1]]))
    ]
    first_column = 0 if result.conditions else 1  # omit the condition column
    yield build_table(
        "Win rate by block" if is_complete else "Win rate in the first and last block",
        ("<Condition", "Rounds", "Players", "Won")[first_column:],
        (
            (
                row.condition or NO_CONDITION_LABEL,
                f"{row.first_round} to {row.last_round}",
                row.players,
                _format_estimate(row),
            )[first_column:]
            for row in rows
        ),
    )
    if not is_complete:
        yield _describe_file(result, "blocks.csv", "each block")


def group_learning_curves(result: PeopleResult) -> dict[str, list[BlockMeasure]]:
    """Return the win rate in each block, by condition."""
    curves: dict[str, list[BlockMeasure]] = {}
    for row in result.blocks:
        if row.measure == "win_rate":
            curves.setdefault(row.condition, []).append(row)
    return curves


def _describe_file(result: PeopleResult, name: str, content: str) -> str:
    return f"{name} has {content}" + ("." if result.folder else "; --out writes it.")


def _format_percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def _format_estimate(row: GroupMeasure | ConditionMeasure | BlockMeasure) -> str:
    if row.mean is None:
        return "not seen"
    is_time = row.measure in TIME_MEASURES
    mean = f"{row.mean:.2f}" if is_time else f"{row.mean:.1%}"
    if row.mean_low is None or row.mean_high is None:
        return mean
    if is_time:
        return f"{mean} ({row.mean_low:.2f} to {row.mean_high:.2f})"
    return f"{mean} ({100 * row.mean_low:.1f} to {100 * row.mean_high:.1f})"
