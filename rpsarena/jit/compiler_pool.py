"""A pool of compiler subprocesses, one per calling thread, since Numba compiles under a lock.

They also keep Numba's memory out of this process, and ignore the user's NUMBA_* variables.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version

from rpsarena.core.errors import InputError
from rpsarena.system.worker import IGNORE_CTRL_C_OPTIONS, call_after_fork

TESTED_VERSIONS = {"numba": "0.68", "llvmlite": "0.50"}
BOOTSTRAP_CODE = (
    "import sys; sys.path[:] = sys.argv[1:]; import rpsarena.jit.compiler_process as p; p.main()"
)
MAX_ATTEMPTS = 3

_idle_compilers: list[subprocess.Popen[bytes]] = []


def compile_in_subprocess(
    kernel: Callable[..., int], arguments: tuple[object, ...], symbol: str, label: str
) -> bytes:
    """Return the kernel's object code. `label` names the kernel in error messages."""
    request = pickle.dumps((kernel, arguments, symbol))
    for attempt in range(MAX_ATTEMPTS):
        # Idle compilers exit after a timeout, so a retry always starts a new one.
        compiler = (None if attempt else _pop_idle_compiler()) or _start_compiler()
        if (response := _send_request(compiler, request)) is not None:
            _idle_compilers.append(compiler)
            if isinstance(response, str):
                raise _create_compile_error(label, response)
            return response
    raise _create_compile_error(label, f"the compiler exited with status {compiler.wait()}")


def _pop_idle_compiler() -> subprocess.Popen[bytes] | None:
    with suppress(IndexError):
        return _idle_compilers.pop()
    return None


def _start_compiler() -> subprocess.Popen[bytes]:
    env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    compiler = subprocess.Popen(
        [sys.executable, "-c", BOOTSTRAP_CODE, *sys.path],
        env=env | {"OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        **IGNORE_CTRL_C_OPTIONS,  # only the parent handles Ctrl-C
    )
    threading.Thread(target=compiler.wait, daemon=True).start()  # reap it when it exits
    return compiler


def _send_request(compiler: subprocess.Popen[bytes], request: bytes) -> bytes | str | None:
    """Return object code, a formatted traceback, or None if `compiler` has exited."""
    assert compiler.stdin and compiler.stdout
    response: bytes | str | None = None
    try:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            pickle.dump(request, compiler.stdin)
            compiler.stdin.flush()
            response = pickle.load(compiler.stdout)
    finally:
        if response is None:
            compiler.kill()
            compiler.stdout.close()
            with suppress(OSError):  # Windows reports a closed pipe as EINVAL
                compiler.stdin.close()
    return response


def _create_compile_error(label: str, cause: str) -> Exception:
    """Attribute the failure to the installed versions, unless they are `TESTED_VERSIONS`."""
    versions = {name: version(name) for name in TESTED_VERSIONS}
    if all(versions[name].startswith(f"{tested}.") for name, tested in TESTED_VERSIONS.items()):
        return RuntimeError(f"cannot compile {label}: {cause}")
    installed = " and ".join(f"{name} {number}" for name, number in versions.items())
    requirements = " ".join(f"'{name}=={tested}.*'" for name, tested in TESTED_VERSIONS.items())
    return InputError(f"cannot compile {label} with {installed}. Run: pip install {requirements}")


call_after_fork(_idle_compilers.clear)  # their pipes belong to the parent
