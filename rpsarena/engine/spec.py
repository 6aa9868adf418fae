"""Everything that determines a run's results."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rpsarena.config.document import ConfigLocation
from rpsarena.config.options import Options
from rpsarena.config.tournament_file import PublishedResults
from rpsarena.core import limits
from rpsarena.core.errors import InputError, normalize_name
from rpsarena.loading.entrant import Entrant, assign_unique_names
from rpsarena.loading.resolver import BotResolver


@dataclass(frozen=True)
class RunSpec:
    name: str
    command: str  # determines the result files
    entrants: tuple[Entrant, ...]
    challenger_count: int  # the length of the prefix of `entrants` that is ranked
    pool: tuple[int, ...] | None  # indices of a gauntlet's opponents; None for a round robin
    options: Options
    published: PublishedResults | None = None
    load_errors: tuple[str, ...] = ()  # of the bots in a directory or glob that cannot load
    skipped_files: tuple[
        tuple[str, str], ...
    ] = ()  # (path, reason) of their files that are not bots
    first_repeat: int = 0

    @property
    def pairing_count(self) -> int:
        if self.pool is None:
            return self.challenger_count * (self.challenger_count - 1) // 2
        shared_count = sum(index < self.challenger_count for index in self.pool)
        return self.challenger_count * len(self.pool) - shared_count * (shared_count + 1) // 2

    @property
    def digest(self) -> str:
        bots = [(entrant.name, entrant.digest) for entrant in self.entrants]
        options = self.options
        settings = options.rules, options.matches, options.seed, self.challenger_count, self.pool
        return hashlib.sha256(repr((bots, settings)).encode()).hexdigest()

    def require_repeats(self) -> None:
        if self.options.matches == 1:
            raise InputError(
                "matches: at least 2 are needed to estimate the sampling error, got 1."
            )

    def with_options(self, **options: Any) -> RunSpec:
        return replace(self, options=replace(self.options, **options))

    def with_excluded_files(self, resolver: BotResolver) -> RunSpec:
        skipped_files = tuple(
            (str(path), reason) for path, reason in resolver.skipped_files.items()
        )
        return replace(
            self, load_errors=tuple(resolver.load_errors.values()), skipped_files=skipped_files
        )

    def with_challengers(self, challengers: Sequence[Entrant]) -> RunSpec:
        """Return a gauntlet of `challengers` against this pool, whose bots keep their names."""
        pool = [self.entrants[index] for index in self.pool or ()]
        entrants = assign_unique_names([*pool, *challengers])
        return replace(
            self,
            entrants=(*entrants[len(pool) :], *pool),
            challenger_count=len(challengers),
            pool=tuple(range(len(challengers), len(entrants))),
        )

    def without_entrants(self, errors: dict[int, str]) -> RunSpec:
        """`errors` maps the index of each entrant to remove to the reason."""
        kept_indices = [index for index in range(len(self.entrants)) if index not in errors]
        new_indices = {old: new for new, old in enumerate(kept_indices)}
        specs = {index: self.entrants[index].spec for index in errors}
        skipped_by_index = {
            index: (spec.source, "it contains no bot")
            for index, spec in specs.items()
            if spec.requires_trial_move
        }
        spec = replace(
            self,
            entrants=tuple(self.entrants[index] for index in kept_indices),
            challenger_count=sum(index < self.challenger_count for index in kept_indices),
            pool=self.pool
            and tuple(new_indices[index] for index in self.pool if index in new_indices),
            published=None if errors else self.published,
            load_errors=(
                *self.load_errors,
                *(errors[index] for index in errors if index not in skipped_by_index),
            ),
            skipped_files=(*self.skipped_files, *skipped_by_index.values()),
        )
        if spec.pairing_count == 0:
            raise InputError("no pairing is left, since too few of the bots can load.")
        return spec


def create_run_spec(
    command: str,
    challengers: Sequence[Entrant],
    pool: Sequence[Entrant] | None,
    options: Options,
    location: ConfigLocation | None = None,
) -> RunSpec:
    """Return a round robin of `challengers`, or with a `pool`, a gauntlet."""
    entrants = list(challengers)
    location = location or ConfigLocation()
    pool_indices = None if pool is None else tuple(_merge_pool(entrants, pool))
    spec = RunSpec(
        name=command,
        command=command,
        entrants=assign_unique_names(entrants),
        challenger_count=len(challengers),
        pool=pool_indices,
        options=options,
    )
    if spec.pairing_count == 0:
        raise location.create_error(f"at least two bots are needed, not {len(entrants)}.")
    if len(entrants) > limits.MAX_BOTS:
        raise location.create_error(
            f"{len(entrants):,} bots exceed the limit of {limits.MAX_BOTS:,}."
        )
    if (match_count := spec.pairing_count * options.matches) > limits.MAX_MATCHES:
        raise location.create_error(
            f"{match_count:,} matches exceed the limit of {limits.MAX_MATCHES:,}."
        )
    return spec


def _merge_pool(entrants: list[Entrant], pool: Iterable[Entrant]) -> Iterable[int]:
    """Append `pool` to `entrants` and yield its indices. A challenger in it enters once."""
    challengers = {
        (normalize_name(bot.name), bot.digest): index for index, bot in enumerate(entrants)
    }
    for bot in pool:
        index = challengers.pop((normalize_name(bot.name), bot.digest), len(entrants))
        if index == len(entrants):
            entrants.append(bot)
        yield index
