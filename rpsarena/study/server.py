"""Serves an application with uvicorn."""

import os
import socket

import uvicorn
from starlette.applications import Starlette

from rpsarena.core.errors import InputError

KEEP_ALIVE_SECONDS = 75  # longer than a participant takes for a move
SHUTDOWN_TIMEOUT_SECONDS = 5


def create_listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown address"
        raise InputError(
            f"cannot listen on {host}, port {port}: {cause}. Use --host or --port."
        ) from None
    # Its connections inherit this. Otherwise a response's body would wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def get_url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def serve_app(app: Starlette, listener: socket.socket) -> None:
    """Return after Ctrl-C, or once the application sets `app.state.server.should_exit`."""
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,  # links contain ids and the monitor's token
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_SECONDS,
    )
    app.state.server = uvicorn.Server(config)
    app.state.server.run([listener])
