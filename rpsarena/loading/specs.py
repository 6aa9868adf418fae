"""Bot specs: everything that a bot's play depends on."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

from rpsarena.config.builtin import load_builtin_definitions
from rpsarena.config.document import ConfigLocation
from rpsarena.config.strategy_params import validate_params
from rpsarena.core import limits
from rpsarena.core.model import Model
from rpsarena.core.numbers import map_scalars, stringify_number, unwrap_literal
from rpsarena.core.source_digest import SOURCE_ROOT, get_source_file
from rpsarena.loading.formats.detection import decode_source, translate_parse_errors
from rpsarena.loading.formats.registry import PYTHON2_BEHAVIOUR_VERSION, BotFormat, TimeLimits
from rpsarena.loading.formats.translation import find_string_constants, translate_script
from rpsarena.loading.launch_spec import CREATE_BOT_PRELOAD, LaunchSpec
from rpsarena.loading.parameter_usage import find_parameter_keys
from rpsarena.loading.python2.script import Dialect
from rpsarena.loading.service_access import ServiceAccess
from rpsarena.strategies import BEHAVIOUR_VERSIONS, import_strategy
from rpsarena.system.sandbox import Restriction, SandboxMode, list_unenforced_restrictions


@dataclass(frozen=True)
class CompiledBotSpec:
    """A built-in strategy with its parameters."""

    strategy: str
    parameter_model: Model

    # Constant counterparts of the fields of `SubprocessBotSpec`.
    is_subprocess = False
    is_sandboxed = None
    format = None
    can_share = True
    isolation_cause = ""
    requires_trial_move = False
    has_ambiguous_dialect = False
    source_code = ""
    own_file = None
    original_paths = MappingProxyType[str, Path]({})
    withheld_files = ()
    unenforced_restrictions = ()
    time_limit = None
    service_access = ServiceAccess()
    denied_access = ServiceAccess()

    @property
    def source(self) -> str:
        return self._source_file.relative_to(SOURCE_ROOT).as_posix().removesuffix("__init__.py")

    @property
    def _source_file(self) -> Path:
        return get_source_file(import_strategy(self.strategy).__name__)

    @property
    def params(self) -> dict[str, Any]:
        return self.parameter_model.model_dump()

    @property
    def param_descriptions(self) -> Mapping[str, str | None]:
        model_fields = type(self.parameter_model).model_fields
        return {name: model_field.description for name, model_field in model_fields.items()}

    @property
    def behaviour_version(self) -> str:
        return str(BEHAVIOUR_VERSIONS[self.strategy])

    def get_metadata(self) -> dict[str, Any]:
        return {
            "format": "compiled",
            "dialect": None,
            "strategy": self.strategy,
            "params": self.params,
        }

    def get_identity(self) -> object:
        weights = map(Path.read_bytes, self._source_file.parent.glob("*.npz"))
        return self.get_metadata(), self.behaviour_version, *weights

    def convert_params(self, params: dict[str, Any]) -> dict[str, Any]:
        return {name: map_scalars(unwrap_literal, value) for name, value in params.items()}

    def with_params(self, params: dict[str, Any], location: ConfigLocation) -> Self:
        return replace(self, parameter_model=location.validate(type(self.parameter_model), params))

    def with_time_limit(self, seconds: float | None) -> Self:
        return self

    def with_sandbox(self, mode: SandboxMode) -> Self:
        return self


@dataclass(frozen=True, kw_only=True)
class SubprocessBotSpec(LaunchSpec):
    """A user's bot. `files` is a snapshot, so an edit cannot affect a running match."""

    format: BotFormat
    source: str  # its path or command, for messages
    source_code: str = ""  # the entry file as Python 3, after any translation
    dialect: Dialect | None = None
    has_ambiguous_dialect: bool = False
    requires_trial_move: bool = False  # in a directory, it enters only if it makes a first move
    pickled_class: bytes = b""
    build: tuple[str, ...] = ()
    files: dict[str, bytes] = field(default_factory=dict)
    files_digest: str = ""  # before any translation
    original_paths: dict[str, Path] = field(default_factory=dict)  # of the files that it uses
    line_maps: dict[str, list[int]] = field(default_factory=dict)  # translated to original lines
    withheld_files: tuple[Path, ...] = ()  # referenced by the bot, but not granted
    readable_paths: tuple[str, ...] = ()  # outside its working directory
    listable_directories: tuple[str, ...] = ()
    software_digest: str = ""  # of its interpreter, packages and programs, and of a pickled class
    sandbox_mode: SandboxMode = SandboxMode.TRUSTED
    unenforced_restrictions: tuple[Restriction, ...] = ()  # on the organiser's machine
    time_limit: float | None = None
    isolation_cause: str = ""  # why its matches cannot share a process
    service_access: ServiceAccess = field(default_factory=ServiceAccess)  # requested
    denied_access: ServiceAccess = field(default_factory=ServiceAccess)  # if any, it cannot start

    is_subprocess = True
    strategy = None
    param_descriptions = MappingProxyType[str, str | None]({})

    @property
    def can_share(self) -> bool:
        if self.service_access:  # lockstep and its replay check would repeat calls to a service
            return False
        return not (self.isolation_cause or self.python or self.command or self.is_debugged)

    @property
    def is_trusted(self) -> bool:
        return self.sandbox_mode is SandboxMode.TRUSTED

    @property
    def is_sandboxed(self) -> bool:
        """Whether the bot can read only the files that its hash covers."""
        return not self.is_trusted and Restriction.FILES not in self.unenforced_restrictions

    @property
    def own_file(self) -> Path | None:
        paths = () if self.pickled_class else (Path(self.source), *self.original_paths.values())
        return next(filter(Path.is_file, paths), None)

    @property
    def behaviour_version(self) -> str:
        python2_version = f".{PYTHON2_BEHAVIOUR_VERSION}" if self.dialect == "python2" else ""
        return f"{self.format.behaviour_version}{python2_version}"

    def get_metadata(self) -> dict[str, Any]:
        settings: dict[str, Any] = {"params": self.params, "time_limit": self.time_limit}
        settings |= self.service_access.get_metadata()
        return {"format": self.format.name, "dialect": self.dialect, **settings}

    def get_identity(self) -> object:
        entry = self.entry_file, self.entry_point, self.is_format_guessed, self.adapter_source
        software = self.python, self.build, self.command, self.software_digest
        rules = self.is_sandboxed, self.enforces_kaggle_rules, self.is_debugged
        return (
            self.get_metadata(),
            self.behaviour_version,
            self.files_digest,
            entry,
            software,
            rules,
            *(_list_builtin_identities() if self.uses_builtin_bots else ()),
            # Players are cached by hash, so a denied bot must not equal the granted one.
            *filter(None, [self.denied_access]),
        )

    def get_time_limits(self, rounds: int) -> TimeLimits:
        if self.is_debugged:
            return TimeLimits(math.inf, math.inf)
        if self.time_limit:
            return TimeLimits(self.time_limit, self.time_limit)
        match_seconds = max(limits.BOT_MOVE_SECONDS, limits.BOT_SECONDS_PER_ROUND * rounds)
        return self.format.time_limits or TimeLimits(limits.BOT_MOVE_SECONDS, match_seconds)

    def get_launch_spec(self) -> LaunchSpec:
        return LaunchSpec(**{item.name: getattr(self, item.name) for item in fields(LaunchSpec)})

    def convert_params(self, params: dict[str, Any]) -> dict[str, Any]:
        """Convert numbers to their source text for string constants, and unwrap the others."""
        string_names = set[str]()
        if params and self.source_code:
            with translate_parse_errors(self.source):
                string_names = find_string_constants(self._entry_source, self.dialect)
                string_names &= self._select_constants(params).keys()
        return {
            name: map_scalars(stringify_number if name in string_names else unwrap_literal, value)
            for name, value in params.items()
        }

    @property
    def _entry_source(self) -> str:
        """The entry file's text, before any translation."""
        return decode_source(self.files[self.entry_file])

    def _select_constants(self, params: dict[str, Any]) -> dict[str, Any]:
        """Return the `params` that replace module-level constants."""
        if not self.format.passes_params:
            return params
        from rpsarena.loading.constants import select_constant_params

        return select_constant_params(self._entry_source, params)

    def with_params(self, params: dict[str, Any], location: ConfigLocation) -> Self:
        """Replace all parameters with `params`, which must be a result of `convert_params`."""
        if not params or self.pickled_class:
            return replace(self, params=params)
        if not self.source_code:
            raise location.create_error(
                f"a bot in the {self.format.name} format cannot take parameters."
            )
        spec = replace(self, params=params)
        constants = self._select_constants(params)
        if self.format.passes_params:
            keys = find_parameter_keys(self.files, self.imports, [self.adapter_source])
            spec = replace(spec, parameter_keys=None if keys is None else keys.union(constants))
        if not constants:
            return spec
        with location.prefix_errors():
            script = translate_script(
                self._entry_source,
                self.dialect,
                per_round=self.format.runs_each_round,
                constants=constants,
            )
        line_maps = self.line_maps | {self.entry_file: script.line_map}
        return replace(spec, source_code=script.source, line_maps=line_maps)

    def with_time_limit(self, seconds: float | None) -> Self:
        return replace(self, time_limit=seconds) if seconds else self

    def with_sandbox(self, mode: SandboxMode) -> Self:
        unenforced = list_unenforced_restrictions() if mode is not SandboxMode.TRUSTED else ()
        return replace(self, sandbox_mode=mode, unenforced_restrictions=unenforced)

    def without_builtin_bots(self) -> Self:
        preloads = tuple(name for name in self.preloads if name != CREATE_BOT_PRELOAD)
        return replace(self, preloads=preloads, uses_builtin_bots=False, forbids_builtin_bots=True)


def _list_builtin_identities() -> list[object]:
    """Cover all built-in bots, since the name that `create_bot` gets may be computed."""
    identities: list[object] = []
    for name, definition in load_builtin_definitions().items():
        strategy = definition["strategy"]
        model = validate_params(strategy, {}, definition.get("params", {}), ConfigLocation())
        identities.append((name, CompiledBotSpec(strategy, model).get_identity()))
    return identities


type BotSpec = CompiledBotSpec | SubprocessBotSpec
