import logging
import sys
import time
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from rpsarena.cli import EXIT_FORFEITED, EXIT_INTERRUPTED
from rpsarena.cli.flags import JsonFlag, PlotFlag, add_option_flags
from rpsarena.cli.output import print_result
from rpsarena.config.options import PlayOptions
from rpsarena.core.errors import InputError
from rpsarena.human.defaults import DEFAULT_OPPONENT, WIN_POINTS

if TYPE_CHECKING:
    from rich.console import Console

    from rpsarena.api.play import LiveGame

log = logging.getLogger(__name__)

CONFIRMATION_PROMPT = "Stop playing? Press Y to stop, or R, P or S to play on."

WebFlag = Annotated[bool, Option("--web", help="Play in the browser.")]
PlayerFlag = Annotated[str | None, Option(metavar="NAME", help="Your name in the saved game.")]
WinPointsFlag = Annotated[
    float, Option("--win-points", "-a", metavar="POINTS", help="Points for a win; a draw earns 1.")
]
StudyFlag = Annotated[bool, Option("--study", help="Add instructions, questions and the payout.")]
ConditionFlag = Annotated[
    str | None, Option(metavar="NAME", help="Saved with a study's game.  [default: the bot's name]")
]
OrderFlag = Annotated[
    int | None,
    Option(min=1, max=20, metavar="N", help="The Markov order of the transition table shown."),
]


@add_option_flags(PlayOptions, rounds="300", seed="random", out="results/games")
def run_play_command(
    options: dict[str, Any],
    bot: Annotated[str, Argument(metavar="BOT", help="Your opponent.")] = DEFAULT_OPPONENT,
    player: PlayerFlag = None,
    win_points: WinPointsFlag = WIN_POINTS,
    web: WebFlag = False,
    study: StudyFlag = False,
    condition: ConditionFlag = None,
    order: OrderFlag = None,
    plot: PlotFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Play against a bot, one key or word per move, and see your patterns.

    \b
      rpsarena play
      rpsarena play --web
      rpsarena play multi10 --study --player p07 --out study
      echo RRPS | rpsarena play iocaine
    """
    from rpsarena import LiveGame
    from rpsarena.cli.briefing import hide_bot_name, run_briefing
    from rpsarena.reporting.terminal.console import create_console
    from rpsarena.reporting.terminal.game_session import (
        build_session_json,
        format_receipt,
        render_session,
    )

    console = create_console(stderr=as_json)
    exit_status = 0
    if condition and not study:
        raise InputError("--condition requires --study.")
    if study and web:
        raise InputError("--study is for a terminal. For a browser, run `rpsarena study`.")
    if study and not player and sys.stdin.isatty():
        raise InputError("--study requires --player, so that a participant gets one game.")
    condition = (condition or "") if study else None
    with hide_bot_name(console) if study else nullcontext():
        game = LiveGame(
            bot, player=player, win_points=win_points, condition=condition, plot=plot, **options
        )
    opponent = "The program" if study else game.bot.name
    with game:
        if game.is_over:
            log.warning(
                "%s has played before. That game's payout follows, and is not due again.", player
            )
        elif game.history:
            log.warning(
                "%s has played before, and resumes at round %d.", player, len(game.history) + 1
            )
        if not study:
            log.info("You play %s. Each round is saved as you go.", opponent)
        try:
            with suppress(EOFError):
                if study and not game.history:
                    game.extra_columns |= run_briefing(console, game.rounds, game.payment)
                if web:
                    from rpsarena.study.single_game import play_in_browser

                    play_in_browser(game)
                elif not game.is_over and sys.stdin.isatty():
                    _play_from_keyboard(game, console, study)
                elif not game.is_over:
                    _play_from_pipe(game, console)
        except KeyboardInterrupt:
            exit_status = EXIT_INTERRUPTED
        session = game.build_game_session()
    console.print()
    extra_json = {"seed": game.seed, "file": str(game.path), "fault": game.fault}
    view = [format_receipt(session)] if study else render_session(session, order)
    print_result(as_json, lambda: build_session_json(session) | extra_json, view)
    if game.history:
        if not study:
            log.info("Seed: %d", game.seed)
        log.info("The game is in %s", game.path)
    if game.fault:
        cause = "play it without --study to see why." if study else game.fault
        log.error("%s forfeited in round %d: %s", opponent, len(game.history) + 1, cause)
    raise Exit(EXIT_FORFEITED if game.fault else exit_status)


def _play_from_keyboard(game: LiveGame, console: Console, is_study: bool) -> None:
    from rich.live import Live

    from rpsarena.human.keyboard import CONFIRM, QUIT, read_keyboard_moves
    from rpsarena.reporting.terminal.game_session import format_prompt, format_round
    from rpsarena.system.terminal import capture_keys

    with capture_keys(), Live(console=console, auto_refresh=False, transient=True) as live:
        prompt_time = time.monotonic()
        is_confirming = False
        for press in read_keyboard_moves(is_study):
            if press is None:
                prompt = format_prompt(
                    len(game.history) + 1, game.rounds, time.monotonic() - prompt_time
                )
                live.update(CONFIRMATION_PROMPT if is_confirming else prompt, refresh=True)
            elif press.key == (CONFIRM if is_confirming else QUIT):
                if is_confirming or not is_study:
                    return
                is_confirming = True
            elif press.key not in (QUIT, CONFIRM):
                is_confirming = False
                result = game.answer(press.key, max(0, press.time - prompt_time))
                console.print(format_round(result, game.lead))
                if game.is_over:
                    return
                prompt_time = time.monotonic()


def _play_from_pipe(game: LiveGame, console: Console) -> None:
    from rpsarena.human.keyboard import read_piped_moves
    from rpsarena.reporting.terminal.game_session import format_round

    for move in read_piped_moves():
        console.print(format_round(game.answer(move), game.lead))
        if game.is_over:
            return
