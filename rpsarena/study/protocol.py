"""The page's requests, and the views that answer them. No view names a bot, seed or condition."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from rpsarena.core import limits
from rpsarena.core.game import MOVE_NAMES, OUTCOME_NAMES
from rpsarena.human.game_session import PaymentScheme, Round

type View = dict[str, Any]
ShortText = Annotated[str, Field(max_length=limits.MAX_NAME_LENGTH)]


class Action(BaseModel):
    """`number` is of the round or question that the page showed, so a repeat has no effect."""

    model_config = ConfigDict(allow_inf_nan=False)

    participant: ShortText
    action: Literal["state", "consent", "start", "answer", "move", "withdraw"]
    number: int = 0
    answer: ShortText = ""
    move: Literal["R", "P", "S"] | None = None
    seconds: float = Field(0, ge=0, le=10**7)  # the response time, as the browser measured it
    link_parameters: dict[ShortText, ShortText] = Field(default_factory=dict, max_length=10)


class ActionRejectedError(Exception):
    def __init__(self, text_key: str, status: int) -> None:
        self.text_key = text_key
        self.status = status


def describe_game(last_round: Round | None, rounds: int, payment: PaymentScheme) -> View:
    view: View = {"number": 1, "count": rounds, "last": None}
    if last_round:
        view["number"] = last_round.number + 1
        view["last"] = {
            "move": MOVE_NAMES[last_round.move],
            "bot_move": MOVE_NAMES[last_round.bot_move],
            "outcome": OUTCOME_NAMES[last_round.outcome],
            "round_points": payment.get_points(last_round.outcome),
            "points": round(last_round.points, 6),
        }
    return view


def describe_result(outcome_counts: list[int], points: float) -> View:
    draws, wins, losses = outcome_counts
    return {"wins": wins, "draws": draws, "losses": losses, "points": round(points, 6)}
