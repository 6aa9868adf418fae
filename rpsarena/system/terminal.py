"""The platform interface of the keyboard: single keys, with no line buffering and no echo."""

import sys

if sys.platform == "win32":
    from rpsarena.system.windows import terminal as implementation
else:
    from rpsarena.system.posix import terminal as implementation

END_OF_INPUT = implementation.END_OF_INPUT
capture_keys = implementation.capture_keys
read_keys = implementation.read_keys
