"""Play the matches of one pairing."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from rpsarena.analysis.match import MatchResult
from rpsarena.api.finalize import finalize_run
from rpsarena.api.paths import validate_image_path, validate_output_path
from rpsarena.api.predictors import find_best_predictors
from rpsarena.config.options import Options, RunOptions
from rpsarena.config.validation import parse_options, validate_integer
from rpsarena.core import limits
from rpsarena.core.arrays import Bytes, Floats
from rpsarena.core.errors import InputError
from rpsarena.core.files import PathLike
from rpsarena.core.paths import expand_home
from rpsarena.core.rng import derive_match_seed
from rpsarena.engine.match_runner import MatchRunner
from rpsarena.engine.runner import TournamentRunner
from rpsarena.engine.session import MatchSetup, play_single_match
from rpsarena.engine.spec import create_run_spec
from rpsarena.loading.entrant import Entrant, assign_unique_names
from rpsarena.loading.resolver import BotLike, BotResolver
from rpsarena.storage.trace import Trace

MAX_RETURNED_ROUNDS = 100_000  # `moves` covers the first matches, up to about this many rounds


def play_match(
    a: BotLike,
    b: BotLike,
    *,
    plot: PathLike | None = None,
    repeat: int = 1,
    from_run: PathLike | None = None,
    trace: PathLike | None = None,
    debug: bool = False,
    explain: bool = False,
    **options: Unpack[RunOptions],
) -> MatchResult:
    """Play `matches` matches (default 1) of `a` against `b`, starting at match number `repeat`.

    `from_run` loads the settings, and the bots named `a` and `b`, from a stored run. `plot` is an
    image and `trace` a CSV file of the first match. `debug` connects `a` to the terminal.
    `explain` fills `best_predictors`.
    """
    stored_run = None
    if from_run:
        from rpsarena.api.stored_settings import StoredSettings

        stored_run = StoredSettings(expand_home(from_run))
    stored_options = stored_run.options if stored_run else {}
    settings = parse_options(RunOptions, options, matches=1, **stored_options)
    plot_path = validate_image_path(plot, settings.out)
    trace_path = validate_output_path(trace, (".csv",), settings.out)
    repeat = validate_integer("repeat", repeat, limits.MAX_MATCHES_PER_PAIRING)
    if stored_run:
        stored_run.warn_if_new_repeat(repeat)
        bots = [stored_run.resolve_bot(name, settings) for name in (a, b)]
    else:
        bots = [BotResolver(settings).resolve_bot(bot) for bot in (a, b)]
    bot_a, bot_b = assign_unique_names(bots)
    if debug:
        bot_a = _enable_debugging(bot_a, settings)
    spec = create_run_spec("match", [bot_a], [bot_b], settings)
    with TournamentRunner(replace(spec, first_repeat=repeat - 1)) as run:
        if trace_path or debug:
            _trace_first_match(run, trace_path)
        max_match_count = max(1, MAX_RETURNED_ROUNDS // settings.rounds)
        run.play_matches(min(settings.matches, max_match_count), with_moves=True)
        moves = [
            matches.get_played_moves(row)
            for matches in run.read_matches(with_moves=True)
            for row in range(len(matches.repeat))
        ]
        run.play_matches()
        results = finalize_run(run)
        traces = _trace_gairps(run, moves[0]) if plot_path else {}
    best_predictors = {}
    if explain:
        scores = find_best_predictors(moves, settings, run.seed)
        best_predictors = dict(zip((bot_a.name, bot_b.name), scores, strict=True))
    match = MatchResult(results, moves, traces, best_predictors)
    if plot_path:
        from rpsarena.reporting.plots.match import plot_match

        plot_match(match, plot_path)
    return match


def _enable_debugging(bot: Entrant, options: Options) -> Entrant:
    if not bot.spec.is_subprocess:
        raise InputError(
            f"debug applies to the first bot, but {bot.name} is compiled. Name your bot first."
        )
    if options.matches > 1:
        raise InputError(
            f"debug requires matches=1, got {options.matches}. Select a match with --repeat."
        )
    return replace(bot, spec=replace(bot.subprocess_spec, is_debugged=True))


def _trace_first_match(run: TournamentRunner, trace_path: Path | None) -> None:
    bot_a, bot_b = run.spec.entrants
    side_step = 1 if bot_a.name < bot_b.name else -1  # sides are assigned by name
    trace = Trace()

    def record_round(round_index: int, moves: list[int], outputs: list[str]) -> None:
        trace.add_round(round_index, moves[::side_step], outputs[::side_step])

    with closing(MatchRunner(run.spec.options.rounds, observer=record_round)) as runner:
        run.play_first_match(runner)
    if trace_path:
        trace.write_csv(trace_path)


def _trace_gairps(run: TournamentRunner, moves: Bytes) -> dict[int, Floats]:
    """Replay `moves` to each GAiRPS side with its original seed, and return its trace by side."""
    runner = MatchRunner(run.spec.options.rounds, slot_count=1)
    opponent = runner.create_external_player(side=0)
    bots = run.spec.entrants
    traces = {}
    for side, bot in enumerate(bots):
        if bot.spec.strategy == "gairps":
            player = runner.create_player(bot, 1, traced=True)
            opponent.load_recorded_game(moves[1 - side], moves[side])
            seed = derive_match_seed(run.seed, bot.name, bots[1 - side].name, run.spec.first_repeat)
            play_single_match(runner, MatchSetup([opponent, player], [0, seed]), moves.shape[1])
            traces[side] = player.strategy_state.trace
    return traces
