"""Find the column that names the opponent, for files in which both sides are people."""

from rpsarena.core.spreadsheets import Row
from rpsarena.human.recorded.cells import NUMBER, make_key
from rpsarena.human.recorded.columns import PAIR_HEADERS, ColumnIndices, Indices, make_header_key

OPPONENT_SYNONYMS = (
    *("opponent_id", "opponent_name", "partner", "partner_id", "partner_name"),
    *("player2", "player_2", "player_b"),
)


def find_opponent_columns(header: Row, columns: ColumnIndices, rows: list[Row]) -> Indices:
    """Return the columns that identify the opponent as `columns.player` identify the player."""
    keys = [make_header_key(cell) for cell in header]
    unused = columns.list_unused(len(header))
    matches = [index for index in (*unused, *columns.game) if keys[index] == "opponent"]
    if not matches and columns.player and keys[columns.player[-1]] not in PAIR_HEADERS:
        matches = [index for index in unused if keys[index] in OPPONENT_SYNONYMS] or [
            index
            for index in unused
            if not any(NUMBER.fullmatch(make_key(row[index])) for row in rows)
            and any(min(_compare_names(rows, (player,), (index,))) > 0 for player in columns.player)
        ]
    if not matches or len(columns.player) < 2:
        return tuple(matches[:1])
    # With session,subject as the player, the opponent is session,opponent.
    candidates = [
        tuple(matches[0] if index == replaced else index for index in columns.player)
        for replaced in reversed(columns.player)
    ]
    candidates.append((matches[0],))
    return max(candidates, key=lambda indices: _compare_names(rows, columns.player, indices))


def are_player_names(columns: ColumnIndices, opponent: Indices, rows: list[Row]) -> bool:
    """Return whether the `opponent` columns name other players, and not a kind of opponent."""
    return min(_compare_names(rows, columns.player, opponent)) > 0


def _compare_names(rows: list[Row], player: Indices, opponent: Indices) -> tuple[bool, int]:
    """Return whether the two names differ in every row, and how many occur on both sides."""
    players, opponents = (
        [" ".join(make_key(row[index]) for index in indices) for row in rows]
        for indices in (player, opponent)
    )
    shared_names = set(players).intersection(opponents) - {""}
    return all(map(str.__ne__, players, opponents, strict=True)), len(shared_names)
