"""Detect unused columns that may separate people or games, and name the flags that select them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations, groupby
from operator import itemgetter

from rpsarena.core.errors import InputError
from rpsarena.human.recorded.cells import MISSING_MOVE, MISSING_VALUES, make_key
from rpsarena.human.recorded.column_kinds import ColumnKind, classify_column
from rpsarena.human.recorded.columns import NO_COLUMN, PAIR_HEADERS, Indices, make_header_key
from rpsarena.human.recorded.records import RecordReader
from rpsarena.system.shell import quote_argument

MIN_TEXT_RUN_LENGTH = 2
MIN_NUMBER_RUN_LENGTH = 5  # a running total also keeps its value for a few rows
MIN_ROWS_FOR_MOVE_PAIRS = 20  # with fewer, any column may be a function of the nine pairs
MAX_CANDIDATE_COLUMNS = 6


def validate_unused_columns(reader: RecordReader) -> None:
    """Raise InputError if ignoring a column of `reader.sample` may merge people or games."""
    columns = reader.columns
    mapping = reader.mapping
    if mapping.is_disabled("game") or mapping.is_disabled("player"):
        return
    may_lack_game = not columns.round and "game" not in mapping.selectors
    unused = columns.list_unused(len(reader.header))
    # The player may be only the number 1 or 2 within each pair.
    if columns.player and not {"player", "game"} & mapping.selectors.keys():
        for index in (i for i in unused if make_header_key(reader.header[i]) in PAIR_HEADERS):
            player_count = len({*_get_keys(reader, columns.player)})
            if player_count <= 2 and len({*_get_keys(reader, (*columns.player, index))}) > 2:
                raise InputError(_describe_unused_column(reader, index))
    if columns.player and not may_lack_game:
        return
    games = _get_keys(reader, columns.player + columns.game)
    for index in unused:
        values = _get_values(reader, index)
        kind = classify_column(reader.header[index], values)
        if kind is ColumnKind.MEASUREMENT:
            continue
        if (not columns.player and _may_identify_people(reader, kind, values)) or (
            may_lack_game and _may_identify_games(reader, kind, values, games)
        ):
            raise InputError(_describe_unused_column(reader, index))


def describe_duplicate_round(reader: RecordReader, name: str, number: int, lines: list[int]) -> str:
    """Return the error message for a round `number` of player `name` that is on two `lines`."""
    if indices := _find_separating_columns(reader, lines):
        advice = _describe_interpretations(reader, indices)
    else:
        advice = (
            "Correct one of the rows. If they are two people or two games, select the column that "
            "separates them with --player-column or --game-column."
        )
    return (
        f"{reader.location}, line {lines[1]}: round {number} of {name} is also on line "
        f"{lines[0]}. {advice}"
    )


def _get_values(reader: RecordReader, index: int) -> list[str]:
    return list(map(make_key, map(itemgetter(index), reader.sample.values())))


def _get_keys(reader: RecordReader, indices: Indices) -> list[tuple[str, ...]]:
    columns = [_get_values(reader, index) for index in indices]
    return list(zip(*columns, strict=True)) if columns else [()] * len(reader.sample)


def _may_identify_people(reader: RecordReader, kind: ColumnKind, values: list[str]) -> bool:
    present_values = [value for value in values if value not in MISSING_VALUES]
    distinct = set(present_values)
    if len(distinct) < 2 or kind is not ColumnKind.UNKNOWN:
        return len(distinct) > 1 and kind is ColumnKind.IDENTIFIER
    if 2 * len(present_values) < len(values):
        return False
    if _is_periodic(present_values) or _has_long_runs([present_values]):
        return True
    is_repeated_text = 3 * len(distinct) <= 2 * len(present_values) and not any(
        map(str.isdigit, distinct)
    )
    return is_repeated_text and not _is_derived_from_moves(reader, values)


def _may_identify_games(
    reader: RecordReader, kind: ColumnKind, values: list[str], games: Sequence[Hashable]
) -> bool:
    by_game = defaultdict(list)
    for game, value in zip(games, values, strict=True):
        if value not in MISSING_VALUES:
            by_game[game].append(value)
    varying_sequences = [sequence for sequence in by_game.values() if len(set(sequence)) > 1]
    if not varying_sequences:
        return False
    if kind.is_grouping:
        return True
    if reader.columns.player and reader.columns.game:
        return False
    is_interleaved = kind is ColumnKind.UNKNOWN and all(map(_is_periodic, varying_sequences))
    return _has_long_runs(varying_sequences) or (
        is_interleaved and not _is_derived_from_moves(reader, values)
    )


def _is_periodic(values: list[str]) -> bool:
    """Return whether `values` cycle at least twice through their distinct values."""
    period = len(set(values))
    return len(values) >= 2 * period and values[period:] == values[:-period]


def _has_long_runs(sequences: list[list[str]]) -> bool:
    """Return whether each value forms one run per sequence, and the runs are long on average."""
    run_count = sum(1 for sequence in sequences for _ in groupby(sequence))
    min_length = MIN_NUMBER_RUN_LENGTH if sequences[0][0].isdigit() else MIN_TEXT_RUN_LENGTH
    return (
        run_count == sum(len(set(sequence)) for sequence in sequences)
        and sum(map(len, sequences)) >= min_length * run_count
    )


def _is_derived_from_moves(reader: RecordReader, values: list[str]) -> bool:
    """Return whether `values` are a function of the moves, like an outcome in any language."""
    parse_move = reader.mapping.move_parser.parse_move
    move_cells = _get_keys(reader, reader.columns.move + reader.columns.opponent_move)
    inputs: list[Hashable] = []
    for move, opponent_move in (map(parse_move, cells) for cells in move_cells):
        is_missing = MISSING_MOVE in (move, opponent_move)
        use_pair = is_missing or len(values) >= MIN_ROWS_FOR_MOVE_PAIRS
        inputs.append((move, opponent_move) if use_pair else (move - opponent_move) % 3)
    return _count_distinct(inputs, values) == len(set(inputs))


def _count_distinct(*columns: Iterable[Hashable]) -> int:
    return len(set(zip(*columns, strict=True)))


def _find_separating_columns(reader: RecordReader, lines: list[int]) -> Indices:
    """Return the fewest unused columns that make the round numbers unique within each game."""
    columns = reader.columns
    games = _get_keys(reader, columns.player + columns.game)
    rounds = _get_keys(reader, columns.round)
    game_count = len(set(games))
    round_count = _count_distinct(games, rounds)
    candidates = []
    for index in columns.list_unused(len(reader.header)):
        values = _get_values(reader, index)
        kind = classify_column(reader.header[index], values)
        # Unlike a measurement, a grouping column resolves a duplicate for each game that it adds.
        added_count = _count_distinct(games, values) - game_count
        resolved_count = _count_distinct(games, rounds, values) - round_count
        is_plausible = kind is not ColumnKind.MEASUREMENT and 0 < added_count <= resolved_count
        if all(values) and (kind.is_grouping or is_plausible):
            candidates.append((not kind.is_grouping, added_count, index))
    indices = [index for *_, index in sorted(candidates)[:MAX_CANDIDATE_COLUMNS]]
    first, second = map(reader.sample.get, lines)  # None for a line beyond the sample
    subsets = [
        subset
        for size in (1, 2, 3)
        for subset in combinations(indices, size)
        if not (first and second) or any(first[index] != second[index] for index in subset)
    ]
    keys = _get_keys(reader, columns.player + columns.game + columns.round + columns.opponent)
    best_subset = max(
        subsets, key=lambda subset: _count_distinct(keys, _get_keys(reader, subset)), default=()
    )
    return tuple(sorted(best_subset))


def _describe_unused_column(reader: RecordReader, index: int) -> str:
    columns = reader.columns
    if not columns.game:
        ignore_flag = f"--game-column {NO_COLUMN}"
    elif columns.player:
        ignore_flag = f"--game-column {_format_selector(reader, columns.game)}"
    else:
        ignore_flag = f"--player-column {NO_COLUMN}"
    return (
        f"{reader.location}: column '{reader.header[index]}' may separate people or games. "
        f"{_describe_interpretations(reader, (index,))} To ignore the column, use {ignore_flag}."
    )


def _describe_interpretations(reader: RecordReader, indices: Indices) -> str:
    headers = " and ".join(f"'{reader.header[index]}'" for index in indices)
    player_selector = _format_selector(reader, indices + reader.columns.player)
    game_selector = _format_selector(reader, indices + reader.columns.game)
    return (
        f"If rows that differ in {headers} are different people, use --player-column "
        f"{player_selector}. If they are games of one person, use --game-column {game_selector}."
    )


def _format_selector(reader: RecordReader, indices: Indices) -> str:
    """Return a shell argument that selects `indices`, by position if a header is not unique."""
    keys = [make_header_key(cell) for cell in reader.header]
    parts = [
        reader.header[index].strip()
        if keys[index] and keys.count(keys[index]) == 1 and reader.header[index].isprintable()
        else str(index + 1)
        for index in indices
    ]
    return quote_argument(",".join(parts))
