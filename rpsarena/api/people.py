"""Measure how people play in recorded games."""

from collections.abc import Sequence
from typing import Unpack

from rpsarena.api.paths import validate_image_path
from rpsarena.config.options import OutputOptions
from rpsarena.config.validation import parse_options, validate_integer
from rpsarena.core import limits
from rpsarena.core.files import PathLike, create_directory
from rpsarena.human.group import PeopleResult
from rpsarena.human.recorded.columns import ColumnMapping, ColumnSelectors
from rpsarena.human.recorded.games import read_people
from rpsarena.human.recorded.row_filter import Where
from rpsarena.human.recorded.sheets import GamesSource
from rpsarena.human.result_files import write_people_files


def measure_people(
    games: GamesSource,
    *,
    columns: ColumnSelectors | None = None,
    codes: str | Sequence[object] | None = None,
    both_sides: bool = False,
    where: Where | None = None,
    block_size: int | None = None,
    plot: PathLike | None = None,
    **options: Unpack[OutputOptions],
) -> PeopleResult:
    """Measure the habits of each person, and of the group, in `games`: a path, or a DataFrame.

    `columns` maps any of player, game, round, move, opponent_move, condition and response_time to
    a header or a position from 1. Player, game and condition also take several columns, as a list
    or a comma-separated string. `where` maps columns to the value, or values, of the rows to keep.
    `block_size` is the number of rounds in each block of the learning curves.
    The figure goes to `plot`, or else into `out`.
    """
    output_directory = parse_options(OutputOptions, options).out
    default_plot = output_directory and output_directory / "people.png"
    plot_path = validate_image_path(plot or default_plot, output_directory)
    if block_size is not None:
        block_size = validate_integer("block_size", block_size, limits.MAX_ROUNDS)
    mapping = ColumnMapping(columns, codes, both_sides, where, read_annotations=True)
    all_people = read_people(games, mapping)
    people = [person for person in all_people if person.games]
    result = PeopleResult(
        people,
        sum(person.skipped_round_count for person in all_people),
        output_directory,
        block_size,
    )
    if output_directory:
        create_directory(output_directory)
        write_people_files(output_directory, result)
    if plot_path:
        from rpsarena.reporting.plots.people import plot_people

        plot_people(result, plot_path)
    return result
