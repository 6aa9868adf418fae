"""The researcher's page: progress by condition, test games, and deleting a participant's data."""

import secrets
from collections import Counter
from urllib.parse import parse_qsl, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from rpsarena.human.study_directory import hash_participant
from rpsarena.study.experiment import Experiment
from rpsarena.study.participant import Stage
from rpsarena.study.protocol import Action
from rpsarena.study.web import HEADERS, render_page


def create_monitor_routes(experiment: Experiment, token: str) -> list[Route]:
    config = experiment.config

    async def handle_request(request: Request) -> Response:
        if not secrets.compare_digest(
            request.query_params.get("token", "").encode(), token.encode()
        ):
            return PlainTextResponse("Use the monitor's link that `rpsarena study` printed.", 403)
        form = dict(parse_qsl((await request.body()).decode(errors="replace")))
        if (condition := form.get("test", "")) in config.conditions:
            name = await run_in_threadpool(experiment.create_test_participant, condition)
            return RedirectResponse(
                f"./?{urlencode({config.participant_parameter: name})}", 303, HEADERS
            )
        message = ""
        if name := form.get("delete", "").strip():
            message = f"No participant has the id {name}."
            if participant := experiment.participants.get(hash_participant(name)):
                action = Action(participant="", action="withdraw")
                await run_in_threadpool(experiment.apply_action, participant, action)
                message = f"The data of {name} has been deleted."
        return await run_in_threadpool(_render_monitor, experiment, message)

    return [Route("/monitor", handle_request, methods=["GET", "POST"])]


def _render_monitor(experiment: Experiment, message: str) -> Response:
    rows = [
        (participant, experiment.get_stage(participant))
        for participant in list(experiment.participants.values())
    ]
    counts = Counter((row.record.condition, stage) for row, stage in rows if not row.record.is_test)
    return render_page(
        "monitor.html",
        config=experiment.config,
        message=message,
        counts=counts,
        preparing_count=sum(
            counts["", stage] for stage in (Stage.CONSENT, Stage.INSTRUCTIONS, Stage.QUESTION)
        ),
        rows=sorted(
            ((row, stage) for row, stage in rows if stage != Stage.WITHDRAWN),
            key=lambda item: item[0].record.participant,
        ),
    )
