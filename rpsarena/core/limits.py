"""Limits on input and on bots' resources, as documented in docs/configs.md."""

MAX_ROUNDS = 1_000_000
MAX_MATCHES_PER_PAIRING = 10_000_000
MAX_MATCHES = 1_000_000_000
MAX_BOTS = 5_000
MAX_ENVS = 65_536
MAX_RECALL = 1_000
MAX_WORKERS = 1_024
MAX_SEED = 2**64 - 1
MAX_NAME_LENGTH = 200
MAX_TIME_LIMIT_SECONDS = 1_000_000
MAX_YAML_BYTES = 1_000_000
MAX_YAML_VALUES = 100_000  # counted with aliases expanded
MAX_YAML_DEPTH = 30
MAX_GAMES_FILE_BYTES = 1_000_000_000
MAX_GAMES = 500_000  # in one file
MAX_SOURCE_BYTES = 20_000_000
MAX_ARCHIVE_ENTRIES = 10_000
CLASS_ARCHIVE_FACTOR = 10  # multiplies the archive limits for a class's submissions
MAX_ROSTER_BYTES = 20_000_000
MAX_PARTICIPANTS = 20_000  # in one study
MAX_REQUEST_BYTES = 8_192
MAX_REQUESTS_PER_SECOND = 50  # of one participant
MAX_BOT_FILES = 2_000
MAX_BOT_FILES_BYTES = 200_000_000

BOT_BUILD_SECONDS = 300
BOT_LOAD_SECONDS = 30
BOT_MOVE_SECONDS = 5
BOT_SECONDS_PER_ROUND = 0.06
BOT_MEMORY_BYTES = 2 * 2**30
BOT_PROCESSES = 64
BOT_THREADS = 256
BOT_DISK_BYTES = MAX_BOT_FILES_BYTES + 100_000_000
BOT_DISK_ENTRIES = 10_000
BOT_OUTPUT_BYTES = 20_000_000
BOT_OUTPUT_BYTES_PER_ROUND = 10_000
KAGGLE_FREE_SECONDS = 1  # Kaggle's time limit per move
KAGGLE_OVERAGE_SECONDS = 60  # the total by which a match's moves may exceed it

# A bot that uses one of these could access the other matches in a shared process.
UNSHARED_BUILTINS = (
    *("open", "eval", "exec", "compile", "breakpoint", "setattr", "delattr", "ExceptionGroup"),
    *("help", "exit", "quit", "license", "copyright", "credits"),
)
