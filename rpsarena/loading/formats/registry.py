"""One entry for each format of users' bots."""

from typing import NamedTuple

from rpsarena.core.limits import KAGGLE_FREE_SECONDS, KAGGLE_OVERAGE_SECONDS
from rpsarena.loading.launch_spec import LoadStage


class TimeLimits(NamedTuple):
    """In seconds."""

    per_move: float
    per_match: float
    free_per_move: float = 0


class BotFormat(NamedTuple):
    name: str  # as in definitions and results.json
    # Stored matches are reused while this is unchanged. Increment it when the format's loader, or
    # the seeding, makes a bot play other moves; tests/stored/moves.json guards that.
    behaviour_version: int
    loader: str = ""  # a function of players/child/loaders.py; a command has none
    max_zygote_stage: LoadStage = LoadStage.NONE
    is_selectable: bool = True  # by `format` in a definition
    passes_params: bool = False  # to a `Bot`; in any Python format they can set constants
    runs_each_round: bool = False  # it has no entry point, and loads in its first round
    has_default_entry: bool = False  # its loader selects among several functions
    time_limits: TimeLimits | None = None  # overrides the defaults


RPSARENA = BotFormat("rpsarena", 1, "load_rpsarena", LoadStage.INSTANCE, passes_params=True)
RPSCONTEST = BotFormat("rpscontest", 1, "load_rpscontest", LoadStage.IMPORTS, runs_each_round=True)
KAGGLE = BotFormat(
    "kaggle",
    1,
    "load_kaggle",
    LoadStage.MODULE,
    has_default_entry=True,
    time_limits=TimeLimits(
        KAGGLE_OVERAGE_SECONDS + KAGGLE_FREE_SECONDS, KAGGLE_OVERAGE_SECONDS, KAGGLE_FREE_SECONDS
    ),
)
FREECODECAMP = BotFormat("freecodecamp", 1, "load_freecodecamp", LoadStage.MODULE)
COURSE = BotFormat("course", 1, "load_course", LoadStage.MODULE)
ADAPTER = BotFormat(
    "adapter", 1, "load_adapted", LoadStage.INSTANCE, is_selectable=False, passes_params=True
)
OPENSPIEL = BotFormat("openspiel", 1, "load_openspiel", is_selectable=False)
COMMAND = BotFormat("command", 1, is_selectable=False)

FORMATS = {value.name: value for value in list(globals().values()) if isinstance(value, BotFormat)}
SELECTABLE_FORMAT_NAMES = tuple(name for name, entry in FORMATS.items() if entry.is_selectable)
# A class that was passed to the library instead of a file.
PICKLED_CLASS = RPSARENA._replace(loader="load_pickled_class")

# The behaviour version of the Python 2 translator and its runtime.
PYTHON2_BEHAVIOUR_VERSION = 1
