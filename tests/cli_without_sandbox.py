"""The CLI for platforms with no sandbox. The tests' own directories of bots need no --trust.

A console event cannot be sent to one process, so a new file at INTERRUPT_PATH acts as Ctrl-C. As
on Windows, the signal is raised in another thread.
"""

import os
import signal
import threading
import time

from rpsarena.cli.main import main
from rpsarena.loading import specs


def raise_sigint_on_request(path):
    while not os.path.exists(path):
        time.sleep(0.01)
    signal.raise_signal(signal.SIGINT)


if path := os.environ.get("INTERRUPT_PATH"):
    threading.Thread(target=raise_sigint_on_request, args=[path], daemon=True).start()
specs.list_unenforced_restrictions = tuple
main()
