"""Yield the sheets of games in files or a DataFrame."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from rpsarena.core import limits
from rpsarena.core.errors import InputError, format_list
from rpsarena.core.files import PathLike
from rpsarena.core.paths import expand_home
from rpsarena.core.spreadsheets import Row, Sheet, open_sheets
from rpsarena.human.recorded.files import (
    InputFile,
    extract_files,
    list_files,
    validate_file_format,
)
from rpsarena.human.recorded.header import HeaderDetector

log = logging.getLogger(__name__)

DATA_FRAME_LOCATION = "DataFrame"


class DataFrame(Protocol):
    """A pandas or Polars DataFrame. Neither library is imported."""

    @property
    def columns(self) -> Any: ...


type GamesSource = PathLike | DataFrame


def get_location(source: GamesSource) -> str:
    if isinstance(source, str | os.PathLike):
        return str(expand_home(source))
    return DATA_FRAME_LOCATION


def read_sheets(source: GamesSource, detector: HeaderDetector) -> Iterator[tuple[str, Sheet]]:
    """Yield a unique label and each sheet, whose rows must be read before the next is requested."""
    if not isinstance(source, str | os.PathLike):
        yield DATA_FRAME_LOCATION, _convert_data_frame(source)
        return
    label_counts = Counter[str]()
    for path in list_files(expand_home(source)):
        with extract_files(path) as files:
            for file in _select_members(path, files, detector):
                for sheet in _read_file(file, detector):
                    label = file.path.name if sheet.name == file.path.stem else sheet.name
                    label_counts[label] += 1
                    suffix = f" {label_counts[label]}" if label_counts[label] > 1 else ""
                    yield label + suffix, sheet


def _open_file(file: InputFile, detector: HeaderDetector) -> AbstractContextManager[list[Sheet]]:
    validate_file_format(file)
    return open_sheets(
        file.path,
        limits.MAX_GAMES_FILE_BYTES,
        detector.score_row,
        allow_space_separator=True,
        content_path=file.content_path,
    )


def _filter_sheets(sheets: list[Sheet], detector: HeaderDetector) -> list[Sheet]:
    """Return the sheets with both moves in a row, or else those with a row for each player."""
    return [sheet for sheet in sheets if detector.has_move_columns(sheet.header)] or [
        sheet for sheet in sheets if detector.has_player_row_columns(sheet.header)
    ]


def _select_members(
    path: Path, files: list[InputFile], detector: HeaderDetector
) -> list[InputFile]:
    """Omit an archive's other tables, such as a codebook, as for the sheets of a workbook."""
    if len(files) == 1:
        return files
    selected = []
    ignored = []
    for file in files:
        with _open_file(file, detector) as sheets:
            if _filter_sheets(sheets, detector):
                selected.append(file)
            else:
                ignored.append(file.path.name)
    if selected and ignored:
        log.warning("%s: these files lack the move columns: %s.", path, format_list(ignored))
    return selected or files


def _read_file(file: InputFile, detector: HeaderDetector) -> Iterator[Sheet]:
    with _open_file(file, detector) as sheets:
        if not sheets:
            raise InputError(f"{file.path}: the file is empty.")
        selected = _filter_sheets(sheets, detector) or sheets[:1]
        if ignored := [sheet.name for sheet in sheets if sheet not in selected]:
            log.warning(
                "%s: these sheets lack the move columns: %s.", file.path, format_list(ignored)
            )
        yield from selected


def _convert_data_frame(frame: Any) -> Sheet:
    """Return `frame` as the sheet that its CSV file would be, with the header on line 1."""
    if hasattr(frame, "itertuples"):
        if levels := [name for name in frame.index.names if name and name not in frame.columns]:
            frame = frame.reset_index(levels)
        rows = frame.itertuples(index=False, name=None)
    elif hasattr(frame, "iter_rows"):
        rows = frame.iter_rows()
    else:
        raise InputError(
            f"games: expected a path, or a pandas or Polars DataFrame, got {type(frame).__name__}."
        )
    if not (header := _format_row(frame.columns)):
        raise InputError(f"{DATA_FRAME_LOCATION}: it has no columns.")
    body = enumerate(map(_format_row, rows), 2)
    return Sheet(DATA_FRAME_LOCATION, DATA_FRAME_LOCATION, header, 1, body, [])


def _format_row(cells: Iterable[object]) -> Row:
    return [cell if isinstance(cell, str) else _format_value(cell) for cell in cells]


def _format_value(value: object) -> str:
    text = str(value)
    return "" if text in ("None", "nan", "<NA>", "NaT") else text
