"""The opponents of an environment's episodes."""

from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

from rpsarena.config.options import Options
from rpsarena.core.errors import InputError, suggest_correction
from rpsarena.core.records import Series
from rpsarena.engine.batches import Batch
from rpsarena.engine.preflight import find_load_failures
from rpsarena.engine.workers import LocalWorkerPool, wait_for_result
from rpsarena.loading.entrant import Entrant, assign_unique_names
from rpsarena.loading.resolver import BotLike, BotResolver, Bots

AGENT_NAME = "agent"  # opponents get the seeds of a match against a bot of this name
TRIAL_MATCHES = 2
TRIAL_ROUNDS = 100


class OpponentPool:
    """`bots` are drawn at random. An episode's `opponent` option can also name any other bot."""

    def __init__(self, opponents: Bots, options: Options, uses_lockstep: bool) -> None:
        self._options = options
        self._uses_lockstep = uses_lockstep
        resolver = BotResolver(options)
        entrants = assign_unique_names(resolver.resolve_bots(opponents))
        self.bots = self._run_trials(entrants, [*resolver.load_errors.values()])
        if not self.bots:
            raise InputError("opponents: no bot was given, or none could load.")
        self._bots_by_name = {bot.name: bot for bot in self.bots}
        self._loaded_bots = {(bot.name, bot.digest): bot for bot in self.bots}

    def select_opponent(
        self, reset_options: Mapping[str, Any] | None, other_keys: Collection[str] = ()
    ) -> Entrant | None:
        """Validate the options of `reset`, and return the opponent that they name, if any."""
        valid_keys = ["opponent", *other_keys]
        for key in reset_options or ():
            if key not in valid_keys:
                hint = suggest_correction(str(key), valid_keys)
                hint = hint or f" Valid options: {', '.join(valid_keys)}."
                raise InputError(f"reset: unknown option {key!r}.{hint}")
        opponent = (reset_options or {}).get("opponent")
        return None if opponent is None else self._load_bot(opponent)

    def _load_bot(self, opponent: BotLike) -> Entrant:
        if isinstance(opponent, str) and opponent in self._bots_by_name:
            return self._bots_by_name[opponent]
        bot = BotResolver(self._options).resolve_bot(opponent)
        key = bot.name, bot.digest
        if key not in self._loaded_bots:
            (self._loaded_bots[key],) = self._run_trials((bot,), [])
        if isinstance(opponent, str):
            self._bots_by_name[opponent] = self._loaded_bots[key]
        return self._loaded_bots[key]

    def _run_trials(self, entrants: tuple[Entrant, ...], errors: list[str]) -> list[Entrant]:
        """Return the `entrants` that load."""
        rounds = self._options.rounds
        with closing(LocalWorkerPool(None)) as pool:
            failures = find_load_failures(entrants, rounds, pool, errors)
            bots = [bot for index, bot in enumerate(entrants) if index not in failures]
            if self._uses_lockstep:
                _verify_lockstep(pool, bots, min(rounds, TRIAL_ROUNDS))
        return bots


def _verify_lockstep(pool: LocalWorkerPool, opponents: list[Entrant], rounds: int) -> None:
    """Play a trial batch for the replay check, as an episode cannot be discarded afterwards."""
    series = [Series(0, 1, 0, TRIAL_MATCHES)]
    trials = [
        pool.submit_batch(
            Batch(series, {0: bot, 1: replace(bot, name=AGENT_NAME)}, rounds, 0, False)
        )
        for bot in opponents
        if bot.spec.is_subprocess and bot.spec.can_share
    ]
    for trial in trials:
        wait_for_result(trial)
