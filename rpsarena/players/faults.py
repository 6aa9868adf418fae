"""Diagnosing why a bot's process failed."""

import os
import re
import reprlib
from typing import NamedTuple

from rpsarena.core import limits
from rpsarena.core.errors import escape_unprintable
from rpsarena.loading.formats.registry import TimeLimits
from rpsarena.loading.specs import SubprocessBotSpec
from rpsarena.players.child.errors import FILES_ADVICE, MAX_CAUSE_LENGTH
from rpsarena.players.child.protocol import LOAD_ERROR_PREFIX, PLAY_ERROR_PREFIX
from rpsarena.players.exchange import TIMEOUTS, Failure
from rpsarena.players.player import PlayerResult, PlayerStatus
from rpsarena.system.process import OUTPUT_VIOLATION, ExitStatus

STACK_FRAME = re.compile(r'^  File "(.+)", line (\d+)', re.MULTILINE)
TIME_LIMIT_ADVICE = "--time-limit raises the limit"


class FailureReport(NamedTuple):
    spec: SubprocessBotSpec
    time_limits: TimeLimits
    failure: Failure
    exit_status: ExitStatus
    reply: str  # from the first line that was not a move
    output: str
    is_loaded: bool
    note: str
    violation: str  # the resource limit that the process exceeded

    def create_result(self, seconds: float) -> PlayerResult:
        if self.violation:  # a sample found it, so its location would vary between runs
            return PlayerResult(PlayerStatus.FAILED, self.violation, seconds)
        cause = self._describe_failure() + self._describe_location()
        if note := self.note or self._describe_crlf_scripts():
            cause += f". {note}"
        was_stopped = self.failure == Failure.PIPE_CLOSED and self.exit_status.was_stopped
        return PlayerResult(self._get_status(), escape_unprintable(cause), seconds, was_stopped)

    def _get_status(self) -> PlayerStatus:
        is_load_failure = not self.is_loaded
        if self.spec.command:
            # A command has loaded once it starts, unless it times out or exits with an error.
            has_error = (
                bool(self.exit_status.code and self.output.strip()) and not self.exit_status.cause
            )
            is_load_failure &= has_error or self.failure == Failure.LOAD_TIMEOUT
        if is_load_failure or self.reply.startswith(LOAD_ERROR_PREFIX):
            return PlayerStatus.LOAD_FAILED
        return PlayerStatus.TIMED_OUT if self.failure in TIMEOUTS else PlayerStatus.FAILED

    def _describe_failure(self) -> str:
        first_line = self.reply.partition("\n")[0]
        if self.failure == Failure.LOAD_TIMEOUT:
            cause = f"took over {limits.BOT_LOAD_SECONDS} s to load"
            if self.spec.command:
                return f"{cause} and print its first move; does it flush its output?"
            return cause
        if self.failure == Failure.MOVE_TIMEOUT:
            return f"took over {self.time_limits.per_move:g} s for a move; {TIME_LIMIT_ADVICE}"
        if self.failure == Failure.MATCH_TIMEOUT:
            return (
                f"exceeded its time limit of {self.time_limits.per_match:g} s; {TIME_LIMIT_ADVICE}"
            )
        if first_line.startswith((LOAD_ERROR_PREFIX, PLAY_ERROR_PREFIX)):
            return first_line[len(LOAD_ERROR_PREFIX) :]
        exit_code = self.exit_status.code
        is_invalid_move = self.spec.command and self.failure == Failure.INVALID_REPLY
        if is_invalid_move and self.exit_status.cause != OUTPUT_VIOLATION:
            return f"printed {reprlib.repr(first_line.strip())}, where R, P or S is needed"
        if exit_code is None:
            return "its Python did not start, or was killed"
        if self.exit_status.cause:
            return self.exit_status.cause
        is_other_program = self.spec.command or (self.spec.python and not self.is_loaded)
        detail = self._describe_output() if exit_code and is_other_program else ""
        return f"exited with status {exit_code}{detail}"

    def _describe_output(self) -> str:
        """Another program's errors are only text, so they may or may not come from the sandbox."""
        if not (lines := self.output.strip().splitlines()):
            return ""
        error_lines = [line for line in lines if "error" in line.lower()] or lines
        detail = f": {error_lines[-1].strip()[:MAX_CAUSE_LENGTH]}"
        if self.spec.is_trusted:
            return detail
        return f"{detail}; if it was denied a file, {FILES_ADVICE}; --trust allows anything"

    def _describe_location(self) -> str:
        """Return the innermost stack frame in the bot's own files."""
        spec = self.spec
        for path, number in STACK_FRAME.findall(self.reply):
            if (name := path.replace(os.sep, "/")) in spec.files:
                is_renumbered = spec.is_debugged and name == spec.entry_file and not spec.python
                line_map = [] if is_renumbered else spec.line_maps.get(name, [])
                line = line_map[int(number) - 1] if 0 < int(number) <= len(line_map) else number
                return f" ({name}, line {line})"
        return ""

    def _describe_crlf_scripts(self) -> str:
        """A shell, and the kernel in a `#!` line, take the carriage return as part of a word."""
        for name, content in self.spec.files.items():
            first_line = content[:300].partition(b"\n")[0]
            is_script = first_line.startswith(b"#!") or name.endswith(".sh")
            if self.spec.command and is_script and first_line.endswith(b"\r"):
                return f"{name} has CRLF line endings; save it with LF line endings"
        return ""
