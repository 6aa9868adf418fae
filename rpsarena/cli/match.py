from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rpsarena.cli.flags import JsonFlag, PlotFlag, add_option_flags
from rpsarena.cli.output import finish_run
from rpsarena.config.options import RunOptions
from rpsarena.core.errors import InputError


@add_option_flags(RunOptions, matches="1")
def run_match_command(
    a: Annotated[str, Argument(metavar="A", help="A built-in bot or a file.")],
    b: Annotated[str, Argument(metavar="B", help="Its opponent.")],
    options: dict[str, Any],
    plot: PlotFlag = None,
    repeat: Annotated[int, Option(metavar="N", help="Play the pairing's Nth match.")] = 1,
    from_run: Annotated[
        Path | None,
        Option("--from", metavar="RUN", help="Load A, B and the settings from this run."),
    ] = None,
    trace: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write each round's moves and output.")
    ] = None,
    debug: Annotated[
        bool, Option("--debug", help="Connect A to the terminal, with no time limit.")
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="Name each side's patterns and best predictor.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Play one bot against another.

    \b
      rpsarena match gairps dllu1
      rpsarena match my.py tweak --matches 100 --seed 1
      rpsarena match gairps xgene --plot match.png --explain
      rpsarena match my tweak --from contest --repeat 7 --trace rounds.csv
    """
    from rpsarena import play_match
    from rpsarena.reporting.terminal.faults import DEBUG_HINT
    from rpsarena.reporting.terminal.match import render_explanation, render_match

    if debug and as_json:
        raise InputError("--debug and --json both write to stdout. Use only one of them.")
    result = play_match(
        a,
        b,
        plot=plot,
        repeat=repeat,
        from_run=from_run,
        trace=trace,
        debug=debug,
        explain=explain,
        **options,
    )
    view = [block for block in render_match(result) if not (debug and block == DEBUG_HINT)]
    extra_json: dict[str, object] = {}
    if explain:
        view += render_explanation(result)
        extra_json["patterns"] = {
            name: [pattern._asdict() for pattern in result.patterns(side)]
            for side, name in enumerate(result.names)
        }
        extra_json["best_predictors"] = {
            name: score and score._asdict() for name, score in result.best_predictors.items()
        }
    finish_run(result.results, as_json, view, **extra_json)
