"""Write the HTML report of a finished run, or one of its figures."""

from pathlib import Path

from jinja2 import UndefinedError

from rpsarena.api.paths import validate_image_path
from rpsarena.config.validation import is_file_like_name
from rpsarena.core.errors import InputError
from rpsarena.core.files import IMAGE_SUFFIXES, PathLike, create_directory
from rpsarena.core.outputs import write_text_output
from rpsarena.core.paths import expand_home
from rpsarena.reporting.html.anonymize import anonymize_run
from rpsarena.reporting.html.report import render_page
from rpsarena.storage.read_errors import translate_read_errors
from rpsarena.storage.result_files import REPORT_NAME
from rpsarena.storage.stored_run import StoredRun, read_run

FIGURES = ("standings", "cross-table", "scores")


def write_report(
    folder: PathLike,
    out: PathLike | None = None,
    *,
    figure: str | None = None,
    anonymous: bool = False,
) -> Path:
    """Write report.html in the run directory `folder`, or to `out`: a directory or an .html file.

    With `figure`, write only that figure, to a PNG, SVG or PDF file.
    """
    directory = expand_home(folder)
    out = expand_home(out) if out else None
    run = read_run(directory)
    if anonymous:
        run = anonymize_run(run)
    if figure or Path(out or "").suffix.lower() in IMAGE_SUFFIXES:
        return _write_figure(run, figure, out or directory / f"{figure}.png")
    with translate_read_errors(directory):
        try:
            page = render_page(run)
        except UndefinedError as error:
            raise LookupError from error
    path = out or directory
    if path.suffix.lower() not in (".html", ".htm"):
        if is_file_like_name(path):
            raise InputError(f"{path}: a report is a web page, so its name should end in .html.")
        path /= REPORT_NAME
    create_directory(path.parent)
    write_text_output(path, page)
    return path


def _write_figure(run: StoredRun, figure: str | None, path: Path) -> Path:
    from rpsarena.reporting.plots.report import save_figure

    if figure not in FIGURES:
        raise InputError(
            f"{path}: an image requires --figure, with one of {', '.join(FIGURES)}. "
            "The whole report's name should end in .html."
        )
    validate_image_path(path, path.parent)
    create_directory(path.parent)
    save_figure(run, str(figure), path)
    return path
