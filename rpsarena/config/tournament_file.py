"""The schema of tournament files, and their lookup by name or path."""

import os
import re
from typing import Any, Literal, Self

from pydantic import Field, create_model, model_validator

from rpsarena.config.builtin import get_builtin_bots, get_builtin_configs, normalize_builtin_name
from rpsarena.config.document import YAML_SUFFIXES, ConfigLocation, load_yaml
from rpsarena.config.options import OPTION_METADATA
from rpsarena.config.validation import create_model_fields
from rpsarena.core.errors import InputError, suggest_correction
from rpsarena.core.model import Model, Name, OneOrMore, Text, normalize_key
from rpsarena.core.paths import expand_glob, expand_home, has_separator

BOT_SOURCE_KEYS = ("strategy", "file", "command")  # a bot's definition has one of these keys
FILE_OPTION_NAMES = [name for name, metadata in OPTION_METADATA.items() if metadata.in_file]
GRANT_OPTION_NAMES = ("trust", "allow_network", "allow_env")  # never read from an untrusted file


class Claim(Model):
    """A paper's claim that `bot` wins more matches than each of `over`."""

    says: str
    bot: str
    over: list[str]
    measure: Literal["overall", "head-to-head"] = "overall"


class PublishedResults(Model):
    """A paper's results, with matches counted by simple majority."""

    source: str
    matches: int = Field(ge=1, le=100)
    matches_won_pct: dict[str, float]
    rounds_won_pct: dict[str, float]
    subject: str
    subject_wins: dict[str, int]
    claims: list[Claim] = Field(default_factory=list)
    notes: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _validate_bot_names(self) -> Self:
        if self.matches_won_pct.keys() != self.rounds_won_pct.keys():
            raise ValueError("matches_won_pct and rounds_won_pct should name the same bots")
        comparisons = [(claim.bot, *claim.over) for claim in self.claims]
        for bot, *opponents in [(self.subject, *self.subject_wins), *comparisons]:
            if bot in opponents or not {bot, *opponents} <= self.matches_won_pct.keys():
                raise ValueError(
                    f"'{bot}' and its opponents should be distinct keys of matches_won_pct"
                )
        return self


FileOptions = create_model("FileOptions", __base__=Model, **create_model_fields(FILE_OPTION_NAMES))


class TournamentFile(FileOptions):
    name: Name | None = None
    description: Text = ""
    bots: OneOrMore
    against: OneOrMore | None = None
    published: PublishedResults | None = None

    def resolve_options(self, location: ConfigLocation) -> dict[str, Any]:
        """Return the options that the file sets, with paths resolved against its directory."""
        names = self.model_fields_set.intersection(FILE_OPTION_NAMES)
        options = {name: getattr(self, name) for name in names}
        if "adapter" in options:
            options["adapter"] = location.resolve_path(str(options["adapter"]))
        if has_separator(options.get("python", "")):
            options["python"] = str(location.resolve_path(options["python"]))
        if paths := options.get("allow_read"):
            options["allow_read"] = [str(location.resolve_path(path)) for path in paths]
        return options


def read_config(name: object) -> tuple[TournamentFile, ConfigLocation] | None:
    """Read the built-in config or tournament file `name`. Return None if `name` may be a bot."""
    if not isinstance(name, str | os.PathLike):
        return None
    text = os.fspath(name)
    path = get_builtin_configs().get(normalize_builtin_name(text), expand_home(text))
    if path.suffix.lower() in YAML_SUFFIXES:
        if not os.path.lexists(path) and (names := expand_glob(text, recursive=True)):
            return read_config(names[0]) if len(names) == 1 else None
        data, location = load_yaml(path)
        keys = set(map(normalize_key, data))
        if "bots" in keys or keys.isdisjoint(BOT_SOURCE_KEYS):
            for key in data:
                if (option_name := normalize_key(key)) in GRANT_OPTION_NAMES:
                    flag = f"--{option_name.replace('_', '-')}"
                    raise location.get_child(key).create_error(
                        f"a tournament file cannot grant access. Remove the key, and pass {flag}."
                    )
            return location.validate(TournamentFile, data), location
    elif not _can_refer_to_bots(text) and (hint := suggest_correction(text, get_builtin_configs())):
        raise InputError(f"unknown config '{text}'.{hint}")
    return None


def _can_refer_to_bots(text: str) -> bool:
    bot_suggestion = suggest_correction(text, get_builtin_bots(), cutoff=0.8)
    return bool(bot_suggestion or os.path.exists(text) or re.search(r"[.:/\\*?\[~]", text))
