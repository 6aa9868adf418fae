"""Find the bots of a stored round robin that would survive in a population."""

from dataclasses import replace
from numbers import Real

import numpy as np

from rpsarena.analysis.evolution.results import Evolution, analyse_evolution
from rpsarena.api.finalize import update_report
from rpsarena.api.paths import validate_image_path
from rpsarena.config.options import DEFAULT_POPULATION_SIZE, DEFAULT_SELECTION_INTENSITY
from rpsarena.config.validation import validate_integer
from rpsarena.core import limits
from rpsarena.core.errors import InputError
from rpsarena.core.files import PathLike
from rpsarena.core.paths import expand_home
from rpsarena.storage.evolution_files import write_evolution
from rpsarena.storage.run_directory import lock_directory
from rpsarena.storage.stored_run import read_metadata, read_run


def simulate_evolution(
    run: PathLike,
    population_size: int = DEFAULT_POPULATION_SIZE,
    selection_intensity: float = DEFAULT_SELECTION_INTENSITY,
    *,
    plot: PathLike | None = None,
) -> Evolution:
    """Write evolution.csv in the directory `run`. `plot` shows the shares over time."""
    population_size = validate_integer(
        "population_size", population_size, limits.MAX_POPULATION_SIZE, min_value=2
    )
    max_intensity = limits.MAX_SELECTION_INTENSITY
    if not (isinstance(selection_intensity, Real) and 0 <= selection_intensity <= max_intensity):
        raise InputError(
            f"selection_intensity: should be from 0 to {max_intensity:,}, "
            f"not {selection_intensity!r}."
        )
    directory, metadata = read_metadata(expand_home(run))
    plot_path = validate_image_path(plot, directory)
    if (bot_count := len(metadata["config"]["bots"])) > limits.MAX_EVOLVED_BOTS:
        raise InputError(
            f"{directory}: {bot_count:,} bots exceed the limit of {limits.MAX_EVOLVED_BOTS:,}."
        )
    with lock_directory(directory):
        stored_run = read_run(directory)
        table = stored_run.cross_table.select_bots(metadata["config"]["bots"])
        missing_count = np.isnan(table.means[np.triu_indices(bot_count, 1)]).sum()
        if missing_count or bot_count < 2:
            run_type = "a sampled ranking" if metadata["command"] == "rank" else "a gauntlet"
            raise InputError(
                f"{directory}: it is {run_type}, which has no full cross-table. `evolve` needs a "
                "round robin: run `rpsarena tournament` on the bots, without --against."
            )
        rounds = metadata["config"]["rounds"]
        evolution = analyse_evolution(
            table, rounds, population_size, selection_intensity, metadata["seed"]
        )
        write_evolution(directory, evolution)
        update_report(directory)
    if plot_path:
        from rpsarena.reporting.plots.report import save_figure

        save_figure(replace(stored_run, evolution=evolution), "evolution", plot_path)
    return evolution
