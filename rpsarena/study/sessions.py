"""What a study stores beside its game files: a record for each participant, and the bonuses."""

import csv
import json
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from rpsarena.core.errors import InputError
from rpsarena.core.files import create_directory, translate_write_errors, write_atomically
from rpsarena.core.outputs import write_output
from rpsarena.human.recorded.files import STUDY_BONUS_FILE, STUDY_SESSION_DIRECTORY
from rpsarena.human.study_directory import DESIGN_FILE_NAME
from rpsarena.storage.csv_files import escape_formula


class SessionRecord(BaseModel):
    """After a withdrawal only `is_withdrawn` is set, so that the id cannot play again."""

    participant: str = ""
    is_withdrawn: bool = False
    is_test: bool = False
    link_parameters: dict[str, str] = Field(default_factory=dict)
    has_consented: bool = False
    has_read_instructions: bool = False
    attempts: list[list[str]] = Field(default_factory=list)  # every answer, by question
    correct_answer_count: int = 0
    condition: str = ""
    seed: int = 0
    game_file: str = ""  # set once the game starts
    fault: str = ""  # the bot's, which ended the game
    completion_code: str = ""


class SessionStore:
    def __init__(self, study_directory: Path) -> None:
        self.directory = study_directory / STUDY_SESSION_DIRECTORY
        self._bonus_path = study_directory / STUDY_BONUS_FILE
        create_directory(self.directory)

    def _write_file(self, name: str, content: str) -> None:
        path = self.directory / name
        with translate_write_errors(path), write_atomically(path) as temporary_path:
            temporary_path.touch(0o600)
            temporary_path.write_text(content, "utf-8")

    def read_records(self) -> dict[str, SessionRecord]:
        records = {}
        for path in self.directory.glob("*.json"):
            try:
                records[path.stem] = SessionRecord.model_validate_json(path.read_bytes())
            except ValidationError:
                raise InputError(f"{path}: the participant's record is corrupt.") from None
        return records

    def write_record(self, key: str, record: SessionRecord) -> None:
        self._write_file(f"{key}.json", record.model_dump_json(indent=1, exclude_defaults=True))

    def get_monitor_token(self) -> str:
        if not (path := self.directory / "token").exists():
            self._write_file(path.name, secrets.token_urlsafe(24))
        return path.read_text("utf-8").strip()

    def write_design(self, design: dict[str, Any]) -> None:
        self._write_file(DESIGN_FILE_NAME, json.dumps(design, indent=1))

    def write_bonuses(self, bonuses: Iterable[tuple[str, float]]) -> None:
        """Prolific takes lines of `id,amount`, with no header."""
        with (
            write_output(self._bonus_path) as temporary_path,
            temporary_path.open("w", encoding="utf-8", newline="") as file,
        ):
            csv.writer(file, lineterminator="\n").writerows(
                (escape_formula(participant), f"{amount:.2f}")
                for participant, amount in sorted(bonuses)
            )
