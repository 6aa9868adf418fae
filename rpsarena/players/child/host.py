"""A bot's process: enter the sandbox, load the bot, and answer requests until killed."""

from __future__ import annotations

import gc
import os
import pickle
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, Callable, Sequence

from rpsarena.core.game import MOVE_LETTERS
from rpsarena.core.strategy_guard import GUARD_VARIABLE, VIOLATION, install_strategy_guard
from rpsarena.loading.launch_spec import LoadStage
from rpsarena.players.child import loaders, protocol, seeding
from rpsarena.players.child.config import ProcessConfig
from rpsarena.players.child.errors import report_error
from rpsarena.players.child.loaded_bot import LoadedBot, normalize_move
from rpsarena.players.child.object_code import request_object_code
from rpsarena.players.child.shared_slot import SharedSlot, prepare_shared_process
from rpsarena.players.child.slot import Slot
from rpsarena.players.components.factory import ProcessContext, set_process_context
from rpsarena.system import child
from rpsarena.system.channels import Channels

MOVES = tuple(MOVE_LETTERS)
SHARED_GC_THRESHOLD = 20_000  # a collection visits every slot's objects, so it runs less often


class BotHost:
    def __init__(self, channels: Channels) -> None:
        self.attach_channels(channels)

    def attach_channels(self, channels: Channels) -> None:
        """Read the configuration, and redirect the standard streams."""
        self.channels = channels
        os.lseek(channels.config, 0, os.SEEK_SET)
        pickled_config = os.read(channels.config, os.fstat(channels.config).st_size)
        self.config: ProcessConfig = pickle.loads(pickled_config)
        for standard_fd, fd in enumerate([channels.stdin, channels.output, channels.output]):
            os.dup2(fd, standard_fd)

    def restrict_process(self) -> None:
        config = self.config
        os.chdir(config.working_directory)
        os.environ.update(config.variables)
        os.environ.update(HOME=config.working_directory, TMPDIR=config.working_directory)
        if config.bot.forbids_builtin_bots:
            os.environ[GUARD_VARIABLE] = "1"
        if config.is_unprivileged:
            child.drop_root_user()
        child.restrict_process(
            self.channels, config.memory_bytes, config.output_bytes, config.seccomp_filter
        )

    def load_bot(self) -> LoadedBot:
        config = self.config
        assert config.seed is not None
        seeding.seed_all_generators(config.seed)
        slot = Slot(config.seed)
        if config.zygote_stage:
            from rpsarena.players.child.zygote import ZygoteSlot

            slot = ZygoteSlot(self)
        slot.reach_stage(LoadStage.IMPORTS)
        return slot.finish_loading(getattr(loaders, config.loader)(config, slot))

    def prepare_imports(self) -> None:
        bot = self.config.bot
        # The working directory comes last, so that the bot's modules shadow nothing.
        sys.path[:] = [path for path in sys.path if path not in bot.hidden_import_paths]
        sys.path.append(self.config.working_directory)
        sys.argv = [bot.entry_file]
        sys.dont_write_bytecode = True
        for module in bot.preloads:  # a fork server may have imported them
            with suppress(Exception):  # the bot's own import will report the error
                import_module(module)
        if any(name.startswith(("multiprocessing", "concurrent")) for name in bot.imports):
            _set_default_start_method()

    def configure_builtin_bots(self) -> None:
        config = self.config
        set_process_context(
            ProcessContext(
                config.rounds,
                config.builtin_definitions,
                not config.bot.python,
                self._request_object_code,
            )
        )
        # A bot in a shared process can reach only `create_bot`, which raises without definitions.
        if config.bot.forbids_builtin_bots and not config.is_shared:
            install_strategy_guard(self._report_violation)

    def _request_object_code(self, strategy: str, params: dict[str, Any]) -> Any:
        directory = self.config.working_directory
        return request_object_code(self.channels.replies, directory, strategy, params)

    def _report_violation(self) -> None:
        os.write(self.channels.replies, f"{protocol.LOAD_ERROR_PREFIX}it {VIOLATION}\n".encode())

    def play_match(self, bot: LoadedBot) -> None:
        request_fd = self.channels.requests
        reply_fd = self.channels.replies
        get_move, arguments, note = bot
        if note:
            os.write(reply_fd, f"{protocol.NOTE_PREFIX}{note[:1000]}\n".encode(errors="replace"))
        lines = {move: f"{move}\n".encode() for move in MOVES}
        reply = lines["R"]
        while reply:
            os.write(reply_fd, reply)
            reply = b""
            for request in os.read(request_fd, protocol.MAX_REQUEST_BYTES):
                move = get_move(arguments[request])
                reply += lines[move if move in MOVES else normalize_move(move)]

    def play_shared_matches(self) -> None:
        request_fd = self.channels.requests
        reply_fd = self.channels.replies
        legal_moves = frozenset(MOVES)
        move_functions: list[Callable[[Any], Any]] = []
        prepare_shared_process(self.config.bot)
        gc.set_threshold(SHARED_GC_THRESHOLD)
        gc.freeze()
        os.write(reply_fd, b"\n")
        while request := os.read(request_fd, protocol.MAX_REQUEST_BYTES):
            if request[:1] == protocol.START_MATCHES:
                move_functions.clear()
                gc.collect()
                arguments = self._load_slots(request[1:], move_functions)
                moves = ["R"] * len(move_functions)
            else:
                moves = [
                    get_move(arguments[byte]) for get_move, byte in zip(move_functions, request)
                ]
            if not legal_moves.issuperset(moves):
                moves = [*map(normalize_move, moves)]
            os.write(reply_fd, "".join(moves).encode() + b"\n")

    def _load_slots(
        self, seeds: bytes, move_functions: list[Callable[[Any], Any]]
    ) -> Sequence[object]:
        """Append to `move_functions`, and return `LoadedBot.arguments`."""
        load_bot = getattr(loaders, self.config.loader)
        for seed in memoryview(seeds).cast("Q"):
            bot: LoadedBot = load_bot(self.config, SharedSlot(seed, self.config.bot))
            move_functions.append(bot.get_move)
        return bot.arguments


def run_bot(channels: Channels, is_restricted: bool) -> None:
    """This never returns. `is_restricted` is true after the exec of another interpreter."""
    try:
        host = BotHost(channels)
        is_loaded = False
        try:
            if not is_restricted:
                child.wait_for_start(channels)
                host.restrict_process()
                if host.config.bot.command or host.config.bot.python:
                    _execute_program(host.config, channels)
            os.close(channels.config)
            child.enable_stack_dumps(channels)
            host.prepare_imports()
            host.configure_builtin_bots()
            if host.config.is_shared:
                host.play_shared_matches()
            else:
                bot = host.load_bot()
                is_loaded = True
                host.play_match(bot)
        except BaseException as error:
            is_load_error = not is_loaded or isinstance(error, ImportError)
            prefix = protocol.LOAD_ERROR_PREFIX if is_load_error else protocol.PLAY_ERROR_PREFIX
            if host.config.bot.is_debugged:
                _print_traceback(error)
            report_error(error, prefix, host.config, host.channels.replies)
    finally:
        os._exit(1)


def _set_default_start_method() -> None:
    """`set_start_method` would make the bot's own call of it fail."""
    import multiprocessing

    default_context = vars(multiprocessing.context)["_default_context"]
    default_context._default_context = multiprocessing.get_context(
        child.MULTIPROCESSING_START_METHOD
    )


def _print_traceback(error: BaseException) -> None:
    """Start at the bot's first frame."""
    import traceback

    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename.startswith(os.path.dirname(__file__)):
        trace = trace.tb_next
    traceback.print_exception(type(error), error, trace)


def _execute_program(config: ProcessConfig, channels: Channels) -> None:
    command = list(config.bot.command)
    try:
        if config.bot.python:
            command = [config.bot.python, os.path.join(os.path.dirname(__file__), "__main__.py")]
            child.execute_python(command, channels)
        os.environ.update(RPS_ROUNDS=str(config.rounds), RPS_SEED=str((config.seed or 0) % 2**31))
        child.execute_command(command, channels, config.is_build)
    except OSError as error:
        cause = f"cannot start '{command[0]}': {error.strerror}"
    raise OSError(cause)
