import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rpsarena.cli.flags import JsonFlag, PlotFlag
from rpsarena.cli.output import print_result
from rpsarena.config.options import DEFAULT_POPULATION_SIZE, DEFAULT_SELECTION_INTENSITY

log = logging.getLogger(__name__)

PopulationSizeFlag = Annotated[
    int, Option(metavar="N", help="Individuals, for alpha-rank and the Moran process.")
]
SelectionIntensityFlag = Annotated[
    float, Option(metavar="X", help="Fitness is exp(X * mean score per round).")
]


def run_evolve_command(
    run: Annotated[Path, Argument(metavar="RUN", help="The directory of a finished round robin.")],
    population_size: PopulationSizeFlag = DEFAULT_POPULATION_SIZE,
    selection_intensity: SelectionIntensityFlag = DEFAULT_SELECTION_INTENSITY,
    plot: PlotFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Show which bots of a round robin survive in a population.

    \b
      rpsarena tournament ectia2019 --out run
      rpsarena evolve run
    """
    import rpsarena
    from rpsarena.reporting.terminal.evolution import render_evolution

    evolution = rpsarena.simulate_evolution(run, population_size, selection_intensity, plot=plot)
    rows = [row._asdict() for row in evolution.rows]
    print_result(as_json, lambda: asdict(evolution) | {"rows": rows}, render_evolution(evolution))
    log.info("evolution.csv is in %s, and `rpsarena report` draws it.", run)
