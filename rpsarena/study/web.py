"""The page and its one endpoint, which `study` and `play --web` share."""

import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from rpsarena.core.errors import InputError
from rpsarena.human.defaults import CLOCK_SECONDS, WARNING_SECONDS
from rpsarena.study.protocol import Action, ActionRejectedError, View

log = logging.getLogger(__name__)

DIRECTORY = Path(__file__).parent
TEMPLATES = Environment(
    loader=FileSystemLoader(DIRECTORY / "templates"), autoescape=True, undefined=StrictUndefined
)
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'",
    "Referrer-Policy": "no-referrer",  # a link contains an id or the monitor's token
    "Cache-Control": "no-store",
}


def render_page(template_name: str, **values: Any) -> HTMLResponse:
    return HTMLResponse(TEMPLATES.get_template(template_name).render(values), headers=HEADERS)


def create_routes(
    text: dict[str, str],
    participant_parameter: str,
    handle_action: Callable[[Action], Awaitable[View]],
) -> list[BaseRoute]:
    settings = {
        "text": text,
        "participantParameter": participant_parameter,
        "clockSeconds": CLOCK_SECONDS,
        "warningSeconds": WARNING_SECONDS,
    }
    page = render_page("participant.html", text=text, settings=settings).body

    async def get_page(request: Request) -> Response:
        return HTMLResponse(page, headers=HEADERS)

    async def post_action(request: Request) -> Response:
        # This prevents CSRF: a cross-origin request of this type needs a CORS preflight.
        if not request.headers.get("content-type", "").startswith("application/json"):
            return JSONResponse({"error": "server_error"}, 415)
        try:
            return JSONResponse(
                await handle_action(Action.model_validate_json(await request.body()))
            )
        except ValidationError, ClientDisconnect:
            return JSONResponse({"error": "server_error"}, 400)
        except ActionRejectedError as error:
            return JSONResponse({"error": error.text_key}, error.status)
        except (InputError, OSError) as error:
            log.error("Error: %s", error)  # it may name the bot
            return JSONResponse({"error": "server_error"}, 500)

    return [
        Route("/", get_page),
        Route("/action", post_action, methods=["POST"]),
        Mount("/static", StaticFiles(directory=DIRECTORY / "static")),
    ]
