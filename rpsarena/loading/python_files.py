"""Builds the spec of a bot in a Python file."""

from dataclasses import replace
from pathlib import Path

from rpsarena.core.errors import InputError
from rpsarena.loading.formats.detection import (
    FormatName,
    decode_source,
    guess_file_format,
    read_source,
    translate_parse_errors,
)
from rpsarena.loading.formats.registry import ADAPTER, FORMATS
from rpsarena.loading.formats.selection import select_entry_point
from rpsarena.loading.formats.translation import translate_script
from rpsarena.loading.packaging.packager import Packager
from rpsarena.loading.packaging.references import find_references
from rpsarena.loading.python2.script import Dialect, PreparedScript
from rpsarena.loading.sharing.analysis import analyse_sharing
from rpsarena.loading.specs import SubprocessBotSpec


def build_python_spec(
    path: Path,
    packager: Packager,
    entry_point: str | None,
    format_name: FormatName | None,
    dialect: Dialect | None,
) -> SubprocessBotSpec:
    """Read the bot in `path`. Detect `entry_point`, `format_name` and `dialect` if None."""
    text = read_source(path)
    is_certain = bool(format_name or entry_point)
    requires_trial_move = False
    if packager.adapter and not is_certain and not guess_file_format(path).is_bot_subclass:
        return _build_adapter_spec(path, text, packager, packager.adapter)
    if not (format_name and FORMATS[format_name].runs_each_round):
        guess = guess_file_format(path)
        requires_trial_move = guess.requires_trial_move and not is_certain
        format_name, entry_point = select_entry_point(path, text, guess, format_name, entry_point)
        is_certain |= guess.is_certain_bot
    spec = SubprocessBotSpec(
        format=FORMATS[format_name],
        source=path.as_posix(),
        entry_file=path.name,
        source_code=text,
        dialect="python3",
        entry_point=entry_point,
        is_format_guessed=not is_certain,
        requires_trial_move=requires_trial_move,
    )
    if spec.format.runs_each_round:
        script = _translate_file(path, text, dialect, per_round=True)
        spec = replace(spec, source_code=script.source, line_maps={path.name: script.line_map})
        spec = replace(spec, dialect=script.dialect, has_ambiguous_dialect=script.is_ambiguous)
    elif dialect == "python2":
        raise InputError(
            f"{path}: dialect python2 requires an RPSContest script, got {format_name}."
        )
    snapshot = packager.create_snapshot(path)
    snapshot.add_with_dependencies(path, path.parent, spec.source_code)
    if packager.notebook_directory:
        snapshot.add_references(find_references(spec.source_code), packager.notebook_directory)
    spec = packager.complete_spec(spec, snapshot, path.parent)
    return analyse_sharing(_translate_modules(spec, path) if spec.dialect == "python2" else spec)


def _build_adapter_spec(
    path: Path, text: str, packager: Packager, adapter: Path
) -> SubprocessBotSpec:
    guess_file_format(adapter)  # raises on a syntax error
    adapter_source = read_source(adapter)
    snapshot = packager.create_snapshot(path)
    snapshot.add_with_dependencies(path, path.parent, text)
    snapshot.add_references(find_references(adapter_source), adapter.parent, is_organiser_code=True)
    spec = SubprocessBotSpec(
        format=ADAPTER,
        source=path.as_posix(),
        entry_file=path.name,
        source_code=text,
        dialect="python3",
        adapter_source=adapter_source,
        isolation_cause="the adapter",
    )
    return packager.complete_spec(spec, snapshot, path.parent)


def _translate_modules(spec: SubprocessBotSpec, path: Path) -> SubprocessBotSpec:
    files = dict(spec.files)
    line_maps = dict(spec.line_maps)
    packages = {name.partition(".")[0] for name in spec.imports}
    for name, content in spec.files.items():
        package = name.removesuffix(".py").partition("/")[0]
        if name.endswith(".py") and package in packages and name != spec.entry_file:
            module = _translate_file(path.parent / name, decode_source(content), None)
            files[name] = module.source.encode()
            line_maps[name] = module.line_map
    return replace(spec, files=files, line_maps=line_maps)


def _translate_file(
    path: Path, text: str, dialect: Dialect | None, per_round: bool = False
) -> PreparedScript:
    with translate_parse_errors(path):
        return translate_script(text, dialect, per_round=per_round)
