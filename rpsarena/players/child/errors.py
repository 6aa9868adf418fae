"""Reporting a bot's exception to the worker."""

from __future__ import annotations

import errno
import os
import re
import sys
from contextlib import suppress

from rpsarena.players.child.config import ProcessConfig
from rpsarena.players.child.loaded_bot import IllegalMoveError

MAX_CAUSE_LENGTH = 300
MAX_CHAINED_ERRORS = 10
OBJECT_ADDRESS = r" at 0x[0-9a-fA-F.]+"
DIRECTORY_PREFIX = r"(?<![\w/])(?:/[\w.-]+)+/|\b[A-Z]:(?:\\+[\w .~-]+)+\\+"
FILES_ADVICE = "list it under `files` in a definition"
NETWORK_DENIAL = (
    "was denied the network, shared memory or another process; use --trust, "
    "or for the network only, `network: true` in a definition and --allow-network"
)
LOCAL_DENIAL = (
    "was denied a Unix or listening socket, shared memory or another process; use --trust"
)
# Installation is advised only for these, since any other name may be an untrusted package.
KNOWN_PACKAGES = {
    "sklearn": "scikit-learn",
    "cv2": "opencv-python",
    "yaml": "pyyaml",
    "PIL": "pillow",
    "pyspiel": "open_spiel",
    "kaggle_environments": "kaggle-environments",
    **{name: name for name in ("numpy", "scipy", "pandas", "numba", "matplotlib", "networkx")},
    **{name: name for name in ("torch", "tensorflow", "keras", "jax", "statsmodels", "sympy")},
    **{name: name for name in ("xgboost", "lightgbm", "catboost", "joblib", "pydash", "tqdm")},
}
# The errors that code written for an older release gets from the current one.
REMOVED_FEATURES = {
    "NumPy": r"module 'numpy[\w.]*' has no attribute|removed in (the )?NumPy|0-dimensional arrays",
    "pandas": r"'(DataFrame|Series)' object has no attribute '(append|iteritems|ix|as_matrix)'",
    "Python": r"'collections' has no attribute|from 'collections'|'time' has no attribute 'clock'"
    r"|Population must be a sequence",
}


def report_error(error: BaseException, prefix: str, config: ProcessConfig, reply_fd: int) -> None:
    """Write the cause, and then the stack in `faulthandler`'s format, innermost call first."""
    denial = "" if config.is_trusted else _describe_denial(error, config.has_network)
    cause = " ".join((denial or _describe_error(error, config)).split())
    os.write(reply_fd, f"{prefix}{cause}\n{_format_stack(error)[:8000]}".encode(errors="replace"))
    sys.stdout.flush()


def _format_stack(error: BaseException) -> str:
    stack = ""
    trace = error.__traceback__
    while trace:
        stack = f'  File "{trace.tb_frame.f_code.co_filename}", line {trace.tb_lineno}\n{stack}'
        trace = trace.tb_next
    if isinstance(error, SyntaxError):
        stack = f'  File "{error.filename}", line {error.lineno}\n{stack}'
    return stack


def _describe_denial(error: BaseException | None, has_network: bool) -> str:
    """Describe a sandbox denial in `error` or its chain of causes, or return an empty string."""
    dns_error = getattr(sys.modules.get("_socket"), "gaierror", PermissionError)
    for _ in range(MAX_CHAINED_ERRORS):
        if isinstance(error, PermissionError if has_network else (PermissionError, dns_error)):
            path = getattr(error, "filename", None)
            if not isinstance(path, (str, bytes, os.PathLike)):
                return LOCAL_DENIAL if has_network else NETWORK_DENIAL
            name = os.fsdecode(path)[:MAX_CAUSE_LENGTH]
            if getattr(error, "errno", None) == errno.EPERM:
                advice = "shutil.copyfile needs no such change, and --trust allows it"
                return f"was denied a change to the mode, owner or times of {name}; {advice}"
            return f"was denied {name}; to let it read that, {FILES_ADVICE}; to write, use --trust"
        error = error and (error.__cause__ or error.__context__)
    return ""


def _describe_error(error: BaseException, config: ProcessConfig) -> str:
    """Omit directories and addresses, which would differ between runs."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        return _describe_missing_module(error.name, config)
    # At the end of its input, pdb raises BdbQuit, or SystemExit from Python 3.14 on.
    is_exit_from_pdb = isinstance(error, SystemExit) and f'{os.sep}pdb.py"' in _format_stack(error)
    if (is_exit_from_pdb or type(error).__name__ == "BdbQuit") and not config.bot.is_debugged:
        return "reached a breakpoint, which needs `rpsarena match --debug`"
    if isinstance(error, SystemExit):
        return "exited"
    if isinstance(error, MemoryError):
        return "exceeded the memory limit"
    message = ""
    with suppress(Exception):
        # `str` would append a SyntaxError's location, which the stack already supplies.
        text = error.msg if isinstance(error, SyntaxError) else str(error)
        message = text.replace(config.working_directory + os.sep, "")
    cause = message if isinstance(error, IllegalMoveError) else f"{type(error).__name__}: {message}"
    cause = re.sub(DIRECTORY_PREFIX, "", re.sub(OBJECT_ADDRESS, "", cause))
    cause = cause.rstrip(": ")[:MAX_CAUSE_LENGTH]
    for software, pattern in REMOVED_FEATURES.items():
        if re.search(pattern, message):
            return f"{cause}; if it needs an older {software}, name an interpreter with --python"
    if type(error) is FileNotFoundError:
        return f"{cause}; if it is the bot's, {FILES_ADVICE}"
    return cause


def _describe_missing_module(name: str, config: ProcessConfig) -> str:
    for path in (os.path.join(root, name) + suffix for root in sys.path for suffix in (".py", "")):
        if os.path.exists(path) and not config.is_trusted:
            return (
                f"was denied {path}; to let it import that, {FILES_ADVICE}; --trust allows anything"
            )
    if package := KNOWN_PACKAGES.get(name):
        return f"needs the package {package}; install it with: pip install {package}"
    return f"imports '{name}', which is neither installed nor among its files"
