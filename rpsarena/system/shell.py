"""Quoting the commands that we suggest, and splitting those that users write."""

import re
import shlex
import sys
from collections.abc import Iterable

IS_WINDOWS = sys.platform == "win32"
PYTHON_COMMAND = "python" if IS_WINDOWS else "python3"
CAN_INSTALL_ROSHAMBO_BOTS = not IS_WINDOWS  # with `pip install open_spiel`

# PowerShell splits an unquoted argument such as -a.b in two.
WINDOWS_PLAIN_ARGUMENT = re.compile(r"(?!-[^-].*[.:])[\w./\\:=+-]+")
POWERSHELL_SPECIAL_CHARACTER = re.compile(r"[`\u201c-\u201e]|\$(?=[\w({?^$:])")
# The start of a UNC path, an escaped backslash, or a backslash before a file name.
BACKSLASHES = re.compile(r"""(?<![^\s"'])\\\\(?=[\w.-]+\\\w)|(\\\\)|\\(?=[\w.])""")


def quote_argument(argument: str) -> str:
    return quote_windows_argument(argument) if IS_WINDOWS else shlex.quote(argument)


def quote_windows_argument(argument: str) -> str:
    """Quote for both cmd and PowerShell.

    They have no common escape for `$name` or a backtick. PowerShell's is used, because PowerShell
    would otherwise run `$(code)` in a bot's name, whereas cmd only passes on an extra backtick.
    """
    if WINDOWS_PLAIN_ARGUMENT.fullmatch(argument):
        return argument
    escaped = POWERSHELL_SPECIAL_CHARACTER.sub(r"`\g<0>", argument)
    escaped = re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", escaped)
    return '"' + escaped.replace('"', '""') + '"'


def join_command(arguments: Iterable[str]) -> str:
    return " ".join(map(quote_argument, arguments))


def split_command(line: str) -> list[str]:
    """Split as a POSIX shell does, but keep the backslashes of Windows paths.

    The rule is the same on every platform, since a student's definition runs on the teacher's.
    """
    masked_line = BACKSLASHES.sub(lambda match: match[1] or "\0" * len(match[0]), line)
    return [argument.replace("\0", "\\") for argument in shlex.split(masked_line)]
