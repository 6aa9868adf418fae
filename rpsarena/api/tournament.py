"""Run a tournament, or reproduce a published one."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from rpsarena.analysis.results import Results
from rpsarena.api.finalize import choose_run_directory, finalize_run
from rpsarena.config.builtin import get_builtin_configs
from rpsarena.config.document import ConfigLocation
from rpsarena.config.options import Options, RankOptions, RunOptions
from rpsarena.config.tournament_file import TournamentFile, read_config
from rpsarena.config.validation import parse_options
from rpsarena.core.errors import InputError
from rpsarena.core.files import PathLike
from rpsarena.engine.runner import TournamentRunner
from rpsarena.engine.spec import RunSpec, create_run_spec
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.resolver import BotResolver, Bots, normalize_bot_list
from rpsarena.storage.result_files import Tables

log = logging.getLogger(__name__)

REPRODUCTION_MATCHES = 100


def run_tournament(
    bots: Bots, against: Bots = (), *, keep: bool = False, **options: Unpack[RunOptions]
) -> Results:
    """Play a config, a round robin of `bots`, or a gauntlet against the pool `against`.

    With `keep` and no `out`, the run is stored under results/, as the command does.
    """
    spec = resolve_run_spec("tournament", bots, against, options)
    if keep and not spec.options.out:
        spec = spec.with_options(out=choose_run_directory(spec, _shorten_ladders(spec).digest))
    with TournamentRunner(spec) as run:
        run.play_matches()
        return finalize_run(run)


def _shorten_ladders(spec: RunSpec) -> RunSpec:
    """Keep two versions, so that a run's default directory stays the same after more commits."""
    indices = [index for index, bot in enumerate(spec.entrants) if bot.version and bot.is_optional]
    return spec.without_entrants(dict.fromkeys(indices[2:], ""))


def reproduce(config: PathLike = "ectia2019", **options: Unpack[RunOptions]) -> Results:
    """Play a published tournament with more matches. The result's `paper` checks its figures."""
    if not (config_and_location := read_config(config)):
        names = ", ".join(get_builtin_configs())
        raise InputError(f"'{config}' is not a config. The built-in configs are: {names}.")
    spec = _build_run_spec(
        "tournament", *config_and_location, [], options, matches=REPRODUCTION_MATCHES
    )
    if not spec.published:
        raise InputError(f"{config}: the config has no `published` figures for a round robin.")
    spec.require_repeats()
    with TournamentRunner(spec) as run:
        run.play_matches()
        return finalize_run(run, _build_paper_tables)


def resolve_run_spec(
    command: str, bots: Bots, against: Bots, options: Mapping[str, Any]
) -> RunSpec:
    """Return the spec for `bots`, which may be a single config."""
    bots = normalize_bot_list(bots)
    config_and_location = read_config(bots[0]) if len(bots) == 1 else None
    config, location = config_and_location or (TournamentFile(bots=bots), ConfigLocation())
    return _build_run_spec(command, config, location, normalize_bot_list(against), options)


def _build_run_spec(
    command: str,
    config: TournamentFile,
    location: ConfigLocation,
    against: Bots,
    options: Mapping[str, Any],
    **defaults: Any,
) -> RunSpec:
    file_options = config.resolve_options(location)
    options_type = RankOptions if command == "rank" else RunOptions
    settings = parse_options(options_type, options, **file_options | defaults)
    resolver = BotResolver(replace(settings, time_limit=options.get("time_limit")))
    bots_location = location.get_child("bots") if location.path else location

    def resolve_bots(bots: Bots, location: ConfigLocation) -> list[Entrant]:
        # A definition's time limit overrides the tournament file's.
        entrants = resolver.resolve_bots(bots, location)
        return [bot.with_time_limit(bot.spec.time_limit or settings.time_limit) for bot in entrants]

    challengers = resolve_bots(config.bots, bots_location)
    pool = None
    if against:
        pool = resolve_bots(against, ConfigLocation())
    elif config.against is not None:
        pool = resolve_bots(config.against, location.get_child("against"))
    spec = create_run_spec(command, challengers, pool, settings, bots_location)
    if published := config.published if pool is None else None:
        if set(published.matches_won_pct) != {bot.name for bot in spec.entrants}:
            raise location.get_child("published").create_error(
                "matches_won_pct should name exactly the bots in `bots`."
            )
        if settings.rounds != (paper_rounds := Options(**file_options).rounds):
            log.warning("The paper's figures are for %d rounds, so ours will differ.", paper_rounds)
    name = config.name or (location.path.stem if location.path else command)
    return replace(spec, name=name, published=published).with_excluded_files(resolver)


def _build_paper_tables(results: Results) -> Tables:
    assert results.paper
    return {"figures.csv": results.paper.figures(), "claims.csv": results.paper.verdicts()}
