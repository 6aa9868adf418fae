"""A live game between a person and a bot, played one round at a time."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self, Unpack

import numpy as np

from rpsarena.api.paths import validate_image_path
from rpsarena.config.options import PlayOptions
from rpsarena.config.validation import parse_options
from rpsarena.core.errors import InputError
from rpsarena.core.files import PathLike
from rpsarena.core.game import get_payoff
from rpsarena.core.rng import draw_seed
from rpsarena.engine.preflight import log_unenforced_restrictions
from rpsarena.engine.workers import LocalWorkerPool
from rpsarena.human.defaults import DEFAULT_OPPONENT, DEFAULT_ROUNDS, WIN_POINTS
from rpsarena.human.figure_data import compute_figure_data
from rpsarena.human.game_file import GameFile, create_game_path
from rpsarena.human.game_session import PaymentScheme
from rpsarena.human.live_match import LiveMatch
from rpsarena.human.recorded.games import Person
from rpsarena.human.replay import Trajectory
from rpsarena.human.study_directory import (
    find_study_game,
    has_session_record,
    list_stored_conditions,
    lock_participant,
    read_study_games,
    validate_condition_name,
)
from rpsarena.loading.resolver import BotLike, BotResolver
from rpsarena.storage.csv_files import escape_formula
from rpsarena.storage.read_errors import translate_read_errors
from rpsarena.storage.run_directory import RESULTS_DIRECTORY

GAMES_DIRECTORY = RESULTS_DIRECTORY / "games"


class LiveGame(LiveMatch):
    """A game against `bot`, to be used as a context manager. `plot` is drawn on exit.

    The bot commits to each move before the person does, and each round is saved before it is shown.
    A `condition` makes the game part of a study. A `player` then gets one game in the directory:
    if they have one, it resumes at its next round.
    """

    def __init__(
        self,
        bot: BotLike = DEFAULT_OPPONENT,
        *,
        player: str | None = None,
        win_points: float = WIN_POINTS,
        condition: str | None = None,
        plot: PathLike | None = None,
        **options: Unpack[PlayOptions],
    ) -> None:
        settings = parse_options(PlayOptions, options, rounds=DEFAULT_ROUNDS)
        if not 0 <= win_points <= 1000:
            raise InputError(f"win_points: expected a number from 0 to 1,000, got {win_points}.")
        directory = settings.out or GAMES_DIRECTORY
        self._plot_path = validate_image_path(plot, directory)
        entrant = BotResolver(settings).resolve_bot(bot)
        log_unenforced_restrictions([entrant])
        player = (player or "").strip()
        seed = draw_seed() if settings.seed is None else settings.seed
        condition = "" if condition is None else condition or entrant.name
        with ExitStack() as resources:
            path = None
            if condition:
                if player:
                    resources.enter_context(lock_participant(player, directory))
                path = _find_resumable_game(player, condition, directory)
            file = GameFile(path or create_game_path(directory))
            payment = PaymentScheme(win_points)
            if file.stored_rows:
                seed = _read_stored_seed(file, entrant.name, condition)
                _validate_stored_rules(file, settings.rounds, payment)
            super().__init__(entrant, file, settings.rounds, seed, payment, player, condition)
            self._resources.push(resources.pop_all())
        for row in file.stored_rows[:1]:
            self.extra_columns = {
                key: row[key].removeprefix("'") for key in row if key.startswith("answer_")
            }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()
        if self._plot_path and self.history:
            self._write_plot(self._plot_path)

    def _write_plot(self, path: Path) -> None:
        from rpsarena.reporting.plots.multi_ai import plot_multi_ai_figures

        game = self.build_game_session()
        person = Person(self._player or "you", [game.moves.astype(np.uint8)], 0)
        offset_payoffs = [1 + get_payoff(record.bot_move, record.move) for record in self.history]
        series = Trajectory(
            np.array(offset_payoffs, np.uint8), np.array(game.leading_orders, np.uint8)
        )
        with closing(LocalWorkerPool(1)) as pool:
            data = compute_figure_data(
                pool, self.bot, [person], [series.score], self.seed, lambda _: series
            )
        plot_multi_ai_figures(data, path)


def _find_resumable_game(player: str, condition: str, directory: Path) -> Path | None:
    """Return the file of the game of `player`, or None if they may start one under `condition`."""
    if player and has_session_record(player, directory):
        raise InputError(
            f"{directory}: {player} has already joined this study in a browser. Use the study's "
            "link, or another --player."
        )
    games = read_study_games(directory)
    path = find_study_game(player, games) if player else None
    if not path:
        validate_condition_name(condition, list_stored_conditions(directory, games))
    return path


def _read_stored_seed(file: GameFile, bot_name: str, condition: str) -> int:
    row = file.stored_rows[0]
    stored_settings = row.get("bot"), row["condition"]
    if stored_settings != (escape_formula(bot_name), escape_formula(condition)):
        raise InputError(
            f"{file.path}: {row['player']} already has a game, under another bot or condition. "
            "Use another --player or --out."
        )
    with translate_read_errors(file.path):
        return int(row["seed"])


def _validate_stored_rules(file: GameFile, rounds: int, payment: PaymentScheme) -> None:
    """Other `rounds` would reopen a finished game, and another `payment` would alter its payout."""
    row = file.stored_rows[-1]
    prefix = f"{file.path}: {row['player']} already has a game"
    if (stored_rounds := row.get("game_length", str(rounds))) != str(rounds):
        raise InputError(f"{prefix} of {stored_rounds} rounds. Use --rounds {stored_rounds}.")
    points = 0.0
    for record in file.parse_rounds():
        points += payment.get_points(record.outcome)
    payout = f"{payment.compute_payout(points):.2f}"
    if row["points"] != f"{points:.10g}" or row.get("payout", payout) != payout:
        raise InputError(f"{prefix} with another payment. Use the --win-points of that game.")
