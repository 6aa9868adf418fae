"""Removes the teacher's own files from a download's submissions."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from rpsarena.classroom.roster import RosterRow
from rpsarena.classroom.roster_matcher import RosterMatcher
from rpsarena.classroom.submissions.download import Submission
from rpsarena.core.errors import InputError
from rpsarena.core.files import JOURNAL_NAME
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.formats.detection import is_python_file
from rpsarena.loading.packaging.archives import get_archive_suffix, is_ignored_name


def remove_teacher_files(
    submissions: list[Submission],
    teacher_paths: Iterable[Path],
    house_bots: list[Entrant],
    roster: list[RosterRow] | None,
) -> list[Submission]:
    """Remove `teacher_paths`, earlier runs, and the files of `house_bots` that no student owns."""
    excluded_paths = {path.resolve() for path in teacher_paths}
    known_paths = excluded_paths | {
        path.resolve() for bot in house_bots for path in _iter_bot_files(bot)
    }
    matcher = RosterMatcher(submissions, roster or [], set())
    assigned_names = {row.get_cell("submission").rstrip("/\\").casefold() for row in roster or ()}

    def is_teacher_file(submission: Submission) -> bool:
        path = submission.uploads[0].path
        resolved_path = path.resolve()
        is_run = (path / JOURNAL_NAME).exists() and (path / "feedback").exists()
        if is_run or resolved_path in excluded_paths:
            return True
        contents = sorted(file for file in known_paths if file.is_relative_to(resolved_path))
        if submission.layout or not contents:
            return False
        if roster:  # a student's bot may also be a house bot
            is_assigned = submission.upload_names[0].casefold() in assigned_names
            return not is_assigned and bool(matcher.match_submission(submission).error)
        if other_source := _find_other_source(resolved_path, known_paths):
            raise InputError(
                f"{path}: it contains both the teacher's {contents[0].name} and "
                f"{other_source.name}, so it may be a submission. Move the teacher's files out of "
                "the download, or use --roster."
            )
        return True

    return [submission for submission in submissions if not is_teacher_file(submission)]


def _iter_bot_files(bot: Entrant) -> Iterator[Path]:
    """Yield the files that `bot` uses, and its definition or archive."""
    yield from bot.spec.original_paths.values()
    if bot.origin and isinstance(bot.origin.bot, str):
        path = Path(bot.origin.folder, bot.origin.bot)
        if path.suffix and path.is_file():
            yield path


def _find_other_source(directory: Path, known_paths: set[Path]) -> Path | None:
    """Return a file below `directory` that may be a bot, and is not among `known_paths`."""
    sources = (
        path
        for path in sorted(directory.rglob("*"))
        if (is_python_file(path) or get_archive_suffix(path))
        and known_paths.isdisjoint([path, *path.parents])
        and not any(map(is_ignored_name, path.relative_to(directory).parts))
    )
    return next(sources, None)
