"""The settings that must not change once a study has games."""

from pathlib import Path
from typing import Any

from rpsarena.core.errors import InputError
from rpsarena.human.study_directory import (
    CONDITION_KEY_PREFIX,
    read_design,
    read_study_games,
    validate_condition_name,
)
from rpsarena.loading.entrant import Entrant
from rpsarena.study.config import StudyConfig, StudyFiles


def build_design(config: StudyConfig, bots: dict[str, Entrant]) -> dict[str, Any]:
    payment = config.payment_scheme
    return {
        "rounds": config.rounds,
        "win_points": config.win_points,
        "payment": [payment.payout_per_point, payment.show_up],
        **{CONDITION_KEY_PREFIX + name: _describe_bot(bot) for name, bot in bots.items()},
    }


def validate_design(design: dict[str, Any], files: StudyFiles, directory: Path) -> None:
    """A change would mix two experiments in one data set. A condition may be added."""
    for key, value in read_design(directory).items():
        if design.get(key) != value:
            raise InputError(
                f"{files.location.path}: {key} differs from that of the games in {directory}. "
                "Restore it, or use another --out."
            )


def validate_against_terminal_games(
    files: StudyFiles, directory: Path, server_files: set[str]
) -> None:
    """Check the conditions' names against those of the games that are not in `server_files`."""
    names = {row["condition"] for row in read_study_games(directory, server_files).values()}
    for name in files.config.conditions:
        with files.location.get_child("conditions", name).prefix_errors():
            validate_condition_name(name, names)


def _describe_bot(bot: Entrant) -> list[str | None]:
    """Unlike `bot.digest`, this is unchanged by a software upgrade or another time limit."""
    code = bot.subprocess_spec.files_digest if bot.spec.is_subprocess else bot.spec.strategy
    return [bot.name, repr(bot.spec.params), code]
