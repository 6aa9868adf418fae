"""An entrant: a bot spec with its name in a run."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from rpsarena.core.errors import normalize_name
from rpsarena.loading.specs import BotSpec, SubprocessBotSpec


class Origin(NamedTuple):
    """How to resolve a bot again. The field names are stored in results.json."""

    bot: str | dict[str, Any]  # a name, a path or a definition
    folder: str  # the base directory of its paths
    was_found: bool  # in a directory or glob
    submission: str = ""  # its key, if `bot` is a class's download
    shared_directory: str = ""  # its file's directory, if that contained other entrants
    entry: str = ""  # the teacher's choice of bot in the submission


class Version(NamedTuple):
    """The commit that a bot was read from. The field names are stored in results.json."""

    file: str
    commit: str
    date: str
    subject: str


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    spec: BotSpec
    description: str = ""
    is_optional: bool = False  # in a directory, glob or ladder, so excluded if it cannot load
    swept_params: dict[str, Any] = field(
        default_factory=dict
    )  # the parameters that appear in `name`
    origin: Origin | None = None
    version: Version | None = None

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        """Entrants with equal specs are equal, whatever their names."""
        return isinstance(other, Entrant) and self.digest == other.digest

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.spec.get_identity()).encode()).hexdigest()

    @property
    def subprocess_spec(self) -> SubprocessBotSpec:
        """`spec`, for callers that handle only users' bots."""
        assert isinstance(self.spec, SubprocessBotSpec)
        return self.spec

    def get_metadata(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "description": self.description,
            "source": self.spec.source,
            "hash": self.digest,
            "confined": self.spec.is_sandboxed,
            "swept": self.swept_params,
            "origin": self.origin._asdict() if self.origin and self.spec.is_subprocess else None,
            **({"version": self.version._asdict()} if self.version else {}),
            **self.spec.get_metadata(),
        }

    def with_time_limit(self, seconds: float | None) -> Entrant:
        return replace(self, spec=self.spec.with_time_limit(seconds)) if seconds else self


def assign_unique_names(entrants: Sequence[Entrant]) -> tuple[Entrant, ...]:
    """Rename each later entrant with a duplicate name to `directory/name`, or else `name-2`."""
    names = [normalize_name(entrant.name) for entrant in entrants]
    used_names = set(names)
    first_directories: dict[str, str] = {}
    for index, name in enumerate(names):
        spec = entrants[index].spec
        directory = Path(spec.source).parent.name if spec.source_code else ""
        if name in first_directories:
            is_distinct = directory not in ("", first_directories[name])
            qualified_names = [normalize_name(f"{directory}/{name}")] if is_distinct else []
            choices = chain(qualified_names, (f"{name}-{number}" for number in count(2)))
            names[index] = next(choice for choice in choices if choice not in used_names)
            used_names.add(names[index])
        first_directories.setdefault(name, directory)
    return tuple(replace(bot, name=name) for bot, name in zip(entrants, names, strict=True))
