"""Read recorded games, and group them by person."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpsarena.config.builtin import get_natural_sort_key
from rpsarena.core.arrays import Bytes
from rpsarena.core.errors import InputError
from rpsarena.core.spreadsheets import Sheet
from rpsarena.human.recorded.ambiguity import validate_unused_columns
from rpsarena.human.recorded.cells import MISSING_MOVE, MISSING_VALUES, make_key
from rpsarena.human.recorded.columns import ColumnMapping
from rpsarena.human.recorded.exclusions import Exclusions, split_at_excluded_rounds
from rpsarena.human.recorded.header import HeaderDetector
from rpsarena.human.recorded.histories import split_games
from rpsarena.human.recorded.record_type import Records
from rpsarena.human.recorded.records import NameIndex, RecordReader
from rpsarena.human.recorded.sheets import GamesSource, get_location, read_sheets

log = logging.getLogger(__name__)

PLAY_FILE_STEM = re.compile(r"game-\d{8}-\d{6}-[0-9a-f]+")
ANNOTATION = np.dtype(
    [
        ("round_index", np.int64),  # from 0, including missed rounds
        ("condition", object),  # "" if there is none
        ("seconds", np.float64),  # the response time, or NaN
    ]
)

type Annotations = NDArray[np.void]  # an ANNOTATION for each round of a game


class Person(NamedTuple):
    name: str
    games: list[Bytes]  # each indexed by [side, round], where side 0 is the person
    skipped_round_count: int  # the number of rounds with a missing move, which `games` omit
    annotations: Sequence[Annotations] = ()  # parallel to `games`, if they were read

    @property
    def round_count(self) -> int:
        return sum(game.shape[1] for game in self.games)


class Game(NamedTuple):
    player: str
    keys: set[tuple[str, str, int, str]]  # player, game, segment and each opponent
    moves: Bytes  # indexed by [side, round]
    annotations: Annotations | None


def read_people(source: GamesSource, mapping: ColumnMapping | None = None) -> list[Person]:
    """Return the people in `source`, in natural order of their names.

    Each sheet may number its players from 1. So a name that recurs in a later sheet is another
    person, unless all its games there differ from the earlier ones in their id or opponents.
    """
    mapping = mapping or ColumnMapping()
    people: dict[str, Person] = {}
    annotations = defaultdict[str, list[Annotations]](list)
    seen_keys: set[tuple[str, str, int, str]] = set()
    conditions = NameIndex()
    exclusions = Exclusions()
    for label, sheet in read_sheets(source, HeaderDetector(mapping)):
        games = list(_read_games(sheet, RecordReader(sheet, mapping, conditions), exclusions))
        reused_names = {game.player for game in games if not seen_keys.isdisjoint(game.keys)}
        for player, keys, moves, game_annotations in games:
            seen_keys |= keys
            name = f"{player} ({label})" if player in reused_names else player
            is_complete = (moves != MISSING_MOVE).all(axis=0)
            complete = moves[:, is_complete]
            if not complete.size and set(make_key(player).split()) <= set(MISSING_VALUES):
                continue  # a row of dashes, such as a units row
            key = make_key(name)
            person = people.setdefault(key, Person(name, [], 0, annotations[key]))
            if complete.size:
                person.games.append(complete)
                if game_annotations is not None:
                    annotations[key].append(game_annotations[is_complete])
            skipped_count = person.skipped_round_count + moves.shape[1] - complete.shape[1]
            people[key] = person._replace(skipped_round_count=skipped_count)
    notices = exclusions.describe_flagged_games()
    if not any(person.games for person in people.values()):
        cause = exclusions.describe_unmatched_where() or "it contains no round with both moves."
        raise InputError(" ".join([f"{get_location(source)}:", cause, *notices]))
    for notice in notices:
        log.warning("%s", notice)
    return [people[key] for key in sorted(people, key=get_natural_sort_key)]


def _read_games(sheet: Sheet, reader: RecordReader, exclusions: Exclusions) -> Iterator[Game]:
    mapping = reader.mapping
    all_records = reader.read_records()
    is_excluded = exclusions.mark_excluded(all_records, reader)
    games = split_games(all_records[~is_excluded], reader)
    games = split_at_excluded_rounds(games, all_records[is_excluded])
    validate_unused_columns(reader)
    if not reader.columns.round and reader.columns.list_unused(len(reader.header)):
        description = ", ".join(
            f"{role} in '{reader.header[index]}'"
            for role, indices in reader.columns._asdict().items()
            for index in indices
        )
        log.warning(
            "%s: no round column, so rows are read in order. Read: %s.", sheet.location, description
        )
    # Release 0.1.0 saved each game in a file of its own, without a game column.
    is_play_file = PLAY_FILE_STEM.fullmatch(sheet.name) and "game" not in mapping.selectors
    default_game = sheet.name if is_play_file else ""
    first_round = all_records["round"].min(initial=1)  # a sheet counts from 0 or from 1
    for records in games:
        player = reader.players.names[records["player"][0]]
        game = reader.games.names[records["game"][0]] or default_game
        key = make_key(player), make_key(game), int(records["segment"][0])
        opponents = set(records["opponent"].tolist()) if reader.columns.opponent else {0}
        keys = {(*key, make_key(reader.players.names[index])) for index in opponents}
        annotations = (
            _build_annotations(records, reader, first_round) if mapping.read_annotations else None
        )
        yield Game(player, keys, records["moves"].T, annotations)


def _build_annotations(game: Records, reader: RecordReader, first_round: int) -> Annotations:
    annotations = np.zeros(len(game), ANNOTATION)
    has_rounds = bool(reader.columns.round)
    annotations["round_index"] = game["round"] - first_round if has_rounds else np.arange(len(game))
    annotations["seconds"] = game["seconds"]
    names = reader.conditions.names
    indices = game["condition"]
    if indices[1:].any():
        annotations["condition"] = [names[index] for index in indices.tolist()]
    else:  # a merged cell, or one that is typed once, is only in the game's first row
        annotations["condition"] = names[indices[0]]
    return annotations
