"""A bot's process on Windows. The worker has put it in a job object, which has its limits."""

from __future__ import annotations

import _thread
import faulthandler
import io
import msvcrt
import os
import sys
from typing import Any, Callable, NoReturn

from rpsarena.system.channels import Channels

MULTIPROCESSING_START_METHOD = "spawn"
STATUS_CONTROL_C_EXIT = 0xC000013A  # the exit code of a process that we end
STATUS_FILE_TOO_LARGE = 0xC0000904


def run_main(arguments: list[str], run_bot: Callable[[Channels, bool], None]) -> None:
    """`run_bot`'s flag is true in a process that `execute_python` started."""
    role, *handles = arguments
    requests, replies, config, dump_requests = (
        msvcrt.open_osfhandle(int(handle), os.O_NOINHERIT) for handle in handles
    )
    for handle in handles:
        os.set_handle_inheritable(int(handle), False)
    channels = Channels(requests, replies, 1, config, 0, dump_requests=dump_requests)
    run_bot(channels, role == "executed")


def start_python(command: list[str], handles: list[int], **options: Any) -> Any:
    """Start a `subprocess.Popen` that inherits only `handles`, and gets them as arguments."""
    import subprocess  # most bots' processes never need it

    for handle in handles:
        os.set_handle_inheritable(handle, True)
    startup_info = subprocess.STARTUPINFO(
        dwFlags=subprocess.STARTF_USESHOWWINDOW,  # no window opens if we have no console
        wShowWindow=subprocess.SW_HIDE,
        lpAttributeList={"handle_list": handles},
    )
    return subprocess.Popen([*command, *map(str, handles)], startupinfo=startup_info, **options)


def wait_for_start(channels: Channels) -> None:
    """It was created suspended, so it has waited already."""


def drop_root_user() -> None:
    """Windows has none."""


def restrict_process(
    channels: Channels, memory_bytes: int, file_bytes: int, seccomp_filter: bytes
) -> None:
    os.environ.update(dict.fromkeys(("USERPROFILE", "TEMP", "TMP"), os.getcwd()))

    class LimitedFile(io.FileIO):
        """Like RLIMIT_FSIZE. The worker's samples would find the excess in a varying round."""

        def write(self, data: Any) -> int:
            if self.tell() + len(data) > file_bytes:
                faulthandler.dump_traceback(channels.replies, all_threads=False)
                _exit_process(STATUS_FILE_TOO_LARGE)
            return super().write(data)

    if os.path.isfile(channels.output):
        sys.stdout, sys.stderr = (
            io.TextIOWrapper(
                LimitedFile(fd, "w", closefd=False), "utf-8", errors, write_through=True
            )
            for fd, errors in ((1, sys.stdout.errors), (2, sys.stderr.errors))
        )


def enable_stack_dumps(channels: Channels) -> None:
    """`faulthandler.enable` would also report exceptions that a DLL goes on to handle."""

    def dump_on_request() -> None:
        os.read(channels.dump_requests, 1)
        faulthandler.dump_traceback(channels.replies, all_threads=True)
        _exit_process(STATUS_CONTROL_C_EXIT)

    _thread.start_new_thread(dump_on_request, ())


def execute_python(command: list[str], channels: Channels) -> NoReturn:
    """Windows has no exec, so this process waits, and exits with the program's code."""
    fds = channels.requests, channels.replies, channels.config, channels.dump_requests
    handles = [msvcrt.get_osfhandle(fd) for fd in fds]
    _exit_process(start_python([*command, "executed"], handles, stdin=0, stdout=1, stderr=2).wait())


def execute_command(command: list[str], channels: Channels, is_build: bool) -> NoReturn:
    """Unless it is a build, its standard input and output are the requests and replies."""
    import shutil
    import subprocess

    stdin, stdout = (0, 1) if is_build else (channels.requests, channels.replies)
    program = shutil.which(command[0]) or command[0]  # CreateProcess would only try .exe
    _exit_process(subprocess.call([program, *command[1:]], stdin=stdin, stdout=stdout, stderr=2))


def _exit_process(code: int) -> NoReturn:
    os._exit(code - 2**32 if code >= 2**31 else code)  # it takes a signed integer
