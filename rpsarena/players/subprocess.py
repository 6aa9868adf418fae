"""The player for a bot that runs in a subprocess."""

import os
import time
from array import array

from rpsarena.core import limits
from rpsarena.jit.binding import NativeFunction
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.formats.registry import TimeLimits
from rpsarena.loading.launch_spec import LoadStage
from rpsarena.players.child.protocol import COMPILE_PREFIX, NOTE_PREFIX, START_MATCHES
from rpsarena.players.exchange import (
    LOADING,
    REPLAY_LOOKAHEAD_ROUNDS,
    TIMEOUTS,
    Failure,
    create_connection,
    request_move,
)
from rpsarena.players.faults import FailureReport
from rpsarena.players.match_state import WAITING, MatchState
from rpsarena.players.player import Assignment, Player, PlayerResult, PlayerStatus
from rpsarena.players.process.configuration import create_process_config
from rpsarena.players.process.launcher import SLOW_LOAD_SECONDS, Launcher, SharedProcess
from rpsarena.players.process.object_code import MAX_COMPILE_REQUESTS, serve_object_code
from rpsarena.players.process.profile import BOT_PROFILES
from rpsarena.players.process.resources import require_disk_space
from rpsarena.players.redaction import redact_values
from rpsarena.players.timer import MatchTimer
from rpsarena.system.clock import NANOSECONDS_PER_SECOND
from rpsarena.system.process import TimeUsage

# A shared process stays far below one match's limits, or its matches are replayed in isolation.
SHARED_LOAD_TIMEOUT_SECONDS = 2
SHARED_MOVE_TIMEOUT_SECONDS = 1
MAX_SHARED_MEMORY_BYTES = limits.BOT_MEMORY_BYTES // 8
# For a bot that calls `create_bot`. Beyond this size, cache misses cost more than lockstep saves.
MAX_COMPONENT_MEMORY_BYTES = 24 * 2**20
MIN_COMPONENT_SLOTS = 4
MAX_REUSED_OUTPUT_BYTES = limits.BOT_OUTPUT_BYTES // 10


class SubprocessPlayer(Player):
    is_subprocess = True

    def __init__(self, bot: Entrant, match_state: MatchState, launcher: Launcher) -> None:
        self.bot = bot
        self._spec = bot.subprocess_spec
        self._stop_flag = match_state.stop_flag
        self._launcher = launcher
        self._profile = BOT_PROFILES[bot.digest]
        self._time_limits = self._spec.get_time_limits(match_state.rounds)
        self._config = create_process_config(self._spec, match_state.rounds)
        self._secrets = self._spec.service_access.read_variables()
        self._connection = create_connection(match_state)
        self._status = self._connection.status[0]
        self._move_functions = [
            NativeFunction(request_move, self._connection, side) for side in (0, 1)
        ]

    def get_move_function(self, slot: int, side: int = 0) -> NativeFunction:
        return self._move_functions[side]

    @property
    def max_slot_count(self) -> int:
        """1 means that the bot requires a process per match."""
        profile = self._profile
        prefers_zygote = (
            profile.slot_load_seconds > SLOW_LOAD_SECONDS
            # A zygote's copies would each link the kernels and allocate their states again.
            and not self._spec.uses_builtin_bots
            and self._launcher.get_zygote_stage(self.bot)
        )
        if prefers_zygote or not (self._spec.can_share and profile.can_share):
            return 1
        memory_bound = MAX_SHARED_MEMORY_BYTES / max(1, profile.bytes_per_match)
        if self._spec.uses_builtin_bots:
            cache_bound = MAX_COMPONENT_MEMORY_BYTES / max(1, profile.bytes_per_match)
            memory_bound = min(memory_bound, max(MIN_COMPONENT_SLOTS, cache_bound))
        load_bound = SHARED_LOAD_TIMEOUT_SECONDS / 4 / max(1e-6, profile.slot_load_seconds)
        return max(1, int(min(memory_bound, load_bound)))

    @property
    def match_time_limit(self) -> float:
        return self._time_limits.per_match

    @property
    def _wait_seconds(self) -> float:
        return self._status.wait_ns / NANOSECONDS_PER_SECOND

    def read_busy_seconds(self) -> float:
        return self._process.read_cpu_seconds() or self._wait_seconds

    @property
    def has_failed(self) -> bool:
        return bool(self._status.failure)

    def start_matches(self, assignments: list[Assignment], may_share: bool) -> None:
        self._slot_count = len(assignments)
        self._shared: SharedProcess | None = None
        self.shared_slot_count = 0
        self._compile_request_count = 0
        if self._slot_count > 1 or (may_share and self.max_slot_count > 1):
            self._start_shared(assignments)
        else:
            self._start_isolated(assignments)

    def _start_isolated(self, assignments: list[Assignment]) -> None:
        config = self._config._replace(seed=assignments[0].seed)
        self._process = self._launcher.start_process(self.bot, config)
        self._reset_connection(assignments)
        self._wait_until_loaded(limits.BOT_LOAD_SECONDS, TimeUsage())
        if not (self._process.is_copy or self._spec.command):
            self._profile.load_seconds = self._load_usage.get_seconds_since(TimeUsage())
        self._start_timer(self._time_limits, self._load_usage)
        if self._spec.command:  # its first line was its first move
            self._status.requested_round = 0
            self._connection.cursors[:] = 0

    def _start_shared(self, assignments: list[Assignment]) -> None:
        shared = self._shared = self._launcher.acquire_shared_process(self.bot, self._config)
        self._process = shared.process
        if not shared.total_slot_count:
            self._reset_connection([])
            self._wait_until_loaded(limits.BOT_LOAD_SECONDS, TimeUsage())
            shared.base_bytes = self._process.read_resident_bytes()
        shared.total_slot_count += self._slot_count
        self.shared_slot_count = shared.total_slot_count
        self._reset_connection(assignments)
        start = self._read_usage(0)
        seeds = array("Q", [assignment.seed for assignment in assignments])
        self._process.send_request(START_MATCHES + seeds.tobytes())
        self._wait_until_loaded(SHARED_LOAD_TIMEOUT_SECONDS, start)
        self._profile.slot_load_seconds = (
            self._load_usage.get_seconds_since(start) / self._slot_count
        )
        move_seconds = min(self._time_limits.per_move, SHARED_MOVE_TIMEOUT_SECONDS)
        self._start_timer(TimeLimits(move_seconds, self._time_limits.per_match), self._load_usage)

    def enable_lookahead(self) -> None:
        self._status.lookahead_rounds = 0 if self._spec.command else REPLAY_LOOKAHEAD_ROUNDS

    def _reset_connection(self, assignments: list[Assignment]) -> None:
        connection = self._connection
        connection.status[:] = 0  # type: ignore[call-overload]
        connection.slots[: len(assignments)] = [assignment.slot for assignment in assignments]
        connection.sides[: len(assignments)] = [assignment.side for assignment in assignments]
        connection.pipes.endpoints[:] = self._process.requests, self._process.replies
        self._status.slot_count = len(assignments)
        self._status.is_command = bool(self._spec.command)
        self._status.requested_round = LOADING
        self._read_usage = self._process.create_usage_meter()

    def _wait_until_loaded(self, timeout: float, start: TimeUsage) -> None:
        status = self._status
        time_limits = self._time_limits if self._spec.is_debugged else TimeLimits(timeout, timeout)
        self._start_timer(time_limits, start)
        self.note = ""
        self._wait_for_line()
        if status.failure == Failure.INVALID_REPLY and not self._spec.command:
            line = self._get_unparsed_reply().partition(b"\n")[0].decode(errors="replace")
            if line.startswith(NOTE_PREFIX):
                self.note = redact_values(line.removeprefix(NOTE_PREFIX), self._secrets)
                status.failure = status.has_reply = 0
                self._wait_for_line()
        self._is_loaded = not status.failure
        if status.failure in TIMEOUTS:
            status.failure = Failure.LOAD_TIMEOUT
        self._load_usage = self._usage  # a check always follows the first reply

    def _wait_for_line(self) -> None:
        while self._move_functions[0](LOADING) == WAITING and not self._stop_flag[0]:
            self.handle_wait()

    def _get_unparsed_reply(self) -> bytes:
        status = self._status
        return self._connection.read_buffer[status.line_start : status.buffered_end].tobytes()

    def read_new_output(self) -> str:
        return redact_values(self._process.read_new_output(), self._secrets)

    def _start_timer(self, time_limits: TimeLimits, start: TimeUsage) -> None:
        self._timer = MatchTimer(time_limits, start)
        self._usage = start
        self._schedule_check()

    def _schedule_check(self) -> None:
        interval_ns = int(self._timer.check_interval * NANOSECONDS_PER_SECOND)
        self._status.check_time_ns = time.monotonic_ns() + interval_ns
        self._status.is_check_due = 0
        self._status.should_check_on_reply = not self._status.has_reply

    def handle_wait(self) -> bool:
        status = self._status
        move_wait_seconds = (status.wait_ns - status.previous_wait_ns) / NANOSECONDS_PER_SECOND
        self._usage = self._read_usage(self._wait_seconds)
        status.failure = self._timer.check_limits(
            self._usage, status.requested_round, move_wait_seconds
        )
        if self._process.exceeds_limits():
            status.failure = Failure.RESOURCE_LIMIT
        if status.has_compile_request and not status.failure:
            self._serve_compile_request()
        self._schedule_check()
        return True

    def _serve_compile_request(self) -> None:
        """Compile time is not charged: the bot sleeps, and `wait_ns` does not advance."""
        status = self._status
        status.has_compile_request = 0
        request = self._get_unparsed_reply().partition(b"\n")[0].removeprefix(COMPILE_PREFIX)
        self._compile_request_count += 1
        if self._compile_request_count > MAX_COMPILE_REQUESTS or not serve_object_code(
            self._spec, request, self._process.working_directory, self._stop_flag
        ):
            status.failure = Failure.INVALID_REPLY

    def stop_matches(self) -> PlayerResult:
        return self._stop_shared(self._shared) if self._shared else self._stop_isolated()

    def _stop_shared(self, shared: SharedProcess) -> PlayerResult:
        process = self._process
        cpu_seconds = self._read_usage(self._wait_seconds).cpu_seconds
        seconds = max(self._timer.seconds, cpu_seconds - self._load_usage.cpu_seconds, 1e-6)
        shared.resident_bytes = process.read_resident_bytes()
        shared.max_slot_count = max(shared.max_slot_count, self._slot_count)
        growth_bytes = max(0, shared.resident_bytes - shared.base_bytes)
        self._profile.bytes_per_match = growth_bytes // shared.max_slot_count
        is_idle = self._status.has_reply and not self._status.failure
        if is_idle and process.output_size < MAX_REUSED_OUTPUT_BYTES:
            self._launcher.release_shared_process(shared)
        else:
            process.kill()
        status = PlayerStatus.INVALIDATED if self._status.failure else PlayerStatus.COMPLETED
        return PlayerResult(status, seconds=seconds)

    def _stop_isolated(self) -> PlayerResult:
        process = self._process
        failure = Failure(self._status.failure)
        reply = self._get_unparsed_reply()
        expects_error_report = failure == Failure.PIPE_CLOSED if self._spec.command else failure
        if expects_error_report:
            reply += process.read_final_reply(
                dump_stack=failure in (*TIMEOUTS, Failure.RESOURCE_LIMIT)
            )
        exit_status, output = process.kill()
        self.output = redact_values(output, self._secrets)
        cpu_seconds = exit_status.cpu_seconds - self._load_usage.cpu_seconds
        seconds = max(self._timer.seconds, cpu_seconds, 1e-6)
        if not failure:
            return PlayerResult(seconds=seconds)
        require_disk_space(sum(map(len, self._spec.files.values())))
        directory_prefix = process.working_directory + os.sep
        result = FailureReport(
            spec=self._spec,
            time_limits=self._time_limits,
            failure=failure,
            exit_status=exit_status,
            reply=reply.decode(errors="replace").replace(directory_prefix, ""),
            output=self.output.replace(directory_prefix, ""),
            is_loaded=self._is_loaded,
            note=self.note,
            violation=process.violation,
        ).create_result(seconds)
        result = result._replace(cause=redact_values(result.cause, self._secrets))
        if process.is_copy and result.status != PlayerStatus.TIMED_OUT and not result.is_retryable:
            # A zygote's copy differs from a new process: it cannot read /proc/self, for example.
            self._profile.zygote_stage = LoadStage.NONE
            return result._replace(is_retryable=True)
        return result
