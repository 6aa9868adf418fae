"""The configuration of one bot process. No other bot's process can read it."""

from __future__ import annotations

from typing import Any, NamedTuple

from rpsarena.loading.launch_spec import LaunchSpec, LoadStage


class ProcessConfig(NamedTuple):
    bot: LaunchSpec
    loader: str  # a function of `loaders`
    code: bytes | str  # marshalled code, a pickled class or source text
    rounds: int
    memory_bytes: int
    output_bytes: int
    is_trusted: bool
    seccomp_filter: bytes
    is_build: bool
    builtin_definitions: dict[str, Any]  # for `create_bot`
    is_unprivileged: bool
    has_network: bool
    variables: dict[str, str]  # set in this process only, never in its fork server
    working_directory: str = ""
    seed: int | None = None  # a shared process gets its seeds in a request instead
    zygote_stage: LoadStage = LoadStage.NONE

    @property
    def is_shared(self) -> bool:
        return self.seed is None
