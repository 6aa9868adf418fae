"""Restore the options and bots of a stored run, for `match --from`."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from rpsarena.classroom.submissions.loading import reload_submission
from rpsarena.config.document import ConfigLocation
from rpsarena.config.options import Options
from rpsarena.core.errors import InputError, format_list, normalize_name, suggest_correction
from rpsarena.core.paths import has_separator, make_relative
from rpsarena.loading.entrant import Entrant, Origin
from rpsarena.loading.resolver import BotResolver
from rpsarena.storage.stored_run import read_metadata

log = logging.getLogger(__name__)


class StoredSettings:
    def __init__(self, directory: Path) -> None:
        self._directory, self._metadata = read_metadata(directory)
        # If the run was moved away from its bots, resolve their paths from the working directory.
        self._base_directory = Path()
        start_directory = self._metadata.get("started_in")
        if start_directory and (self._directory / start_directory).is_dir():
            self._base_directory = make_relative(self._directory / start_directory, Path())

    @property
    def options(self) -> dict[str, Any]:
        """The stored options. Only the user may set `trust`, `allow_network` and `allow_env`."""
        config = self._metadata["config"]
        resolve_path = ConfigLocation(start_directory=self._base_directory).resolve_path
        options: dict[str, Any] = {
            "rounds": config["rounds"],
            "tie_band": config["tie_band"],
            "seed": config["seed"],
        }
        if python := config.get("python"):
            options["python"] = str(resolve_path(python)) if has_separator(python) else python
        options["allow_read"] = [str(resolve_path(path)) for path in config.get("allow_read") or ()]
        adapter = config.get("adapter")
        return options | {"adapter": adapter and resolve_path(adapter)}

    def warn_if_new_repeat(self, repeat: int) -> None:
        match_count = self._metadata["config"]["matches"]
        # A contest's knockout doubles the matches of a pairing.
        if repeat > match_count * (2 if self._metadata["command"] == "contest" else 1):
            log.warning(
                "That run had %d matches per pairing, so repeat %d is new.", match_count, repeat
            )

    def resolve_bot(self, name: object, options: Options) -> Entrant:
        record = self._find_bot_record(str(name))
        origin = self._get_origin(record)
        resolver = BotResolver(options)
        if origin.submission:
            variants = reload_submission(origin, self._base_directory, resolver)
        else:
            variants = resolver.resolve_origin(origin, self._base_directory)
        variants = [bot for bot in variants if bot.swept_params == record.get("swept")] or variants
        if len(variants) != 1:
            raise InputError(
                f"{self._directory}: the definition of '{name}' no longer resolves to that bot."
            )
        bot = replace(variants[0], name=record["name"])
        bot = bot.with_time_limit(options.time_limit or record.get("time_limit"))
        if bot.digest != record["hash"] and not bot.spec.denied_access:
            log.warning(
                "%s or its software has changed since that run, so it may play differently.",
                bot.name,
            )
        return bot

    def _find_bot_record(self, name: str) -> dict[str, Any]:
        """Return the entry of results.json that has this name or, if unique, this source."""
        records: dict[str, dict[str, Any]] = {bot["name"]: bot for bot in self._metadata["bots"]}
        if record := records.get(normalize_name(name)):
            return record
        sources = name, name.replace(os.sep, "/")
        source_matches = [record for record in records.values() if record["source"] in sources]
        if len(source_matches) == 1:
            return source_matches[0]
        hint = suggest_correction(name, records) or f" It has {format_list(list(records))}."
        raise InputError(f"{self._directory}: the run has no bot named '{name}'.{hint}")

    def _get_origin(self, record: dict[str, Any]) -> Origin:
        if record.get("origin"):
            return Origin(**record["origin"])
        if record["format"] == "compiled":
            return Origin({key: record[key] for key in ("strategy", "params")}, ".", False)
        if record["format"] == "openspiel":
            return Origin(record["name"].rpartition("-")[0] or record["name"], ".", False)
        if not (self._base_directory / record["source"]).is_file():
            raise InputError(
                f"{self._directory}: the source of '{record['name']}', {record['source']}, "
                "is not an existing file."
            )
        definition = {key: record[key] for key in ("params", "format", "dialect")}
        return Origin({"file": record["source"], **definition}, ".", False)
