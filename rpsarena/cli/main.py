"""The entry point. It installs the SIGINT handler before any slow import."""

import gc
import os
import signal
import sys

from rpsarena.cli import EXIT_INTERRUPTED

GC_THRESHOLD = 200_000


def main() -> None:
    is_interrupted = False

    def handle_sigint(*_: object) -> None:
        nonlocal is_interrupted
        is_interrupted = True
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, handle_sigint)
    # Python prints and then ignores an exception in a callback, which would lose the Ctrl-C.
    sys.unraisablehook = lambda unraisable: (
        os._exit(EXIT_INTERRUPTED) if is_interrupted else sys.__unraisablehook__(unraisable)
    )
    try:
        if sys.getfilesystemencoding() == "ascii":
            # The C locale cannot encode non-ASCII paths, and UTF-8 mode is fixed at start-up.
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
        # Our matrices are small, and idle BLAS threads would compete with the workers.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # finding them reads every package
        # Imports create many objects and no garbage.
        gc.set_threshold(GC_THRESHOLD)
        from rpsarena.cli.app import run_app

        run_app()
    except SystemExit:
        raise
    except BaseException:
        if not is_interrupted:
            raise
        # A library may convert KeyboardInterrupt to any exception, or in Rust to a panic.
        sys.exit(EXIT_INTERRUPTED)
    finally:
        gc.freeze()  # skip the garbage collection at interpreter shutdown
