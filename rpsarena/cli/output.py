"""Print a command's result and output directory, and set its exit status."""

import json
import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from rpsarena.cli import EXIT_FORFEITED

if TYPE_CHECKING:
    from rich.console import RenderableType

    from rpsarena.analysis.results import Results

log = logging.getLogger(__name__)


def print_result(
    as_json: bool, build_json: Callable[[], Any], view: Iterable[RenderableType]
) -> None:
    if as_json:
        print(json.dumps(build_json(), indent=1, default=repr))
    else:
        from rpsarena.reporting.terminal.console import print_blocks

        print_blocks(view)


def print_run_results(
    results: Results, as_json: bool, view: Iterable[RenderableType], **extra_json: object
) -> None:
    from rpsarena.storage import results_json

    print_result(as_json, lambda: results_json.build_results_document(results) | extra_json, view)


def finish_run(
    results: Results, as_json: bool, view: Iterable[RenderableType], **extra_json: object
) -> None:
    print_run_results(results, as_json, view, **extra_json)
    finish_command(results.folder, bool(results.faults or results.left_out))


def finish_command(directory: Path | None, has_failures: bool) -> None:
    if directory:
        log.info("Results are in %s", directory)
    if has_failures:
        raise typer.Exit(EXIT_FORFEITED)
