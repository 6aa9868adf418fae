"""The options of a run: flags, library keywords and keys of a tournament file.

`Options` declares each one's default, bounds and help. The TypedDicts declare which of them each
command accepts. This module imports nothing slow, because `--help` needs it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from rpsarena.core import limits
from rpsarena.core.files import PathLike
from rpsarena.core.game import Rules, compute_default_tie_band

DEFAULT_MARGIN = 5  # of `compare`, in points per match
DEFAULT_POPULATION_SIZE = 50  # of `evolve`
DEFAULT_SELECTION_INTENSITY = 10.0
DEFAULT_TOP = 20  # of `rank`
BUDGET_PER_BOT = 15  # matches in the default budget of `rank`
BUDGET_PER_TOP_BOT = 200  # additional matches for each of the `top` bots
TUNING_BASE_BUDGET = 1000  # matches in the default budget of `tune`
TUNING_BUDGET_PER_OPPONENT = 20  # additional matches for each opponent


class OptionMetadata(NamedTuple):
    help: str  # empty if the option has no flag
    metavar: str | None
    in_file: bool  # whether a tournament file can set it
    bounds: dict[str, float]  # keyword arguments of `pydantic.Field`


def declare_option(
    default: Any, help: str, metavar: str | None = None, in_file: bool = False, **bounds: float
) -> Any:
    metadata = OptionMetadata(help, metavar, in_file, bounds)
    return field(default=default, metadata={"option": metadata})


@dataclass(frozen=True)
class Options:
    rounds: int = declare_option(
        1000, "Rounds in a match.", "N", in_file=True, ge=1, le=limits.MAX_ROUNDS
    )
    matches: int = declare_option(
        10,
        "Matches for each pairing.",
        "N",
        in_file=True,
        ge=1,
        le=limits.MAX_MATCHES_PER_PAIRING,
    )
    tie_band: int | None = declare_option(
        None,
        "The largest lead that is a tie.",
        "N",
        in_file=True,
        ge=0,
        le=limits.MAX_ROUNDS,
    )
    seed: int | None = declare_option(
        None, "The seed of all random numbers.", "N", in_file=True, ge=0, le=limits.MAX_SEED
    )
    workers: int | None = declare_option(
        None, "Matches to play in parallel.", "N", ge=1, le=limits.MAX_WORKERS
    )
    time_limit: float | None = declare_option(
        None,
        "The time limit of each of your bots, per match.",
        "SECONDS",
        in_file=True,
        gt=0,
        le=limits.MAX_TIME_LIMIT_SECONDS,
    )
    out: Path | None = declare_option(None, "The output directory.", "DIR")
    fresh: bool = declare_option(False, "Start a new directory instead of reusing stored matches.")
    save_moves: bool = declare_option(
        False, "Also write moves.csv (without --out, under results/)."
    )
    scheduler: str | None = declare_option(None, "Play on this Dask cluster.", "ADDRESS")
    trust: bool = declare_option(False, "Run your bots without the sandbox, with your permissions.")
    allow_read: list[str] | None = declare_option(
        None,
        "A data file, directory or glob for the bots that name it; can be repeated.",
        "PATH",
        in_file=True,
    )
    allow_network: bool = declare_option(
        False, "Grant network access to the bots whose definitions have `network: true`."
    )
    allow_env: list[str] | None = declare_option(
        None, "A variable for the bots that list it under `env`; can be repeated.", "NAME"
    )
    python: str | None = declare_option(
        None, "Run your Python bots with this interpreter.", "PYTHON", in_file=True
    )
    adapter: Path | None = declare_option(
        None, "Your file that defines adapt(module).", "FILE", in_file=True
    )
    progress: bool = declare_option(False, "")

    @property
    def rules(self) -> Rules:
        band = compute_default_tie_band(self.rounds) if self.tie_band is None else self.tie_band
        return Rules(self.rounds, band)


OPTION_METADATA: dict[str, OptionMetadata] = {
    option.name: option.metadata["option"] for option in fields(Options)
}
OPTION_TYPES: dict[str, Any] = Options.__annotations__


class BotOptions(TypedDict, total=False):
    time_limit: float | None
    trust: bool
    allow_read: PathLike | Sequence[PathLike] | None
    allow_network: bool
    allow_env: str | Sequence[str] | None
    python: str | None
    adapter: PathLike | None


class OutputOptions(TypedDict, total=False):
    out: PathLike | None


class SeedOptions(TypedDict, total=False):
    seed: int | None


class EnvOptions(BotOptions, total=False):
    rounds: int


class CheckOptions(EnvOptions, SeedOptions):
    pass


class PlayOptions(CheckOptions, OutputOptions):
    pass


class BotAndSeedOptions(BotOptions, SeedOptions):
    pass


class StudyOptions(BotAndSeedOptions, OutputOptions):
    pass


class ReplayOptions(StudyOptions, total=False):
    workers: int | None


class RankOptions(PlayOptions, ReplayOptions, total=False):
    tie_band: int | None
    fresh: bool
    save_moves: bool
    scheduler: str | None
    progress: bool


class RunOptions(RankOptions, total=False):
    matches: int  # `rank` has a budget instead


def list_option_names(options_type: type) -> list[str]:
    """Return the keys of the TypedDict `options_type`, in the order of the fields of `Options`."""
    return sorted(options_type.__annotations__, key=list(OPTION_METADATA).index)
