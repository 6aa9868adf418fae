"""Terminal output of `play`: the prompt, each round's result, and the player's patterns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from rich.console import RenderableType
from rich.text import Text

from rpsarena.analysis.patterns import build_move_model, build_outcome_model, count_transitions
from rpsarena.core.game import DRAW, LOSS, MOVE_NAMES, OUTCOME_NAMES, WIN
from rpsarena.human.defaults import CLOCK_SECONDS, WARNING_SECONDS
from rpsarena.human.game_session import GameSession, Round
from rpsarena.reporting.terminal.console import build_table
from rpsarena.reporting.text import format_count

TIMELINE_WIDTH = 60
MAX_TRANSITION_ROWS = 12
OUTCOME_STYLES = {DRAW: "", WIN: "green", LOSS: "red"}


def format_prompt(round_number: int, round_count: int, elapsed_seconds: float) -> Text:
    if elapsed_seconds < CLOCK_SECONDS:
        color = "green" if elapsed_seconds < WARNING_SECONDS else "yellow"
        clock = (f" {CLOCK_SECONDS - int(elapsed_seconds):2} s ", f"bold black on {color}")
    else:
        clock = (" Choose now ", "bold black on red")
    keys = "  [R]ock  [P]aper  [S]cissors  [Q]uit"
    return Text.assemble(f"Round {round_number} of {round_count}  ", clock, keys)


def format_round(result: Round, lead: int) -> Text:
    move, bot_move = MOVE_NAMES[result.move], MOVE_NAMES[result.bot_move]
    return Text.assemble(
        f"{result.number:>4}  you {move:<9} bot {bot_move:<9}",
        (f" {OUTCOME_NAMES[result.outcome]:<5}", OUTCOME_STYLES[result.outcome]),
        f" points {result.points:<5g} lead {lead:+}",
    )


def build_session_json(session: GameSession) -> dict[str, Any]:
    draws, wins, losses = session.outcome_counts
    counts = {"rounds": len(session.rounds), "wins": wins, "draws": draws, "losses": losses}
    earnings = {"points": session.points, "payout": session.payment.compute_payout(session.points)}
    return {"bot": session.bot, **counts, **earnings, "leading_orders": session.leading_orders}


def _format_result(session: GameSession, opponent: str) -> str:
    draws, wins, losses = session.outcome_counts
    return (
        f"In {format_count(len(session.rounds), 'round')} against {opponent} you won {wins}, drew "
        f"{draws} and lost {losses}. Points: {session.points:g}."
    )


def format_receipt(session: GameSession) -> str:
    """Return the result and the payout for a study's participant, without the bot's name."""
    payout = session.payment.compute_payout(session.points)
    return f"{_format_result(session, 'the program')}\nPayout: {payout:.2f}."


def render_session(session: GameSession, order: int | None) -> Iterator[RenderableType]:
    """Yield the summary. The transition table's `order` defaults to `session.dominant_order`."""
    moves, bot_moves = session.moves
    yield _format_result(session, session.bot)
    if len(moves) < 2:
        return
    rows = [("all rounds", *_format_shares(build_move_model(moves).counts[0]))]
    yield build_table("Your moves", ("<", *MOVE_NAMES, "times"), rows)
    responses = build_outcome_model(moves, bot_moves)
    rows = [
        (responses.situations[outcome], *_format_shares(responses.counts[outcome]))
        for outcome in (WIN, DRAW, LOSS)
    ]
    yield build_table("What you did next", ("<", "stayed", "moved up", "moved down", "times"), rows)
    yield "Up is the move that beats your last one. Random play gives 33% everywhere."
    if len(set(session.leading_orders)) > 1:
        yield _format_timeline(session.leading_orders)
    if (order := order or session.dominant_order) and len(moves) > order:
        contexts = islice(count_transitions(moves, order).items(), MAX_TRANSITION_ROWS)
        rows = [(context, *_format_shares(counts)) for context, counts in contexts]
        title = f"Order {order}: what followed your commonest runs"
        yield build_table(title, ("<Run", *MOVE_NAMES, "times"), rows)


def _format_shares(counts: Sequence[int]) -> list[str]:
    total = sum(counts)
    return [*(f"{count / total:.0%}" if total else "" for count in counts), str(total)]


def _format_timeline(leading_orders: list[int]) -> str:
    bins = np.array_split(leading_orders, min(TIMELINE_WIDTH, len(leading_orders)))
    modes = [np.bincount(orders).argmax() for orders in bins]
    lines = [
        f"order {order:>2} {''.join('█' if mode == order else '·' for mode in modes)} "
        f"{round_count / len(leading_orders):4.0%}"
        for order, round_count in sorted(Counter(leading_orders).items())
    ]
    return "\n".join([f"Which order led, from round 1 to {len(leading_orders)}:", *lines])
