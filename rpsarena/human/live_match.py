"""A match between a bot and a person, played one round at a time. Every interface uses it."""

import time
from contextlib import ExitStack, closing
from pathlib import Path

from rpsarena.core.errors import InputError
from rpsarena.core.files import create_directory
from rpsarena.core.game import MOVE_LETTERS, get_outcome, get_payoff
from rpsarena.core.rng import derive_match_seed
from rpsarena.engine.match_runner import MatchRunner
from rpsarena.engine.session import MatchSession, MatchSetup, SessionStatus
from rpsarena.human.game_file import GameFile
from rpsarena.human.game_session import GameSession, PaymentScheme, Round
from rpsarena.human.replay import get_leading_orders
from rpsarena.loading.entrant import Entrant


class LiveMatch:
    """The match resumes after the rounds stored in `file`.

    The bot commits to each move before the person does, and each round is saved before it is shown.
    With a `condition`, each round is also saved with its name and the running payout.
    """

    def __init__(
        self,
        bot: Entrant,
        file: GameFile,
        rounds: int,
        seed: int,
        payment: PaymentScheme,
        player: str = "",
        condition: str = "",
    ) -> None:
        self.bot = bot
        self.rounds = rounds
        self.seed = seed
        self.payment = payment
        self.history: list[Round] = []
        self.extra_columns: dict[str, object] = {}  # for each round's row; set before the first
        self.fault = ""
        self._file = file
        self._player = player
        self._condition = condition
        create_directory(file.path.parent)
        with ExitStack() as resources:
            runner = resources.enter_context(closing(MatchRunner(rounds, slot_count=1)))
            self._bot_player = runner.get_player(bot, 0)
            self._human_player = runner.create_external_player(side=1)
            seeds = derive_match_seed(seed, bot.name, ""), 0
            setup = MatchSetup([self._bot_player, self._human_player], seeds)
            self._session = MatchSession(runner, [setup])
            resources.callback(self._session.finish)
            self._commit_bot_move()
            for record in file.parse_rounds()[:rounds]:
                # A bot that is not repeatable must still see the rounds as they were shown.
                self._session.moves[0, 0, len(self.history)] = record.bot_move
                self._record_round(record)
            if self.fault and not self.history:
                raise InputError(f"{bot.spec.source}: cannot play: {self.fault}")
            self._resources = resources.pop_all()

    def close(self) -> None:
        self._resources.close()

    @property
    def path(self) -> Path:
        return self._file.path

    @property
    def is_over(self) -> bool:
        return len(self.history) == self.rounds or bool(self.fault)

    @property
    def lead(self) -> int:
        """The person's wins minus losses."""
        return sum(get_payoff(record.move, record.bot_move) for record in self.history)

    def _commit_bot_move(self) -> None:
        """Advance the session until the bot has moved and the person's move is pending."""
        if not self.fault and self._session.advance(self.rounds) == SessionStatus.FAULT:
            self.fault = self._session.finish()[0].cause
        self._commit_time = time.monotonic()

    def _record_round(self, record: Round) -> None:
        self._human_player.moves[0, len(self.history)] = record.move
        self.history.append(record)
        self._commit_bot_move()

    def answer(self, move: str, seconds: float | None = None) -> Round:
        """Play "R", "P" or "S". `seconds` defaults to the time since the bot committed its move."""
        if self.is_over:
            raise InputError("the game is over.")
        if move not in tuple(MOVE_LETTERS):
            raise InputError(f"unknown move {move!r}. Expected 'R', 'P' or 'S'.")
        human_move = MOVE_LETTERS.index(move)
        bot_move = int(self._session.moves[0, 0, len(self.history)])
        outcome = get_outcome(human_move, bot_move)
        points = self.payment.get_points(outcome) + (self.history[-1].points if self.history else 0)
        record = Round(
            number=len(self.history) + 1,
            move=human_move,
            bot_move=bot_move,
            outcome=outcome,
            points=points,
            seconds=time.monotonic() - self._commit_time if seconds is None else seconds,
        )
        columns: dict[str, object] = {
            "bot": self.bot.name,
            "seed": self.seed,
            "game": self.path.stem,
        }
        if self._condition:
            payout = f"{self.payment.compute_payout(points):.2f}"
            columns |= {"condition": self._condition, "game_length": self.rounds}
            columns |= {**self.extra_columns, "payout": payout}
        self._file.append_round(self._player, record, columns | self.extra_columns)
        self._record_round(record)
        return record

    def build_game_session(self) -> GameSession:
        """Return the rounds played so far and, for a Multi-AI, its leading order in each."""
        orders = get_leading_orders(self._bot_player, len(self.history)).tolist()
        return GameSession(self.bot.name, self.history, self.payment, orders)
