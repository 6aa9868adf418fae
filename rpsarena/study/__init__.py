"""The web server of `study` and `play --web`."""

from importlib.util import find_spec

from rpsarena.core.errors import create_missing_extra_error

if not (find_spec("starlette") and find_spec("uvicorn")):
    raise create_missing_extra_error("The web server", "starlette uvicorn", "study")
