"""The Multi-AI paper's four questions: what three rounds pay, and who the opponent is."""

from contextlib import suppress

from rpsarena.core.errors import escape_unprintable
from rpsarena.core.game import ROCK, SCISSORS, get_outcome
from rpsarena.human.game_session import PaymentScheme

EXAMPLES = ((ROCK, SCISSORS), (ROCK, ROCK), (SCISSORS, ROCK))  # the person's move, then the bot's
QUESTION_COUNT = len(EXAMPLES) + 1
MAX_ANSWER_LENGTH = 100
MAX_ROUNDING_ERROR = 0.0051


def get_example_points(question_index: int, payment: PaymentScheme) -> float:
    return payment.get_points(get_outcome(*EXAMPLES[question_index]))


def is_correct_answer(question_index: int, answer: str, payment: PaymentScheme) -> bool:
    if question_index == len(EXAMPLES):
        return answer.strip().lower() in ("y", "yes")
    rate = payment.payout_per_point
    expected = get_example_points(question_index, payment) * rate
    with suppress(ValueError):
        return abs(float(answer.replace(",", ".")) - expected) <= min(MAX_ROUNDING_ERROR, rate / 3)
    return False


def format_answer_columns(attempts: list[list[str]]) -> dict[str, str]:
    """`attempts` has every answer that was given, by question."""
    return {
        f"answer_{number}": " / ".join(
            escape_unprintable(text.strip()[:MAX_ANSWER_LENGTH]) for text in answers
        )
        for number, answers in enumerate(attempts, 1)
    }
