"""Start a fork server or a bot's process.

This is run as a script, so that the interpreter does not need rpsarena installed.
"""

import os
import sys
from importlib import util

if __name__ == "__main__":
    package_directory = os.path.dirname(os.path.dirname(sys.path.pop(0)))
    spec = util.spec_from_file_location("rpsarena", os.path.join(package_directory, "__init__.py"))
    assert spec and spec.loader
    sys.modules["rpsarena"] = util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["rpsarena"])

    from rpsarena.players.child.host import run_bot
    from rpsarena.system.child import run_main

    run_main(sys.argv[1:], run_bot)
