"""The files that `replay` and `people` write."""

from pathlib import Path
from typing import Any

from rpsarena.core.errors import InputError
from rpsarena.core.files import translate_write_errors
from rpsarena.human.group import BlockMeasure, ConditionMeasure, GroupMeasure, PeopleResult
from rpsarena.human.recorded.files import InputFile, is_result_file
from rpsarena.human.recorded.games import Person
from rpsarena.human.replay import ReplayRow
from rpsarena.human.replay_results import ReplayResult
from rpsarena.storage.csv_files import write_csv
from rpsarena.storage.results_json import FORMAT_VERSION, write_json


def _build_common_json(people: list[Person], skipped_round_count: int) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "players": len(people),
        "games": sum(len(person.games) for person in people),
        "skipped_rounds": skipped_round_count,
    }


def build_replay_json(result: ReplayResult) -> dict[str, Any]:
    return _build_common_json(result.people, result.skipped) | {
        "seed": result.seed,
        "move_shares": [row._asdict() for row in result.move_shares],
        "scores": [row._asdict() for row in result.scores],
        "faults": [row._asdict() for row in result.faults],
        "left_out": result.left_out,
    }


def write_replay_files(directory: Path, result: ReplayResult) -> None:
    """Write replay.csv and replay.json. Only the JSON file lists the faults."""
    omitted_columns = ["fault"] if any(row.games > 1 for row in result.rows) else ["fault", "games"]
    columns = [name for name in ReplayRow._fields if name not in omitted_columns]
    rows = ([getattr(row, name) for name in columns] for row in result.rows)
    write_csv(directory / "replay.csv", columns, rows)
    write_json(directory / "replay.json", build_replay_json(result))


def build_people_json(result: PeopleResult) -> dict[str, Any]:
    return _build_common_json(result.people, result.skipped) | {
        "group": [row._asdict() for row in result.group],
        "conditions": [row._asdict() for row in result.conditions],
        "blocks": [row._asdict() for row in result.blocks],
        "patterns": [row._asdict() for row in result.patterns],
    }


def write_people_files(directory: Path, result: PeopleResult) -> None:
    # Experiment software also uses these names, for files that must not be overwritten.
    for path, header, rows in (
        (directory / "conditions.csv", ConditionMeasure._fields, result.conditions),
        (directory / "blocks.csv", BlockMeasure._fields, result.blocks),
    ):
        is_earlier_result = is_result_file(InputFile(path, path))
        if rows and path.exists() and not is_earlier_result:
            raise InputError(f"{path}: it is not an output of `people`. Choose another --out.")
        if rows:
            write_csv(path, header, rows)
        elif is_earlier_result:  # it would contradict the other files
            with translate_write_errors(path):
                path.unlink()
    write_csv(directory / "players.csv", [*result.players[0]], map(dict.values, result.players))
    write_csv(directory / "group.csv", GroupMeasure._fields, result.group)
    write_json(directory / "people.json", build_people_json(result))
