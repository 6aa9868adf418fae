"""A per-round log of a match, with each bot's captured output."""

from pathlib import Path

from rpsarena.core.errors import escape_unprintable
from rpsarena.core.game import MOVE_LETTERS, get_payoff
from rpsarena.storage.csv_files import write_csv

HEADER = ("round", "move_a", "move_b", "score", "printed_a", "printed_b")


class Trace:
    def __init__(self) -> None:
        self._rows: list[tuple[int, str, str, int, str, str]] = []

    def add_round(self, round_index: int, moves: list[int], outputs: list[str]) -> None:
        """Record a round. A negative move is a fault. Round 0 restarts the trace, for a retry."""
        del self._rows[round_index:]
        previous_score = self._rows[-1][3] if round_index else 0
        score = previous_score + (get_payoff(*moves) if min(moves) >= 0 else 0)
        move_a, move_b = (MOVE_LETTERS[move] if move >= 0 else "" for move in moves)
        output_a, output_b = (
            "\n".join(map(escape_unprintable, output.splitlines())) for output in outputs
        )
        self._rows.append((round_index + 1, move_a, move_b, score, output_a, output_b))

    def write_csv(self, path: Path) -> None:
        write_csv(path, HEADER, self._rows)
