"""The instructions and comprehension questions that precede a study's game."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console

from rpsarena.core.game import MOVE_NAMES
from rpsarena.human.comprehension import (
    EXAMPLES,
    format_answer_columns,
    get_example_points,
    is_correct_answer,
)
from rpsarena.human.defaults import CLOCK_SECONDS, WARNING_SECONDS
from rpsarena.human.game_session import SHOW_UP_FEE, PaymentScheme

INSTRUCTIONS = f"""\
You will play {{rounds}} rounds of Rock-Paper-Scissors against a computer program,
which chooses each of its moves before you choose yours.

Rock beats scissors, scissors beats paper, and paper beats rock.
A win earns {{win:g}} points, a draw 1 and a loss 0.
Each point pays {{rate:.4g}}, and you get {SHOW_UP_FEE} for taking part.

Press R, P or S within {CLOCK_SECONDS} seconds. The clock turns yellow after {WARNING_SECONDS}.
You may stop at any time with Q and then Y.

First, four questions.
"""
CLEAR_SCROLLBACK = "\x1b[3J"


def run_briefing(console: Console, rounds: int, payment: PaymentScheme) -> dict[str, str]:
    """Print the instructions, and repeat each question until it is answered correctly.

    Return all attempts by their column in the game's file. Raise EOFError at EOF or on Q.
    """
    rate = payment.payout_per_point
    console.print(INSTRUCTIONS.format(rounds=rounds, win=payment.win_points, rate=rate))
    questions_and_hints = [
        (
            f"You play {MOVE_NAMES[mine]} against {MOVE_NAMES[theirs]}. What does it pay?",
            f"That round earns {get_example_points(index, payment):g} points, "
            f"and each pays {rate:.4g}.",
        )
        for index, (mine, theirs) in enumerate(EXAMPLES)
    ]
    questions_and_hints.append(
        (
            "Do you know that your opponent is a computer program? (yes/no)",
            "It is one, in every round.",
        )
    )
    attempts = []
    for index, (question, hint) in enumerate(questions_and_hints):
        answers = [_ask_question(console, question)]
        while not is_correct_answer(index, answers[-1], payment):
            console.print(f"{hint} Try again.")
            answers.append(_ask_question(console, question))
        attempts.append(answers)
    return format_answer_columns(attempts)


def _ask_question(console: Console, question: str) -> str:
    console.print(question, end=" ")
    if not (answer := sys.stdin.readline()) or answer.strip().lower() in ("q", "quit"):
        raise EOFError
    return answer


@contextmanager
def hide_bot_name(console: Console) -> Iterator[None]:
    """Suppress INFO logs in the block, then clear the command line: both name the bot."""
    log = logging.getLogger("rpsarena")
    level = log.level
    log.setLevel(logging.WARNING)
    try:
        yield
    finally:
        log.setLevel(level)
    if console.is_terminal:
        console.clear()
        console.file.write(CLEAR_SCROLLBACK)
