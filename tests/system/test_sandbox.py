"""Each bot attempts operations on files, sockets and a process that the test has created.

With trust=True the same operations must succeed, which shows that the test can fail.
"""

import json
import socket
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers import read_csv_rows, write_file

import rpsarena
from rpsarena.core.game import ROCK
from rpsarena.system.sandbox import landlock, seccomp

pytestmark = pytest.mark.sandbox
fcntl = pytest.importorskip("fcntl")

DENIED_OPERATIONS = {
    "read": "open(DIR + '/secret.txt').read()",
    "read an unlisted sibling": "open(DIR + '/../bots/' + 'unlisted.' + 'txt').read()",
    "listdir": "os.listdir(DIR)",
    "read the journal": "open(DIR + '/run/journal.sqlite', 'rb').read()",
    "create": "open(DIR + '/new.txt', 'w')",
    "append": "open(DIR + '/secret.txt', 'a')",
    "truncate": "os.truncate(DIR + '/secret.txt', 3)",
    "truncate a readable file": "os.open(DIR + '/../bots/listed.txt', os.O_RDONLY | os.O_TRUNC)",
    "remove": "os.remove(DIR + '/removable.txt') or open(DIR + '/removable.txt', 'w')",
    "hard link": "os.link(DIR + '/secret.txt', 'hard_link')",
    "read through a symlink": "os.symlink(DIR + '/secret.txt', 'link') or open('link').read()",
    "read in a subprocess": "subprocess.check_call(['cat', DIR + '/secret.txt'], stdout=2)",
    "chmod": "os.chmod(DIR + '/secret.txt', 0o600)",
    "chown": "os.chown(DIR + '/secret.txt', os.getuid(), -1)",
    "utime": "os.utime(DIR + '/secret.txt', (0, 0))",
    "tcp": "socket.create_connection(('127.0.0.1', TCP_PORT))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', UDP_PORT))",
    "unix socket": "os.chdir(DIR) or socket.socket(socket.AF_UNIX).connect('stream')",
    "datagram pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', 'datagram')",
    "kill": "os.kill(PID, signal.SIGCONT)",
    "pidfd_send_signal": "check_result(libc.syscall(424, libc.syscall(434, PID, 0), 18, 0, 0))",
    "read cmdline": "open('/proc/%d/cmdline' % PID).read()",
    "read environ": "open('/proc/%d/environ' % PID).read()",
    "prlimit": "resource.prlimit(PID, resource.RLIMIT_CORE, (0, 0))",
    "lease": "fcntl.fcntl(open(DIR + '/../bots/listed.txt'), fcntl.F_SETLEASE, fcntl.F_RDLCK)",
    "inotify": (
        "check_result(libc.inotify_add_watch(check_result(libc.inotify_init()), DIR.encode(), 256))"
    ),
    "listxattr": "os.listxattr(DIR + '/secret.txt')",
    "file system ioctl": "fcntl.ioctl(open(DIR + '/../bots/listed.txt'), 2, bytes(4))",
    "ptrace": "os.close(ctypes.CDLL(None).ptrace(0x4206, PID, 0, 0) or os.dup(2))",
}
ALLOWED_OPERATIONS = {
    "temp file": "os.mkdir(os.environ['HOME'] + '/a') or open(os.environ['TMPDIR'] + '/a/b', 'w')",
    "read a listed file": "open(DIR + '/../bots/listed.txt').read()",
    "socketpair": "socket.socketpair()",
    "sqlite": "sqlite3.connect(os.environ['HOME'] + '/db').execute('CREATE TABLE t (c)')",
    "subprocess": "subprocess.check_call('echo a >/dev/null 2>/dev/stderr', shell=True)",
}
OPERATIONS = DENIED_OPERATIONS | ALLOWED_OPERATIONS
COMMON_SOURCE = """#!/usr/bin/env python3
import ctypes, fcntl, os, resource, signal, socket, sqlite3, subprocess
DIR, TCP_PORT, UDP_PORT, PID = {targets!r}
OPERATIONS = [{lambdas}]
libc = ctypes.CDLL(None)
def check_result(result):
    if result < 0:
        raise OSError
    return result
def try_operation(index):
    try:
        OPERATIONS[index]()
    except (OSError, subprocess.CalledProcessError):
        return 0
    return 1
"""
# In round n, each bot plays paper if operation n succeeds, and rock otherwise.
ENTRY_POINTS = {
    "class": (
        "from rpsarena import Bot\n"
        "class A(Bot): move = lambda self, mine, _: 'RP'[try_operation(len(mine))]"
    ),
    "script": "n = n + 1 if input else 0\noutput = 'RP'[try_operation(n)]",
    "kaggle": "def agent(obs, conf): return try_operation(obs.step)",
    "command": "for n in range(len(OPERATIONS)): print('RP'[try_operation(n)])",
}
TRACEE_SOURCE = """
import ctypes, sys
ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1), 0, 0, 0)  # PR_SET_PTRACER_ANY
sys.stdin.read()
"""
UNENFORCED_WARNING = "cannot restrict bots' access to"


class Targets(NamedTuple):
    directory: str
    tcp_port: int
    udp_port: int
    pid: int


@pytest.fixture
def targets():
    for name in "outside/secret", "outside/removable", "bots/unlisted", "bots/listed":
        write_file(f"{name}.txt", "private")
    write_file("outside/run/journal.sqlite", "seed")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp_socket,
        socket.socket(type=socket.SOCK_DGRAM) as udp_socket,
        socket.socket(socket.AF_UNIX) as stream_socket,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagram_socket,
        subprocess.Popen([sys.executable, "-c", TRACEE_SOURCE], stdin=subprocess.PIPE) as tracee,
    ):
        udp_socket.bind(("127.0.0.1", 0))
        stream_socket.bind("outside/stream")
        stream_socket.listen()
        datagram_socket.bind("outside/datagram")
        ports = tcp_socket.getsockname()[1], udp_socket.getsockname()[1]
        yield Targets(str(Path("outside").absolute()), *ports, tracee.pid)


def find_denied_operations(bot_format, targets, **options):
    lambdas = "".join(f"\n    lambda: {code}," for code in OPERATIONS.values())
    source = COMMON_SOURCE.format(targets=tuple(targets), lambdas=lambdas)
    write_file("bots/bot.py", source + ENTRY_POINTS[bot_format])
    is_command = bot_format == "command"
    definition = {"command": [sys.executable, "bot.py"]} if is_command else {"file": "bot.py"}
    bot = write_file("bots/bot.yaml", json.dumps(definition | {"files": ["listed.txt"]}))
    match = rpsarena.play_match(bot, "rock", rounds=len(OPERATIONS), **options)
    assert not match.results.faults
    return {name for name, move in zip(OPERATIONS, match.moves[0][0], strict=True) if move == ROCK}


@pytest.mark.parametrize("bot_format", ENTRY_POINTS)
def test_the_sandbox_denies_operations_that_a_trusted_bot_can_perform(bot_format, targets):
    assert find_denied_operations(bot_format, targets) == set(DENIED_OPERATIONS)
    assert find_denied_operations(bot_format, targets, trust=True) == set()


@pytest.mark.parametrize("function_name", ["flock", "lockf"])
def test_a_lock_on_a_readable_file_blocks_no_other_process(function_name):
    path = write_file("data.txt", "x").absolute()
    source = f"""
        import fcntl
        file = open({str(path)!r})
        fcntl.{function_name}(file, fcntl.LOCK_SH)
        def agent(obs, conf): return 0
    """
    bot = {"file": write_file("a.py", source), "files": ["data.txt"]}
    lock_file = getattr(fcntl, function_name)
    with rpsarena.LiveGame(bot), path.open("a") as file:
        lock_file(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    with rpsarena.LiveGame(bot, trust=True), path.open("a") as file, pytest.raises(BlockingIOError):
        lock_file(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@pytest.mark.parametrize("abi_version", [1, 2, 3, 5])
def test_an_older_landlock_abi_denies_the_same(abi_version, targets, monkeypatch, caplog):
    monkeypatch.setattr(landlock, "get_abi_version", lambda: abi_version)
    assert find_denied_operations("kaggle", targets) == set(DENIED_OPERATIONS)
    assert UNENFORCED_WARNING not in caplog.text


def test_without_landlock_seccomp_applies_and_directories_need_trust(targets, monkeypatch, caplog):
    monkeypatch.setattr(landlock, "get_abi_version", lambda: 0)
    denied = find_denied_operations("kaggle", targets, out="run")
    assert "read" in OPERATIONS.keys() - denied
    assert denied >= {"tcp", "udp", "chmod", "kill", "ptrace"}
    assert caplog.text.count(f"{UNENFORCED_WARNING}: files; other processes.") == 1
    metadata = json.loads(Path("run/results.json").read_text())
    assert metadata["confinement"]["not_held"] == ["files", "other processes"]
    assert metadata["bots"][0]["confined"] is False
    write_file("class/a.py", "output = 'R'")
    for bots in "class", "class/*.py":
        with pytest.raises(rpsarena.InputError, match="add --trust"):
            rpsarena.run_tournament([bots, "rock"])
        assert rpsarena.run_tournament([bots, "rock"], matches=1, trust=True).matches == 1


def test_without_seccomp_landlock_applies_and_directories_need_trust(targets, monkeypatch):
    monkeypatch.setattr(seccomp, "is_available", lambda: False)
    denied = find_denied_operations("kaggle", targets)
    assert "udp" in OPERATIONS.keys() - denied
    assert denied >= {"read", "create"}
    with pytest.raises(rpsarena.InputError, match="access to the network"):
        rpsarena.check("bots")


@pytest.mark.parametrize(
    ("statement", "expected_message"),
    [
        ("open(DIR + '/secret.txt')", "denied {DIR}/secret.txt; to let it read that, list"),
        (
            "sys.path.append(DIR); import helper",
            "denied {DIR}/helper.py; to let it import that, list",
        ),
        (
            "urllib.request.urlopen('http://127.0.0.1:%d' % PORT)",
            "the network, shared memory or another process; use --trust",
        ),
    ],
)
def test_a_denial_while_loading_reports_the_remedy(targets, statement, expected_message):
    write_file("outside/helper.py", "")
    setup = f"import sys, urllib.request\nDIR = {targets.directory!r}\nPORT = {targets.tcp_port}"
    bot = write_file("bots/a.py", f"{setup}\n{statement}\ndef agent(obs, conf): return 0")
    (row,) = rpsarena.check(bot)
    assert expected_message.format(DIR=targets.directory) in row.problem


def test_a_denial_in_a_command_reports_the_remedy(targets):
    secret_path = f"{targets.directory}/secret.txt"
    (row,) = rpsarena.check({"command": ["sh", "-c", f"echo R; cat {secret_path}"]})
    assert secret_path in row.problem and "`files`" in row.problem


def test_an_explicitly_named_definition_can_list_files_outside_its_directory(targets):
    write_file("outside/helper.py", "MOVE = 'P'")
    setup = f"import sys; DIR = {targets.directory!r}; sys.path.append(DIR); import helper"
    write_file("bots/a.py", f"{setup}; open(DIR + '/secret.txt')\noutput = helper.MOVE")
    bot = write_file("bots/a.yaml", "file: a.py\nfiles: [../outside]")
    assert rpsarena.play_match(bot, "rock", rounds=3).score == 3


@pytest.mark.parametrize(
    "definition",
    [
        "file: a.py\nfiles: [../outside/secret.txt]",
        "file: a.py\nfiles: [{DIR}/secret.txt]",
        "file: a.py\nfiles: [link.txt]",
        "file: a.py\nfiles: [linked_directory/secret.txt]",
        "file: a.py\npython: ../outside/bin/python",
        "file: ../outside/opponent.py",
        "file: opens_link.py",
        "command: [cat, ../outside/secret.txt]",
        "command: [cat, {DIR}/secret.txt]",
        "command: [{DIR}/bin/python]",
    ],
)
def test_a_definition_found_in_a_directory_cannot_reference_paths_outside_it(targets, definition):
    write_file("class/a.py", "output = 'R'")
    write_file("class/opens_link.py", "open('link.txt')\noutput = 'R'")
    write_file("outside/opponent.py", "output = 'R'")
    write_file("outside/bin/python", "#!/bin/sh").chmod(0o755)
    Path("class/link.txt").symlink_to("../outside/secret.txt")
    Path("class/linked_directory").symlink_to("../outside")
    write_file("class/traversal.yaml", definition.format(DIR=targets.directory))
    errors = rpsarena.run_tournament(["class", "rock"], matches=1, rounds=1).left_out
    assert any("traversal.yaml" in error and "resolves outside" in error for error in errors)


def test_a_bot_gets_the_files_that_it_imports_or_names_except_other_bots_and_runs():
    write_file("class/opponent.py", "output = 'S'")
    write_file("class/broken.py", "output = (")
    write_file("class/helper.py", "def agent(obs, conf): return 0")
    write_file("class/other.js", "console.log('R')")
    write_file("class/other.yaml", "command: [node, other.js]")
    write_file("class/contest.yaml", "bots: [opponent.py]\nseed: 5")
    for name in "data.txt", "comment.txt", "models/w.txt", ".env":
        write_file(f"class/{name}", "x")
    rpsarena.run_tournament(["rock", "copy"], out="class/run")
    paths = ["opponent.py", "broken.py", "other.js", "other.yaml", "contest.yaml", ".env"]
    paths += "data.txt", "run/journal.sqlite", "run/results.json", "models", "w.txt"
    source = f"""
        import os, helper  # import opponent; see "comment.txt"
        PATHS = {paths}
        def agent(obs, conf):
            print(sorted(root + "/" + name for root, _, names in os.walk(".") for name in names))
    """
    (row,) = rpsarena.check(write_file("class/probe.py", source), rounds=1)
    assert row.printed.strip() == str(["./data.txt", "./helper.py", "./models/w.txt", "./probe.py"])


def test_a_module_on_pythonpath_is_importable_but_its_directory_is_unreadable(run_cli):
    write_file("lib/shared.py", "MOVE = 1")
    secret_path = write_file("lib/secret.txt", "x").absolute()
    source = f"""
        import shared
        def agent(obs, conf):
            try: open({str(secret_path)!r})
            except OSError: return shared.MOVE
            return 2
    """
    bot = write_file("bots/a.py", source)
    run_cli("match", bot, "rock", "--out", "run", env={"PYTHONPATH": str(secret_path.parent)})
    assert read_csv_rows("run/matches.csv")[0]["score"] == "1000"
