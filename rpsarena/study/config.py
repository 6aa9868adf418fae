"""A study's YAML file, and the files that it names."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import parse_qs, urlsplit

import yaml
from markdown_it import MarkdownIt
from pydantic import Field

from rpsarena.config.document import ConfigLocation, load_yaml
from rpsarena.core import limits
from rpsarena.core.errors import suggest_correction
from rpsarena.core.files import read_bytes_with_limit
from rpsarena.core.model import Model, Name, Text
from rpsarena.core.spreadsheets import open_sheets
from rpsarena.human.defaults import CLOCK_SECONDS, DEFAULT_ROUNDS, WIN_POINTS
from rpsarena.human.game_session import SHOW_UP_FEE, PaymentScheme
from rpsarena.human.recorded.cells import make_key
from rpsarena.human.study_directory import validate_condition_name

ID_HEADERS = ("id", "ids", "participant", "participant id", "participant_id", "prolific_pid")
Amount = Annotated[float, Field(ge=0, le=1_000_000)]


class Payment(Model):
    show_up: Amount = SHOW_UP_FEE
    per_point: Amount | None = None
    currency: Text = "CNY"


class StudyConfig(Model):
    conditions: dict[Name, Any] = Field(min_length=1)
    rounds: int = Field(DEFAULT_ROUNDS, ge=1, le=limits.MAX_ROUNDS)
    win_points: float = Field(WIN_POINTS, ge=0, le=1000)
    consent: str | None = None
    instructions: str | None = None
    comprehension_check: bool = True
    payment: Payment = Payment()
    participant_parameter: str = Field("participant", pattern=r"^[\w-]+$")
    participants: str | None = None
    completion_url: str | None = Field(None, pattern=r"^https?://")
    completion_code: Text | None = None
    text: dict[str, Text] = Field(default_factory=dict)

    @property
    def payment_scheme(self) -> PaymentScheme:
        return PaymentScheme(self.win_points, self.payment.per_point, self.payment.show_up)

    @property
    def fixed_completion_code(self) -> str:
        """Prolific's link has the code as `cc`."""
        url_codes = parse_qs(urlsplit(self.completion_url or "").query).get("cc", [""])
        return self.completion_code or url_codes[0]


@dataclass(frozen=True)
class StudyFiles:
    config: StudyConfig
    location: ConfigLocation
    text: dict[str, str]  # `consent` and `instructions` are HTML
    allowed_keys: frozenset[str] | None  # of the participants' ids


def read_study(path: Path) -> StudyFiles:
    data, location = load_yaml(path, text_keys=("completion_code", "text"))
    config = location.validate(StudyConfig, data)
    condition_names = list(config.conditions)
    for index, condition in enumerate(condition_names):
        with location.get_child("conditions", condition).prefix_errors():
            validate_condition_name(condition, condition_names[:index])
    text = read_default_text()
    for key in config.text.keys() - text.keys():
        hint = suggest_correction(key, text)
        raise location.get_child("text", key).create_error(f"unknown key.{hint}")
    text |= config.text
    for key, name in ("consent", config.consent), ("instructions", config.instructions):
        if name:
            with location.get_child(key).prefix_errors():
                content = read_bytes_with_limit(location.resolve_path(name), limits.MAX_YAML_BYTES)
            try:
                text[key] = content.decode("utf-8-sig")
            except UnicodeError:
                raise location.get_child(key).create_error(
                    f"{name} is not UTF-8 text. Save it as UTF-8."
                ) from None
    text = substitute_placeholders(text, config)
    markdown = MarkdownIt("js-default")  # it escapes HTML
    text |= {key: markdown.render(text[key]) for key in ("consent", "instructions") if key in text}
    allowed_keys = None
    if config.participants:
        with location.get_child("participants").prefix_errors():
            allowed_keys = _read_allowed_keys(location.resolve_path(config.participants))
        if not allowed_keys:
            raise location.get_child("participants").create_error("the file has no ids.")
    return StudyFiles(config, location, text, allowed_keys)


def read_default_text() -> dict[str, str]:
    return dict(yaml.safe_load(Path(__file__).with_name("text.yaml").read_bytes()))


def substitute_placeholders(text: dict[str, str], config: StudyConfig) -> dict[str, str]:
    """Replace the placeholders that are the same for every participant."""
    values = {
        "rounds": str(config.rounds),
        "win_points": f"{config.win_points:g}",
        "per_point": f"{config.payment_scheme.payout_per_point:.4g}",
        "show_up": f"{config.payment.show_up:.10g}",
        "currency": config.payment.currency,
        "clock_seconds": str(CLOCK_SECONDS),
    }
    return {
        key: re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), template)
        for key, template in text.items()
    }


def _read_allowed_keys(path: Path) -> frozenset[str]:
    """Read a column with a known header, or else every cell."""

    def find_id_columns(row: list[str]) -> list[int]:
        return [index for index, cell in enumerate(row) if make_key(cell) in ID_HEADERS][:1]

    with open_sheets(
        path, limits.MAX_ROSTER_BYTES, lambda row: len(find_id_columns(row))
    ) as sheets:
        cells: list[str] = []
        for sheet in sheets:
            rows = [row for _, row in sheet.rows]
            if columns := find_id_columns(sheet.header):
                cells += (row[columns[0]] for row in rows if len(row) > columns[0])
            else:
                cells += (cell for row in (sheet.header, *rows) for cell in row)
    return frozenset(filter(None, map(make_key, cells)))
