"""The schema of results.json, apart from its tables. Older releases lack the optional keys."""

from typing import Any, Literal, NotRequired, TypedDict

type StopReason = Literal["settled", "budget", "interrupted"]


class RunConfig(TypedDict):
    name: str
    bots: list[str]
    against: list[str] | None
    rounds: int
    matches: int
    tie_band: int
    time_limit: float | None
    seed: int
    python: NotRequired[str | None]
    allow_read: NotRequired[list[str] | None]
    adapter: NotRequired[str | None]


class SandboxStatus(TypedDict):
    trusted: bool
    not_held: list[str]


class RankingMetadata(TypedDict):
    ending: StopReason
    top: int
    budget: int
    matches: int
    named: list[str]  # the bots that were not found in a directory or glob
    retrial_matches: int
    winner_score_in_race: float


class ContestMetadata(TypedDict):
    """Each mapping is by the name of an entry."""

    title: str
    aliases: dict[str, str]
    failures: dict[str, str]  # why it did not play
    previous_ranks: dict[str, int]  # in the latest run into its directory that had other standings


class RunMetadata(TypedDict):
    format_version: int
    command: str
    config: RunConfig
    seed: int
    versions: dict[str, str]
    confinement: NotRequired[SandboxStatus]
    left_out: list[str]
    passed_over: NotRequired[list[dict[str, str]]]
    started_in: NotRequired[str | None]  # relative to the run directory
    bots: list[dict[str, Any]]  # from `Entrant.get_metadata`
    published: NotRequired[dict[str, Any]]  # a `PublishedResults`
    ranking: NotRequired[RankingMetadata]
    tuning: NotRequired[dict[str, Any]]  # `best_params`, `matches` and the fields of `Retest`
    contest: NotRequired[ContestMetadata]


class ResultsDocument(RunMetadata):
    standings: list[dict[str, Any]]
    standings_without_forfeits: NotRequired[list[dict[str, Any]]]
    cycles: list[dict[str, Any]]
    faults: list[dict[str, Any]]
    anonymous: NotRequired[bool]  # never stored
