"""The wire protocol between a worker and a bot's process.

A request has one byte for each slot: 3 * the bot's last move + the opponent's. The reply is a line
with one letter for each slot. A bot also sends such a line once it has loaded. A process with one
match of its own may be sent several requests at once.

A shared process starts with no slots. START_MATCHES, with 64-bit seeds, replaces its slots.

While a reply is awaited, `create_bot` may send COMPILE_PREFIX and a JSON line. The response is a
file in the working directory, since the request pipe may already hold later rounds' requests.
"""

import zlib

START_MATCHES = b"\xff"
MAX_REQUEST_BYTES = 2048
FIRST_ROUND = 9  # the request when there are no last moves

# These start other lines. They are control characters, which no command prints by accident.
LOAD_ERROR_PREFIX = "\x15 "  # the cause follows, and then a stack
PLAY_ERROR_PREFIX = "\x18 "
NOTE_PREFIX = "\x16"  # before it has loaded: which function of its file plays
COMPILE_PREFIX = b"\x17"

ZYGOTE_READY = b"R\n"  # a zygote's reply, once it can be frozen


def get_response_name(compile_request: bytes) -> str:
    return f".rpsarena-object-{zlib.crc32(compile_request):x}"
