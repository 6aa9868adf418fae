"""Static detection of a Python bot's format."""

import ast
import json
import re
import symtable
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from rpsarena.core import limits
from rpsarena.core.errors import BotLoadError, suggest_correction
from rpsarena.core.files import get_cached, read_bytes_with_limit
from rpsarena.core.source_digest import compute_source_digest
from rpsarena.loading.formats.candidates import (
    OBSERVATION_PARAMETER,
    find_bot_classes,
    find_bot_functions,
)

FormatName = str  # a key of `registry.FORMATS`

WRITEFILE_MAGIC = re.compile(rb"\A((?:\xef\xbb\xbf)?\s*)(?=%%(?:write)?file\b)")
KAGGLE_DIRECTORY = re.compile(rb"/kaggle_simulations/agent\b")
OBSERVATION_ACCESS = re.compile(r"lastOpponentAction|\.step\b(?!\()|\[.step.\]")
OTHER_FORMAT_MARKER = re.compile(r"lastOpponentAction|rpsarena.*(\bBot\b|def move\()", re.DOTALL)
COMMAND_LINE_TOOL = re.compile(r"__name__\s*==\s*.__main__|\bsys\.argv\b|\bargparse\b")
STDIN_ACCESS = re.compile(r"^[^#\n]*(\bstdin\b|\binput\()", re.MULTILINE)
MOVE_LITERAL = re.compile(r"""['"]([RPS]+|(?i:rock|paper|scissors))['"]""")


class FormatGuess(NamedTuple):
    format_name: FormatName | None  # None if the file is not a bot
    is_certain: bool = True  # if False, the file may be a helper module
    candidates: dict[str, FormatName] = {}  # noqa: RUF012  (the possible entry points)
    requires_trial_move: bool = False  # if that fails, the file is not a bot, not a broken one

    @property
    def is_certain_bot(self) -> bool:
        return self.is_certain and self.format_name is not None

    @property
    def is_bot_subclass(self) -> bool:
        return self.is_certain and self.format_name == "rpsarena"


def is_python_file(path: Path) -> bool:
    return path.name.lower().endswith((".py", ".py.txt"))  # Notepad appends .txt


def decode_source(content: bytes) -> str:
    """Escape invalid UTF-8 bytes, which comments ignore and string literals decode again."""
    return re.sub(r"\r\n?", "\n", patch_source(content).decode("utf-8-sig", "backslashreplace"))


def patch_source(source: bytes) -> bytes:
    """Comment out a leading `%%writefile`, and replace Kaggle's agent directory with "."."""
    return KAGGLE_DIRECTORY.sub(b".", WRITEFILE_MAGIC.sub(rb"\1# ", source))


def guess_file_format(path: Path) -> FormatGuess:
    text = read_source(path)
    cache_key = "format", compute_source_digest(__name__), sys.version, text
    with translate_parse_errors(path):
        encoded_guess = get_cached(cache_key, lambda: json.dumps(guess_format(text)).encode())
    return FormatGuess(*json.loads(encoded_guess))


def read_source(path: Path) -> str:
    text = decode_source(read_bytes_with_limit(path, limits.MAX_SOURCE_BYTES))
    if "\0" in text:
        raise BotLoadError(f"{path}: this is not Python source in UTF-8. Save it as UTF-8.")
    return text


@contextmanager
def translate_parse_errors(path: Path | str) -> Iterator[None]:
    """Convert a parser's exception to a BotLoadError that names `path`."""
    try:
        yield
    except SyntaxError as error:
        cause = error.msg if error.msg.endswith("?") else f"{error.msg}."
        raise BotLoadError(f"{path}, line {error.lineno or 1}: syntax error: {cause}") from None
    except RecursionError:
        raise BotLoadError(f"{path}: the code is nested too deeply to parse.") from None


def guess_format(text: str) -> FormatGuess:
    """Raise SyntaxError if `text` is not Python 3, unless it resembles an RPSContest script."""
    mentions_output = bool(re.search(r"\boutput\b", text))
    with warnings.catch_warnings(action="ignore"):
        try:
            tree = ast.parse(text)
            scope = symtable.symtable(text, "bot", "exec")
        except SyntaxError:
            if mentions_output and not OTHER_FORMAT_MARKER.search(text):
                is_tool = COMMAND_LINE_TOOL.search(text) or not MOVE_LITERAL.search(text)
                return FormatGuess("rpscontest", requires_trial_move=bool(is_tool))
            raise
    candidates = find_bot_classes(tree) | find_bot_functions(tree)
    return _apply_heuristics(text, tree, scope, candidates)._replace(candidates=candidates)


def _apply_heuristics(
    text: str, tree: ast.Module, scope: symtable.SymbolTable, candidates: dict[str, FormatName]
) -> FormatGuess:
    if "rpsarena" in candidates.values():
        return FormatGuess("rpsarena")
    non_kaggle_formats = sorted({*candidates.values()} - {"kaggle"})
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda)]
    signatures = [
        [arg.arg.lower() for arg in node.args.args if arg.arg != "self"] for node in functions
    ]
    has_kaggle_signature = any(
        re.fullmatch(r"_?obs\w* _?c(onf|fg)\w*", " ".join(names[:2])) for names in signatures
    )
    is_script = _assigns_global(scope, "output") and "lastOpponentAction" not in text
    # A script reads `input` as a variable, whereas any other program calls it.
    reads_input = _reads_global(scope, "input") and _has_uncalled_name(tree, "input")
    if is_script and reads_input:
        return FormatGuess("rpscontest")
    if STDIN_ACCESS.search(text) and not (candidates or has_kaggle_signature):
        return FormatGuess(None)
    is_tool = bool(COMMAND_LINE_TOOL.search(text))
    lacks_moves = not MOVE_LITERAL.search(text)
    if is_script and not (has_kaggle_signature or non_kaggle_formats):
        return FormatGuess("rpscontest", requires_trial_move=is_tool or lacks_moves)
    if has_kaggle_signature:
        return FormatGuess("kaggle", requires_trial_move=is_tool and not _ends_in_agent(tree))
    if not OBSERVATION_ACCESS.search(text) or "prev_play" in text:
        if candidates.get("player") == "freecodecamp" or (
            "prev_play" in text and _assigns_global(scope, "player")
        ):
            return FormatGuess("freecodecamp")
        if non_kaggle_formats:
            return FormatGuess(non_kaggle_formats[0], is_certain=False)
    if _ends_in_agent(tree):
        return FormatGuess("kaggle", is_certain=False)
    if re.search(r"def move\((self,)?[^,)]+,[^,)]+\)", text):
        return FormatGuess("rpsarena", is_certain=False, requires_trial_move=lacks_moves)
    takes_observation = any(names[0].startswith("obs") for names in signatures if names)
    mentions_agent = any("agent" in getattr(node, "name", "").lower() for node in tree.body)
    if takes_observation or (functions and OBSERVATION_ACCESS.search(text)):
        requires_trial_move = is_tool or not takes_observation
        return FormatGuess("kaggle", is_certain=False, requires_trial_move=requires_trial_move)
    if is_tool:
        return FormatGuess(None)
    if mentions_agent:
        return FormatGuess("kaggle", is_certain=False, requires_trial_move=True)
    # A script with a misspelt or local `output` is a broken bot, which should fail with an error.
    identifiers = {*scope.get_identifiers()} - {"outputs"}
    if reads_input or suggest_correction("output", identifiers, cutoff=0.8):
        return FormatGuess("rpscontest", is_certain=False, requires_trial_move=lacks_moves)
    if re.search(r"\bexec\b", text) and not functions:
        return FormatGuess("rpscontest", is_certain=False, requires_trial_move=True)
    return FormatGuess(None)


def _ends_in_agent(tree: ast.Module) -> bool:
    """Return whether the last function, which Kaggle would call, is declared like an agent."""
    for node in reversed(tree.body):
        if isinstance(node, ast.FunctionDef):
            first_parameter = node.args.args[0].arg if node.args.args else ""
            return (
                bool(OBSERVATION_PARAMETER.match(first_parameter)) or node.name.lower() == "agent"
            )
    return False


def _has_uncalled_name(tree: ast.Module, name: str) -> bool:
    callees = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    return any(getattr(node, "id", "") == name and node not in callees for node in ast.walk(tree))


def _reads_global(scope: symtable.SymbolTable, name: str) -> bool:
    symbol = scope.lookup(name) if name in scope.get_identifiers() else None
    is_read = bool(symbol and symbol.is_referenced() and symbol.is_global())
    return is_read or any(_reads_global(child, name) for child in scope.get_children())


def _assigns_global(scope: symtable.SymbolTable, name: str) -> bool:
    symbol = scope.lookup(name) if name in scope.get_identifiers() else None
    is_assigned = bool(symbol and symbol.is_assigned() and symbol.is_global())
    return is_assigned or any(_assigns_global(child, name) for child in scope.get_children())
