"""Selects a submission's bot among its files, by comparison with the other submissions."""

from collections import Counter, defaultdict

from rpsarena.classroom.submissions.candidates import Candidate
from rpsarena.loading.packaging.archives import get_archive_suffix


class BotSelector:
    def __init__(self, candidates: dict[str, list[Candidate]]) -> None:
        """`candidates` maps each submission's key to its candidates."""
        self._candidates = candidates
        self._keys_by_digest = defaultdict[bytes, set[str]](set)
        for key, files in candidates.items():
            for file in files:
                self._keys_by_digest[file.digest].add(key)
        # A submission votes for the stems of its unique bots or, without any, of its shared ones.
        self._votes = dict[str, set[str]]()
        self._keys_with_unique_bot = set[str]()
        for key, files in candidates.items():
            bots = [file for file in files if not file.is_auxiliary]
            if unique_bots := [file for file in bots if self._count_copies(file) == 0]:
                self._keys_with_unique_bot.add(key)
            self._votes[key] = {file.stem for file in _drop_imported(unique_bots or bots)}

    def select_candidates(self, key: str) -> list[Candidate]:
        """Return the remaining candidates of the submission `key`. Several mean ambiguity."""
        files = self._candidates[key]
        other_votes = [stems for other_key, stems in self._votes.items() if other_key != key]
        votes = Counter(stem for stems in other_votes for stem in stems)
        min_votes = max([len(other_votes) // 2 + 1, *votes.values()])
        unique_files = [file for file in files if self._count_copies(file) == 0]
        dependencies = {path for file in files for path in file.dependencies}
        has_unique_bot = key in self._keys_with_unique_bot
        if has_unique_bot or any(file.path not in dependencies for file in unique_files):
            files = [file for file in files if not self._is_course_file(file, key, votes)]
        bots = [file for file in files if not file.is_auxiliary]
        top_voted = [file for file in files if votes[file.stem] >= min_votes]
        if has_unique_bot and any(self._count_copies(file) > 1 for file in top_voted):
            # Ambiguous: an unedited starter and the bot, or a common bot and a test opponent.
            return [file for file in files if file in top_voted or file in bots]
        return _drop_nested(_drop_archives(_drop_imported(top_voted or bots))) or files

    def _count_copies(self, file: Candidate) -> int:
        """Count the other submissions that contain the same code."""
        return len(self._keys_by_digest[file.digest]) - 1

    def _is_course_file(self, file: Candidate, key: str, votes: Counter[str]) -> bool:
        """Return whether other submissions contain `file` too, most of them with a unique bot."""
        other_keys = self._keys_by_digest[file.digest] - {key}
        # Two students may have the same bot, so one copy counts only under a name without votes.
        if len(other_keys) == 1 and votes[file.stem]:
            return False
        return 2 * len(other_keys & self._keys_with_unique_bot) > len(other_keys)


def _drop_imported(files: list[Candidate]) -> list[Candidate]:
    """Drop the files that another imports.

    An importer of uncertain format may be a test driver, so it does not displace a certain bot.
    """
    return [
        file
        for file in files
        if not any(
            file.path in importer.dependencies
            and importer.path not in file.dependencies
            and (importer.is_certain or not file.is_certain)
            for importer in files
        )
    ]


def _drop_archives(files: list[Candidate]) -> list[Candidate]:
    """Drop a notebook or archive that is accompanied by a script of the same stem."""
    archives = [file for file in files if get_archive_suffix(file.path)]
    script_stems = {file.stem for file in files if file not in archives}
    return [file for file in files if file not in archives or file.stem not in script_stems]


def _drop_nested(files: list[Candidate]) -> list[Candidate]:
    """Drop the files in a subdirectory of another's directory, such as opponents/ beside a bot."""
    directories = {file.path.parent for file in files}
    return [file for file in files if directories.isdisjoint(file.path.parent.parents)]
