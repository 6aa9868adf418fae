"""The ASGI application of a study."""

import asyncio
import logging
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Unpack

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool

from rpsarena.config.options import BotAndSeedOptions, Options, StudyOptions
from rpsarena.config.validation import parse_options
from rpsarena.core import limits
from rpsarena.core.errors import InputError
from rpsarena.core.files import PathLike
from rpsarena.core.paths import expand_home
from rpsarena.engine.preflight import log_unenforced_restrictions
from rpsarena.human.game_file import GameFile, create_game_path
from rpsarena.human.live_match import LiveMatch
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.resolver import BotResolver
from rpsarena.study.config import StudyFiles, read_study
from rpsarena.study.experiment import Experiment
from rpsarena.study.monitor import create_monitor_routes
from rpsarena.study.protocol import Action, ActionRejectedError, View
from rpsarena.study.web import create_routes
from rpsarena.system.worker import reserve_open_files

log = logging.getLogger(__name__)

IDLE_CHECK_SECONDS = 60


def create_study_app(
    config: PathLike, out: PathLike | None = None, **options: Unpack[BotAndSeedOptions]
) -> Starlette:
    """Return the application, which must be served by one process. `out` is the study's directory.

    The monitor's link needs `app.state.monitor_token`.
    """
    settings = parse_options(StudyOptions, {**options, "out": out})
    if not settings.out:
        raise InputError("a study needs --out, the directory for its games.")
    files = read_study(expand_home(config))
    experiment = Experiment(files, _load_bots(files, settings), settings.out, settings)
    reserve_open_files(limits.MAX_PARTICIPANTS)

    async def handle_action(action: Action) -> View:
        participant = experiment.find_participant(action)
        if not participant.admit_request():
            raise ActionRejectedError("reconnecting", 429)
        return await run_in_threadpool(experiment.apply_action, participant, action)

    async def close_idle_matches() -> None:
        while True:
            await asyncio.sleep(IDLE_CHECK_SECONDS)
            await run_in_threadpool(experiment.close_idle_matches)

    @asynccontextmanager
    async def run_study(app: Starlette) -> AsyncIterator[None]:
        task = asyncio.create_task(close_idle_matches())
        yield
        task.cancel()
        experiment.close()

    token = experiment.store.get_monitor_token()
    routes = create_routes(files.text, files.config.participant_parameter, handle_action)
    app = Starlette(
        routes=[*routes, *create_monitor_routes(experiment, token)],
        lifespan=run_study,
        max_body_size=limits.MAX_REQUEST_BYTES,
    )
    app.state.study = experiment
    app.state.monitor_token = token
    return app


def _load_bots(files: StudyFiles, options: Options) -> dict[str, Entrant]:
    """Play each bot's first move, so that compilation and load errors occur at startup."""
    resolver = BotResolver(options)
    config = files.config
    bots = {}
    for name, bot in config.conditions.items():
        location = files.location.get_child("conditions", name)
        entrants = resolver.resolve_bots([bot], location)
        if len(entrants) != 1:
            raise location.create_error(f"expected one bot, got {len(entrants)}.")
        with location.prefix_errors(), tempfile.TemporaryDirectory() as directory:
            file = GameFile(create_game_path(Path(directory)))
            LiveMatch(entrants[0], file, config.rounds, 0, config.payment_scheme).close()
        bots[name] = entrants[0]
    log_unenforced_restrictions(list(bots.values()))
    if not config.consent:
        log.info("%s has no `consent`, so the study does not ask for it.", files.location.path)
    return bots
