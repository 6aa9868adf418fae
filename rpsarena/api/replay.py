"""Score bots against people's recorded moves."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Unpack

from rpsarena.api.paths import validate_image_path
from rpsarena.config.options import ReplayOptions
from rpsarena.config.validation import parse_options
from rpsarena.core.errors import InputError
from rpsarena.core.files import PathLike, create_directory
from rpsarena.core.rng import draw_seed
from rpsarena.engine.preflight import find_load_failures
from rpsarena.engine.workers import LocalWorkerPool
from rpsarena.human.figure_data import compute_figure_data, get_multi_ai_orders
from rpsarena.human.recorded.columns import ColumnMapping, ColumnSelectors
from rpsarena.human.recorded.games import Person, read_people
from rpsarena.human.recorded.row_filter import Where
from rpsarena.human.recorded.sheets import GamesSource
from rpsarena.human.replay import Trajectory, compute_trajectory, replay_games
from rpsarena.human.replay_results import ReplayResult
from rpsarena.human.result_files import write_replay_files
from rpsarena.loading.entrant import Entrant, assign_unique_names
from rpsarena.loading.resolver import BotResolver, Bots


def replay(
    games: GamesSource,
    bots: Bots,
    *,
    columns: ColumnSelectors | None = None,
    codes: str | Sequence[object] | None = None,
    both_sides: bool = False,
    where: Where | None = None,
    plot: PathLike | None = None,
    **options: Unpack[ReplayOptions],
) -> ReplayResult:
    """Score each bot on each person in `games`: a path, or a DataFrame.

    `columns` maps any of player, game, round, move and opponent_move to a header or a position
    from 1. Player and game also take several columns, as a list or a comma-separated string.
    `where` maps columns to the value, or values, of the rows to keep.
    `plot` gets the Multi-AI paper's figures, for the first Multi-AI or else the first bot.
    """
    settings = parse_options(ReplayOptions, options)
    plot_path = validate_image_path(plot, settings.out)
    all_people = read_people(games, ColumnMapping(columns, codes, both_sides, where))
    people = [person for person in all_people if person.games]
    resolver = BotResolver(settings)
    entrants = assign_unique_names(resolver.resolve_bots(bots))
    max_rounds = max(game.shape[1] for person in people for game in person.games)
    seed = draw_seed() if settings.seed is None else settings.seed
    create_directory(settings.out)
    with closing(LocalWorkerPool(settings.workers)) as pool:
        failures = find_load_failures(entrants, max_rounds, pool, [*resolver.load_errors.values()])
        loaded_bots = [bot for index, bot in enumerate(entrants) if index not in failures]
        if not loaded_bots:
            raise InputError("bots: none of the bots could be loaded.")
        result = ReplayResult(
            people=people,
            rows=replay_games(pool, loaded_bots, people, seed),
            seed=seed,
            skipped=sum(person.skipped_round_count for person in all_people),
            left_out=[*resolver.load_errors.values(), *failures.values()],
            folder=settings.out,
        )
        if settings.out:
            write_replay_files(settings.out, result)
        if plot_path:
            plotted_bot = next(filter(get_multi_ai_orders, loaded_bots), loaded_bots[0])
            _write_plot(pool, plotted_bot, result, plot_path)
    return result


def _write_plot(pool: LocalWorkerPool, bot: Entrant, result: ReplayResult, path: Path) -> None:
    from rpsarena.reporting.plots.multi_ai import plot_multi_ai_figures

    def replay_person(person: Person) -> Trajectory:
        return compute_trajectory(pool, bot, person, result.seed)

    scores = [row.score for row in result.rows if row.bot == bot.name]
    plot_multi_ai_figures(
        compute_figure_data(pool, bot, result.people, scores, result.seed, replay_person), path
    )
