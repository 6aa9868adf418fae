"""Map paths in a git working tree to the checkout of the revision that is being loaded."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Checkout(NamedTuple):
    """Both paths are resolved."""

    working_tree: Path
    directory: Path  # temporary; it has the revision's files

    def map_path(self, path: Path) -> Path:
        """Return the revision's counterpart of `path`, or `path` if not in the working tree."""
        real_path = path.resolve()
        if real_path.is_relative_to(self.working_tree) and not path.is_relative_to(self.directory):
            return self.directory / real_path.relative_to(self.working_tree)
        return path

    def replace_absolute_paths(self, argument: str, replace: Callable[[str], str]) -> str:
        """Apply `replace` to each absolute path in a command's `argument`.

        A path may be all of it, or a part, as in `sh -c "python /repo/bot.py"` or `-I/repo`.
        """
        if os.path.isabs(argument) and os.path.exists(self.map_path(Path(argument))):
            return replace(argument)
        roots = map(re.escape, (str(self.working_tree), self.working_tree.as_posix()))
        pattern = rf"(?:(?<![\w./])|(?<=-[A-Z]))(?:{'|'.join(roots)}|/(?!/))[\w./\\@+-]*"
        return re.sub(pattern, lambda match: replace(match[0]), argument)
