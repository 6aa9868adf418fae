"""The CSV file of a live game, which is synced to disk after each round."""

import csv
import io
import os
import secrets
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from rpsarena.core.errors import InputError
from rpsarena.core.files import translate_write_errors, write_atomically
from rpsarena.core.game import MOVE_LETTERS, OUTCOME_NAMES, get_outcome
from rpsarena.human.game_session import Round
from rpsarena.storage.csv_files import escape_formula


def create_game_path(directory: Path) -> Path:
    return directory / f"game-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(6)}.csv"


class GameFile:
    """The file is created with its first round. `stored_rows` are the rows read on opening."""

    def __init__(self, path: Path) -> None:
        self.path = path
        content = path.read_bytes() if path.exists() else b""
        # A row without its line end was never shown, and the next row replaces it.
        self._size = content.rfind(b"\n") + 1
        reader = csv.DictReader(io.StringIO(content[: self._size].decode("utf-8-sig", "replace")))
        self._header = list(reader.fieldnames or ())
        self.stored_rows = list(reader)

    def parse_rounds(self) -> list[Round]:
        rounds: list[Round] = []
        try:
            for number, row in enumerate(self.stored_rows, 1):
                move, bot_move = (MOVE_LETTERS.index(row[key]) for key in ("move", "opponent_move"))
                if int(row["round"]) != number:
                    raise ValueError
                outcome = get_outcome(move, bot_move)
                rounds.append(
                    Round(
                        number, move, bot_move, outcome, float(row["points"]), float(row["seconds"])
                    )
                )
        except ValueError, KeyError, TypeError:
            raise InputError(
                f"{self.path}, line {len(rounds) + 2}: invalid round; cannot resume the game."
            ) from None
        return rounds

    def append_round(self, player: str, result: Round, extra_columns: Mapping[str, object]) -> None:
        """The first round's `extra_columns` fix the file's header."""
        row = {
            "player": player or self.path.stem,
            "round": result.number,
            "move": MOVE_LETTERS[result.move],
            "opponent_move": MOVE_LETTERS[result.bot_move],
            "outcome": OUTCOME_NAMES[result.outcome],
            "points": f"{result.points:.10g}",
            "seconds": f"{result.seconds:.3f}",
            **extra_columns,
        }
        header = self._header or list(row)
        values = (row.get(key, "") for key in header)
        cells = [escape_formula(value) if isinstance(value, str) else value for value in values]
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(
            [cells] if self._header else [header, cells]
        )
        content = text.getvalue().encode(errors="replace")
        with translate_write_errors(self.path):
            if self._header:
                with self.path.open("r+b") as file:
                    file.seek(self._size)
                    file.write(content)
                    file.truncate()
                    os.fsync(file.fileno())
            else:
                with write_atomically(self.path) as temporary_path:
                    temporary_path.write_bytes(content)
        self._header = header
        self._size += len(content)
