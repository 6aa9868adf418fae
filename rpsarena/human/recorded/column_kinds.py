"""Classify an unused column of a file of games by its header and values."""

import re
from enum import Enum, auto

from rpsarena.core.game import MOVE_SPELLINGS
from rpsarena.human.recorded.cells import MISSING_VALUES

MEASUREMENT_WORDS = re.compile(
    r"\b(outcome|result|winner|win|won|lose|loss|lost|draw|tie|score|point|payoff|payout|reward"
    r"|earning|earned|profit|bonus|money|balance|total|cumulative|streak|rt|time|timestamp|second"
    r"|sec|ms|duration|latency|elapsed|move|choice|response(?! id)|answer|guess|prediction"
    r"|feedback|correct|confidence|rating|note|comment|remark)s?\b"
)
CONDITION_WORDS = re.compile(
    r"\b(condition|treatment|block|phase|stage|level|difficulty|mode|type|strategy|bot|opponent"
    r"|partner|computer|seed|role|side|hand|key|stimulus|image|file|version|trial|round|row)s?\b"
)
# These must end the header: player_name is an identifier, and player_throw is not.
ID_SUFFIX = r"s?( (id|no|nr|num|number|index|code|name))?$"
SESSION_WORDS = re.compile(r"\b(session|wave|run|match|game|experiment|study|site|lab)" + ID_SUFFIX)
DATE_WORDS = re.compile(r"\b(date|day)" + ID_SUFFIX)
IDENTIFIER_WORDS = re.compile(
    r"\b(who|name|nickname|username|user|person|player|subject|subj|participant|student|worker"
    r"|respondent|initial|email|id|pid|uid|pair|dyad|group|team|room)" + ID_SUFFIX
)
MEASUREMENT_VALUE = re.compile(
    rf"{'|'.join(MOVE_SPELLINGS)}|[wldt]|w[io]ns?|los[est]+|draws?|tied?|true|false|yes|no"
    r"|stay|shift|switch|up|down"
    r"|[-+]\d+|[-+]?\d*[.,]\d+|\d+([.,]\d+)? ?(m?s|%)|.*\d:\d\d.*"  # scores, durations and times
)


class ColumnKind(Enum):
    MEASUREMENT = auto()  # never separates people or games
    CONDITION = auto()  # may separate games
    SESSION = auto()  # separates games, or people whose ids repeat
    IDENTIFIER = auto()  # separates people
    UNKNOWN = auto()

    @property
    def is_grouping(self) -> bool:
        return self in (ColumnKind.SESSION, ColumnKind.IDENTIFIER)


def classify_column(header: str, values: list[str]) -> ColumnKind:
    """Classify a column. `values` are the keys of its cells."""
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", header)).lower()
    distinct = set(values).difference(MISSING_VALUES)
    is_serial = len(distinct) == len(values) and not all(map(str.isalpha, distinct))
    if (is_serial and words.split()[-1:] == ["id"]) or MEASUREMENT_WORDS.search(words):
        return ColumnKind.MEASUREMENT
    is_condition = CONDITION_WORDS.search(words)
    if not is_condition and SESSION_WORDS.search(words):
        return ColumnKind.SESSION
    if not is_condition and IDENTIFIER_WORDS.search(words):
        return ColumnKind.IDENTIFIER
    if 2 * sum(1 for value in distinct if MEASUREMENT_VALUE.fullmatch(value)) > len(distinct):
        return ColumnKind.MEASUREMENT
    if DATE_WORDS.search(words):  # after the values, since a date with a time is a timestamp
        return ColumnKind.SESSION
    return ColumnKind.CONDITION if is_condition else ColumnKind.UNKNOWN
