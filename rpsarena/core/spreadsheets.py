"""Read CSV files with any common separator and encoding, and xlsx workbooks.

Rows are read lazily, so memory use does not depend on the file's length.
"""

import csv
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, TextIO

from rpsarena.core.errors import InputError

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # those that Excel writes
MAX_TITLE_ROWS = 100
SAMPLE_BYTES = 2**16
SENTINEL_LINE = "\uffff"  # a Unicode noncharacter
XLSX_ERRORS = zipfile.BadZipFile, zlib.error, KeyError, ValueError, SyntaxError, EOFError, OSError

Row = list[str]
NumberedRow = tuple[int, Row]  # the line number and the cells
RowScorer = Callable[[Row], Any]  # the first row with the maximum score is the header


class Sheet(NamedTuple):
    name: str  # the file's stem, or the worksheet's title if the workbook has several
    location: str  # the path and worksheet, for error messages
    header: Row
    header_line: int
    rows: Iterator[NumberedRow]  # below the header
    preamble: list[NumberedRow]  # above the header
    separator: str = ","


@contextmanager
def open_sheets(
    path: Path,
    max_bytes: int,
    score_row: RowScorer,
    *,
    allow_space_separator: bool = False,
    content_path: Path | None = None,
) -> Iterator[list[Sheet]]:
    """Yield the non-empty sheets by descending score of their header rows.

    `content_path` is read instead of `path` if it is given, as for an extracted archive member.
    """
    content_path = content_path or path
    with _translate_read_errors(path), content_path.open("rb") as file:
        _validate_size(path, content_path.stat().st_size, max_bytes)
        if path.suffix.lower() == ".xlsx":
            sheets = _read_workbook(path, file, max_bytes, score_row)
            yield sorted(sheets, key=lambda sheet: score_row(sheet.header), reverse=True)
        else:
            with content_path.open(encoding=_detect_encoding(file), newline="") as text:
                yield list(_read_csv(path, text, score_row, allow_space_separator))


@contextmanager
def _translate_read_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{path}: it is not text in one encoding. Save it as CSV UTF-8.") from None
    except csv.Error as error:
        raise InputError(f"{path}: invalid CSV, possibly an unclosed quote: {error}.") from None


def _validate_size(path: Path, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InputError(f"{path}: its size of {size:,} bytes exceeds the limit of {max_bytes:,}.")


def _detect_encoding(file: BinaryIO) -> str:
    """Detect the encoding from the first block that contains non-ASCII bytes."""
    while (sample := file.read(SAMPLE_BYTES)).isascii():
        if not sample:
            return "utf_8"
    from charset_normalizer import from_bytes

    while not sample[-2:].isascii() and (suffix := file.read(2)):  # end on a character boundary
        sample += suffix
    match = from_bytes(sample, cp_isolation=ENCODINGS, threshold=1).best()
    return match.encoding if match else "utf_8"


def _create_reader(lines: Iterable[str], separator: str) -> Reader:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _read_csv(path: Path, text: TextIO, score_row: RowScorer, allow_space: bool) -> Iterator[Sheet]:
    lines = (line.removeprefix("\ufeff") for line in text)  # concatenated files have several BOMs
    head = list(islice(lines, MAX_TITLE_ROWS))
    line_counts = {separator: sum(separator in line for line in head) for separator in SEPARATORS}
    # A space is the separator only if most lines contain no other.
    space_count = sum(" " in line for line in head)
    if allow_space and space_count > 2 * max(line_counts.values()):
        line_counts[" "] = space_count
    candidates = []
    for start in (index for index, line in enumerate(head) if line.strip()):
        for separator, line_count in line_counts.items():
            with suppress(csv.Error):  # an unclosed quote in a title invalidates only that row
                row = next(_create_reader(head[start:], separator))
                candidates.append(((score_row(row), line_count), start, separator))
    if candidates:
        _, start, separator = max(candidates, key=lambda candidate: candidate[0])
        preamble = [next(_create_reader([line], separator)) for line in head[:start]]
        rows = _parse_lines(path, chain(head[start:], lines), separator, start)
        line_number, header = next(rows, (1, []))
        yield Sheet(
            path.stem, str(path), header, line_number, rows, list(enumerate(preamble, 1)), separator
        )


def _parse_lines(
    path: Path, lines: Iterable[str], separator: str, line_offset: int
) -> Iterator[NumberedRow]:
    """Yield numbered rows. An unclosed quote is detected when its cell includes the sentinel."""
    reader = _create_reader(chain(lines, [SENTINEL_LINE]), separator)
    line = line_offset
    with _translate_read_errors(path):  # the rows may be consumed outside `open_sheets`' frame
        for row in reader:
            if not (row and row[-1].endswith(SENTINEL_LINE)):
                yield (line := line_offset + reader.line_num), row
            elif row != [SENTINEL_LINE]:
                raise InputError(f"{path}, line {line + 1}: a quote is opened and never closed.")


def _read_workbook(
    path: Path, file: BinaryIO, max_bytes: int, score_row: RowScorer
) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    # openpyxl warns about each style that it does not support.
    with _translate_xlsx_errors(path), warnings.catch_warnings(action="ignore"):
        _validate_size(
            path, sum(part.file_size for part in zipfile.ZipFile(file).filelist), max_bytes
        )
        worksheets = load_workbook(file, read_only=True, data_only=True).worksheets
    for worksheet in worksheets:
        rows = enumerate(_read_worksheet(path, worksheet), 1)
        head = [(line, row) for line, row in islice(rows, MAX_TITLE_ROWS) if any(row)]
        if head:
            start = max(range(len(head)), key=lambda index: score_row(head[index][1]))
            line, header = head[start]
            name = worksheet.title if len(worksheets) > 1 else path.stem
            location = f"{path}, sheet {worksheet.title}"
            yield Sheet(name, location, header, line, chain(head[start + 1 :], rows), head[:start])


def _read_worksheet(path: Path, worksheet: Any) -> Iterator[Row]:
    worksheet.reset_dimensions()  # incorrect stored dimensions would truncate the sheet
    with _translate_xlsx_errors(path):
        for row in worksheet.values:
            yield ["" if cell is None else str(cell) for cell in row]


@contextmanager
def _translate_xlsx_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except XLSX_ERRORS:
        raise InputError(f"{path}: it cannot be read as xlsx. Save it again, or as CSV.") from None
