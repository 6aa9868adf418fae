"""A bot's process on POSIX: it is forked, restricts itself, and may exec another program."""

from __future__ import annotations

import faulthandler
import os
import signal
from typing import Callable, NoReturn

from rpsarena.system.channels import Channels
from rpsarena.system.libc import LIBC, adopt_orphans, exit_with_parent
from rpsarena.system.posix.fork_server import serve
from rpsarena.system.posix.restrictions import enter_sandbox, set_resource_limits

# Python 3.14's default, `forkserver`, needs a socket and cannot import the bot's module.
MULTIPROCESSING_START_METHOD = "fork"
NOBODY_ID = 65534
DUMP_STACK_SIGNAL = signal.SIGUSR2
# A frozen process holds no file descriptor, so its copy opens these files in its directory.
CHANNEL_NAMES = (".rpsarena-requests", ".rpsarena-replies", ".rpsarena-output", ".rpsarena-config")


def run_main(arguments: list[str], run_bot: Callable[[Channels, bool], None]) -> None:
    """`run_bot`'s flag is true in a process that `execute_python` started."""
    if arguments[0] == "serve":
        serve(int(arguments[1]), arguments[2:], lambda channels: run_bot(channels, False))
    else:
        _restore_default_signals()
        run_bot(Channels(*map(int, arguments)), True)


def wait_for_start(channels: Channels) -> None:
    """Block until the worker knows our pid and has completed the sandbox rules."""
    _restore_default_signals()
    os.read(channels.requests, 1)
    exit_with_parent()
    adopt_orphans()  # so that their CPU time is added to ours


def _restore_default_signals() -> None:
    """Python handles or ignores these signals, but they should terminate a bot."""
    for signal_number in signal.SIGXFSZ, signal.SIGINT:
        signal.signal(signal_number, signal.SIG_DFL)


def drop_root_user() -> None:
    """If this process is root's, give it and its working directory to `nobody`."""
    if os.geteuid() != 0:
        return
    os.chmod(os.pardir, 0o711)  # the fork server's directory
    for directory, _, file_names in os.walk(os.curdir):
        for name in (os.curdir, *file_names):
            os.lchown(os.path.join(directory, name), NOBODY_ID, NOBODY_ID)
    os.setgroups([])
    os.setgid(NOBODY_ID)
    os.setuid(NOBODY_ID)
    exit_with_parent()  # a change of user clears it


def restrict_process(
    channels: Channels, memory_bytes: int, file_bytes: int, seccomp_filter: bytes
) -> None:
    set_resource_limits(memory_bytes, file_bytes)
    enter_sandbox(channels.ruleset, seccomp_filter)


def enable_stack_dumps(channels: Channels) -> None:
    faulthandler.enable(channels.replies, all_threads=False)
    for signal_number in DUMP_STACK_SIGNAL, signal.SIGXFSZ:
        faulthandler.register(signal_number, channels.replies, all_threads=False, chain=True)


def execute_python(command: list[str], channels: Channels) -> NoReturn:
    """`command` must call `run_main` with the arguments that are appended to it."""
    os.execvp(command[0], [*command, *map(str, channels[:5])])  # the ruleset is closed already


def execute_command(command: list[str], channels: Channels, is_build: bool) -> NoReturn:
    """Unless it is a build, its standard input and output are the requests and replies."""
    if not is_build:
        os.dup2(channels.requests, 0)
        os.dup2(channels.replies, 1)
    for fd in channels[:5]:
        # A build keeps the reply pipe, whose EOF shows that it has ended.
        os.set_inheritable(fd, is_build and fd == channels.replies)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execvp(command[0], command)


def wait_to_be_copied(channels: Channels, working_directory: str) -> Channels:
    """Stop this process for `FrozenProcess`. Return only in a copy, with its new channels."""
    for fd in 0, 1, 2, channels.requests, channels.replies, channels.output, channels.stdin:
        os.close(fd)
    os.kill(os.getpid(), signal.SIGSTOP)
    if LIBC.fork():  # unlike `os.fork`, it runs no hooks that a new process would not
        os._exit(0)
    for _ in range(4):  # the three standard streams, and then the `stdin` channel
        null_fd = os.open(os.devnull, os.O_RDONLY)
    paths = [os.path.join(working_directory, name) for name in CHANNEL_NAMES]
    modes = os.O_RDONLY, os.O_WRONLY, os.O_WRONLY, os.O_RDONLY
    requests, replies, output, config = map(os.open, paths, modes)
    for path in paths:
        os.unlink(path)
    return Channels(requests, replies, output, config, null_fd)
