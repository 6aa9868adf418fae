"""Reading a git repository's history. Nothing in the repository or its working tree changes."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rpsarena.core.errors import InputError

# Inside a git hook, these refer to the hook's repository and index.
REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
# With these settings, a checkout would run hooks, omit files or write into the repository.
CHECKOUT_SETTINGS = (
    *("core.fsmonitor=false", "core.sparseCheckout=false", "core.splitIndex=false"),
    *(f"core.hooksPath={os.devnull}", "submodule.recurse=false"),
)


class Commit(NamedTuple):
    hash: str
    date: str  # in ISO 8601
    subject: str


class Repository:
    def __init__(self, path: Path) -> None:
        """`path` is a file in the working tree, which may have been deleted."""
        real_path = path.resolve()
        self.root = next(filter(Path.is_dir, real_path.parents))
        self.root = Path(self._run_git("rev-parse", "--show-toplevel").rstrip("\n")).resolve()
        self.relative_path = real_path.relative_to(self.root)

    def _run_git(self, *arguments: str, **variables: str) -> str:
        env = {
            name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES
        }
        try:
            result = subprocess.run(
                ["git", *arguments],
                cwd=self.root,
                env=env | variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except FileNotFoundError:
            raise InputError("a revision needs git, which is not installed.") from None
        if result.returncode:
            message = result.stderr.partition("\n")[0].removeprefix("fatal: ")
            raise InputError(f"git: {message}.")
        return result.stdout

    def _read_log(self, *arguments: str) -> list[Commit]:
        log = self._run_git(
            "log", "--no-show-signature", "-z", "--format=%H %cI %s", *arguments, "--"
        )
        return [Commit(*entry.split(" ", 2)) for entry in log.split("\0") if entry]

    def read_commit(self, revision: str) -> Commit:
        try:
            name = self._run_git(
                "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"
            )
        except InputError:
            is_shallow = self._run_git("rev-parse", "--is-shallow-repository").strip() == "true"
            hint = " It is a shallow clone; run git fetch --unshallow." if is_shallow else ""
            raise InputError(
                f"the repository {self.root} has no revision '{revision}'.{hint}"
            ) from None
        return self._read_log("--no-walk", name.strip())[0]

    def list_commits(self, first_revision: str, last_revision: str) -> list[Commit]:
        """Return the inclusive range of commits, oldest first, following only first parents."""
        first, last = map(self.read_commit, (first_revision, last_revision))
        later_commits = self._read_log("--first-parent", "--reverse", f"{first.hash}..{last.hash}")
        if not later_commits and first != last:
            raise InputError(f"{last_revision} is older than {first_revision}.")
        return [first, *later_commits]

    def check_out(self, commits: list[Commit]) -> Iterator[tuple[Commit, Path]]:
        """Yield each commit with a temporary directory of its files. Only changes are written."""
        settings = [argument for setting in CHECKOUT_SETTINGS for argument in ("-c", setting)]
        with tempfile.TemporaryDirectory() as working_directory:
            parent = Path(working_directory).resolve()
            directory = parent / "tree"
            (directory / ".git").mkdir(parents=True)  # it marks the root for the bot's imports
            for commit in commits:
                directory = directory.rename(parent / commit.hash)  # caches are keyed by path
                arguments = f"--work-tree={directory}", "read-tree", "--reset", "-u", commit.hash
                self._run_git(*settings, *arguments, GIT_INDEX_FILE=str(parent / "index"))
                yield commit, directory
