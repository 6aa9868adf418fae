"""Turn a run into results and result files. Shared by the library's functions."""

import logging
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import rpsarena
from rpsarena.analysis.accumulator import ResultAccumulator, Totals
from rpsarena.analysis.match_rows import CompressedMatches
from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.analysis.results import Results
from rpsarena.api.changes import find_edited_bots, log_score_changes
from rpsarena.api.metadata import build_metadata
from rpsarena.core.arrays import Ints
from rpsarena.engine.runner import TournamentRunner
from rpsarena.engine.spec import RunSpec
from rpsarena.storage import result_files
from rpsarena.storage.matches_file import MatchesFile
from rpsarena.storage.result_files import REPORT_NAME, Tables
from rpsarena.storage.run_directory import find_unfinished_directory, get_default_directory

log = logging.getLogger(__name__)

MAX_LOGGED_FAULTS = 10
REPORT_MARKER = b"rpsarena</title>"  # a report.html without it is the user's, and is not updated
ANONYMOUS_MARKER = b'<body class="anonymous">'  # a report with it stays anonymous when updated


def build_pairing_graph(run: TournamentRunner) -> PairingGraph:
    names = [entrant.name for entrant in run.spec.entrants]
    return PairingGraph(
        names, run.spec.challenger_count, run.schedule.pairs, run.spec.options.rules, run.spec.pool
    )


def choose_run_directory(spec: RunSpec, digest: str) -> Path:
    """Return the directory under results/ for a run that has no `out`."""
    directory = get_default_directory(spec.name, digest)
    # A digest covers neither the files that an unsandboxed bot reads, nor a service or a variable.
    has_unhashed_inputs = any(
        bot.spec.is_sandboxed is False or bot.spec.service_access for bot in spec.entrants
    )
    return find_unfinished_directory(directory) if has_unhashed_inputs else directory


def play_and_accumulate(run: TournamentRunner, match_counts: int | Ints) -> Totals:
    """Play until each pairing has `match_counts` matches, and return their totals."""
    run.play_matches(match_counts)
    accumulator = ResultAccumulator(build_pairing_graph(run))
    for matches in run.read_matches():
        accumulator.add_matches(matches)
    return accumulator.totals


def finalize_run(
    run: TournamentRunner,
    build_extra_tables: Callable[[Results], Tables] = lambda _: {},
    with_report: bool = False,
    convert_results: Callable[[Results], Results] = lambda results: results,
) -> Results:
    """Accumulate the run's matches, and write the result files if it has a directory."""
    run.progress.close()
    accumulator = ResultAccumulator(build_pairing_graph(run))
    directory = run.directory
    previous_digests = find_edited_bots(run)
    batches = run.read_matches()
    kept_matches = CompressedMatches()
    if directory:
        result_files.remove_derived_files(directory, run.spec.options.save_moves)
        batches = result_files.write_and_yield_matches(directory, accumulator.graph, batches)
    for matches in batches:
        accumulator.add_matches(matches)
        if not directory:
            kept_matches.add_matches(matches)
    match_batches = MatchesFile(directory, accumulator.graph) if directory else kept_matches
    spec = run.spec.with_options(matches=int(run.schedule.match_counts.max()))
    metadata = build_metadata(spec, run.seed, directory)
    if spec.published:
        metadata["published"] = spec.published.model_dump()
    results = convert_results(
        Results(
            metadata, accumulator, match_batches, run.spec.published, directory, run.played_count
        )
    )
    if directory:
        if run.spec.options.save_moves:
            result_files.write_moves(
                directory, accumulator.graph, run.read_matches(with_moves=True)
            )
        result_files.write_summaries(directory, results, build_extra_tables(results))
        update_report(directory, with_report)
    log_score_changes(run, accumulator, previous_digests)
    if not run.spec.options.progress:  # a command prints the faults with its results
        for fault_summary in islice(results.faults.values(), MAX_LOGGED_FAULTS):
            log.warning("%s", fault_summary)
    if not run.played_count:
        log.info("Nothing to play: reused all %s stored matches.", f"{run.reused_count:,}")
    elif run.reused_count:
        log.info(
            "Reused %s stored matches and played %s.",
            f"{run.reused_count:,}",
            f"{run.played_count:,}",
        )
    return results


def update_report(directory: Path, is_required: bool = False) -> None:
    """Regenerate report.html if it has REPORT_MARKER, or if `is_required`."""
    path = directory / REPORT_NAME
    old_report = path.read_bytes() if path.is_file() else b""
    if is_required or REPORT_MARKER in old_report:
        rpsarena.write_report(directory, anonymous=ANONYMOUS_MARKER in old_report)
