"""`play --web`: one game in the browser, on loopback."""

import logging
import secrets
import threading
import webbrowser

from starlette.applications import Starlette

from rpsarena.analysis.patterns import find_patterns
from rpsarena.core import limits
from rpsarena.human.live_match import LiveMatch
from rpsarena.study.config import StudyConfig, read_default_text, substitute_placeholders
from rpsarena.study.participant import Stage
from rpsarena.study.protocol import (
    Action,
    ActionRejectedError,
    View,
    describe_game,
    describe_result,
)
from rpsarena.study.server import create_listener, get_url, serve_app
from rpsarena.study.web import create_routes

log = logging.getLogger(__name__)


def play_in_browser(match: LiveMatch) -> None:
    """Return once the game is over. Its link has a random id, so nobody else can play it."""
    participant = secrets.token_urlsafe(12)

    async def handle_action(action: Action) -> View:
        if not secrets.compare_digest(action.participant.encode(), participant.encode()):
            raise ActionRejectedError("unknown_id", 403)
        if action.move and action.number == len(match.history) + 1 and not match.is_over:
            match.answer(action.move, action.seconds)
        last_round = match.history[-1] if match.history else None
        view = describe_game(last_round, match.rounds, match.payment) | {"stage": Stage.GAME}
        if match.is_over:
            app.state.server.should_exit = True
            session = match.build_game_session()
            view |= describe_result(session.outcome_counts, session.points)
            patterns = [
                pattern.describe("the player") for pattern in find_patterns([session.moves])
            ]
            view |= {"stage": Stage.FINISHED, "patterns": patterns}
        return view

    text = substitute_placeholders(
        read_default_text(), StudyConfig(conditions={"play": match.bot.name})
    )
    app = Starlette(
        routes=create_routes(text, "participant", handle_action),
        max_body_size=limits.MAX_REQUEST_BYTES,
    )
    with create_listener("127.0.0.1", 0) as listener:
        url = f"{get_url(listener)}?participant={participant}"
        log.info("Play at %s", url)
        # A text browser would block until it is closed.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        serve_app(app, listener)
