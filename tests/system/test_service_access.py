"""Bots that request the network or environment variables. Every server is a mock on loopback."""

import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from helpers import ROOT, read_csv_rows, write_file

import rpsarena
from rpsarena.system.shell import split_command

SECRET = "sk-Zq7/x9Lw2/Vb4Nc8Hd1Jf6Kg3Mh5Pj0RtYu"
CHAT_BOT = ROOT / "examples" / "chat_bot.yaml"
GRANTS = {"allow_network": True, "allow_env": ["OPENAI_BASE_URL", "OPENAI_API_KEY"]}
GRANT_FLAGS = "--allow-network --allow-env OPENAI_API_KEY --allow-env OPENAI_BASE_URL"


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body["model"]))
        message = {"role": "assistant", "content": "They play rock, so: Paper."}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serve_chat(tls_context=None):
    with HTTPServer(("127.0.0.1", 0), ChatHandler) as server:
        server.requests = []
        if tls_context:
            server.socket = tls_context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with serve_chat() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", SECRET)
        monkeypatch.setenv("no_proxy", "*")  # a trusted bot inherits the machine's proxy
        yield server


def write_bot(statement, name="bot", **keys):
    """Return the definition of a bot that runs `statement` for each move."""
    source = f"import os, socket\ndef move(mine, theirs):\n    {statement}\n    return 'P'\n"
    return {"file": str(write_file(f"{name}.py", source)), **keys}


def play_fault_cause(bot, **options):
    faults = rpsarena.play_match(bot, "rock", rounds=2, **options).results.faults
    return "".join(fault.first.cause for fault in faults.values())


@pytest.mark.parametrize("grants", [GRANTS, {"trust": True}])
def test_the_example_makes_one_request_a_round(server, grants):
    opponent = write_file("opponent.py", "output = 'R'")  # alone, it would play in lockstep
    results = rpsarena.run_tournament([CHAT_BOT], ["rock", opponent], rounds=4, matches=3, **grants)
    assert results.standings[0].mean_score == 4
    assert server.requests == [("/v1/chat/completions", f"Bearer {SECRET}", "llama3.2")] * 24


def test_a_traced_match_is_played_once(server):
    rpsarena.play_match(CHAT_BOT, "rock", rounds=4, trace="trace.csv", **GRANTS)
    assert len(server.requests) == 4


def test_a_contest_plays_no_trial_match(server):
    shutil.copytree(CHAT_BOT.parent, "class/ann", ignore=shutil.ignore_patterns("[!c]*"))
    write_file("class/bo/bot.py", "output = 'R'")
    rpsarena.contest("class", rounds=4, matches=2, **GRANTS)
    assert len(server.requests) == 8


def test_check_plays_short_matches_once(server, run_cli):
    stdout = run_cli("check", CHAT_BOT, *GRANT_FLAGS.split()).stdout
    assert len(server.requests) == 30
    assert "NO" not in stdout


@pytest.mark.posix
def test_a_granted_bot_resolves_a_name_and_verifies_a_certificate(monkeypatch):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
    command += " -out ca.pem -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run(command.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("ca.pem", "key.pem")
    with serve_chat(context) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"https://localhost:{server.server_port}")
        assert "CERTIFICATE_VERIFY_FAILED" in play_fault_cause(CHAT_BOT, **GRANTS)
        monkeypatch.setenv("SSL_CERT_FILE", "ca.pem")
        assert rpsarena.play_match(CHAT_BOT, "rock", rounds=2, **GRANTS).score == 2


@pytest.mark.sandbox
def test_only_a_granted_bot_reads_the_resolver_settings_and_system_certificates(monkeypatch):
    for name in "SSL_CERT_FILE", "SSL_CERT_DIR":
        monkeypatch.delenv(name, raising=False)
    statement = "import ssl; open('/etc/resolv.conf'); open(ssl.get_default_verify_paths().cafile)"
    assert not play_fault_cause(write_bot(statement, network=True), **GRANTS)
    assert "was denied /etc/resolv.conf" in play_fault_cause(write_bot(statement), **GRANTS)


@pytest.mark.sandbox
@pytest.mark.parametrize(
    "statement",
    [
        "open(DIRECTORY + '/decoy')",
        "open(DIRECTORY + '/new', 'w')",
        "socket.socket(socket.AF_UNIX).connect(DIRECTORY + '/socket')",
        "pair = socket.socketpair(); pair[1].close(); pair[0].connect(DIRECTORY + '/socket')",
        "socket.socket().bind(('127.0.0.1', 0))",
    ],
)
def test_a_granted_bot_is_still_denied_files_and_other_sockets(statement):
    directory = write_file("private/decoy", "decoy").parent.absolute()
    statement = statement.replace("DIRECTORY", repr(str(directory)))
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("private/socket")
        listener.listen()
        cause = play_fault_cause(write_bot(statement, "bots/bot", network=True), **GRANTS)
    assert re.match("was denied|OSError: .* already connected", cause)
    assert "--allow-network" not in cause


@pytest.mark.sandbox
def test_a_bot_that_did_not_ask_gets_nothing_from_a_shared_fork_server(server):
    connect = f"socket.create_connection(('127.0.0.1', {server.server_port})).close()"
    has_key = "'OPENAI_API_KEY' in os.environ"
    bots = [
        write_bot(f"{connect}; assert {has_key}", "both", network=True, env="OPENAI_API_KEY"),
        write_bot(f"{connect}; assert not {has_key}", "network_only", network=True),
        write_bot(f"assert {has_key}; {connect}", "env_only", env="OPENAI_API_KEY"),
        write_bot(f"assert not {has_key}; {connect}", "neither"),
    ]
    results = rpsarena.run_tournament(bots, "rock", rounds=2, matches=2, workers=1, **GRANTS)
    assert {name: fault.matches for name, fault in results.faults.items()} == {
        "env_only": 2,
        "neither": 2,
    }
    assert all("--allow-network" in fault.first.cause for fault in results.faults.values())


@pytest.mark.parametrize(
    ("grants", "expected_flags"),
    [
        ({}, GRANT_FLAGS),
        (GRANTS | {"allow_network": False}, "--allow-network"),
        (GRANTS | {"allow_env": "OPENAI_BASE_URL"}, "--allow-env OPENAI_API_KEY"),
    ],
)
def test_a_missing_grant_is_named(server, grants, expected_flags):
    with pytest.raises(rpsarena.InputError, match=f"chat_bot.* add {expected_flags}$"):
        rpsarena.play_match(CHAT_BOT, "rock", **grants)
    with pytest.raises(rpsarena.InputError, match=expected_flags):
        rpsarena.play_match(CHAT_BOT, "rock", debug=True, **grants)
    with pytest.raises(rpsarena.InputError, match=expected_flags):
        rpsarena.LiveGame(CHAT_BOT, **grants).__enter__()
    assert expected_flags in rpsarena.check(CHAT_BOT, **grants)[0].problem
    assert not server.requests


def test_a_bot_from_a_directory_is_left_out_without_its_grant():
    shutil.copytree(CHAT_BOT.parent, "pool", ignore=shutil.ignore_patterns("[!c]*"))
    results = rpsarena.run_tournament(["pool", "rock", "copy"], rounds=2, matches=1)
    assert [GRANT_FLAGS in error for error in results.left_out] == [True]


def test_an_unset_variable_is_named(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(rpsarena.InputError, match=r"\$OPENAI_API_KEY, which is not set"):
        rpsarena.play_match(CHAT_BOT, "rock", **GRANTS)


@pytest.mark.parametrize("line", ["allow-network: true", "allow_env: [OPENAI_API_KEY]"])
def test_a_tournament_file_cannot_grant(line):
    config = write_file("t.yaml", f"bots: ['{CHAT_BOT}', rock]\n{line}")
    with pytest.raises(rpsarena.InputError, match=r"t\.yaml.*cannot grant access.*--allow-"):
        rpsarena.run_tournament(config)


def test_a_stored_run_cannot_grant(server):
    rpsarena.play_match(CHAT_BOT, "rock", rounds=2, out="run", **GRANTS)
    metadata = json.loads(Path("run/results.json").read_bytes())
    metadata["config"] |= GRANTS
    write_file("run/results.json", json.dumps(metadata))
    with pytest.raises(rpsarena.InputError, match=GRANT_FLAGS):
        rpsarena.play_match("chat_bot", "rock", from_run="run")
    assert len(server.requests) == 2
    assert rpsarena.play_match("chat_bot", "rock", from_run="run", **GRANTS).score == 2


def test_a_timeout_names_its_flag_and_a_command_with_the_grants(run_cli):
    definition = write_bot("import time; time.sleep(60)", network=True, env="OPENAI_API_KEY")
    write_file("slow.yaml", json.dumps(definition))
    arguments = "slow.yaml", "rock", "--matches=1", "--time-limit=0.2", *GRANT_FLAGS.split()
    stdout = run_cli("tournament", *arguments, "--out=run", status=3).stdout
    assert "--time-limit" in read_csv_rows("run/matches.csv")[0]["fault"]
    command = split_command(re.search(r"rpsarena (match .*)", stdout)[1])
    assert command[-3:] == ["--allow-network", "--allow-env", "OPENAI_API_KEY"]


def test_matches_are_reused_only_in_a_named_directory(server):
    def count_requests(**options):
        server.requests.clear()
        rpsarena.run_tournament(
            [CHAT_BOT, "rock"], rounds=2, matches=1, seed=1, **options, **GRANTS
        )
        return len(server.requests)

    assert [count_requests(keep=True) for _ in range(2)] == [2, 2]
    assert [count_requests(out="run") for _ in range(2)] == [2, 0]


@pytest.mark.parametrize(
    "statement",
    [
        "print(KEY); raise ValueError(KEY)",
        "raise ValueError('x' * 270 + KEY)",  # the cause is truncated within the value
        "return KEY",  # `reprlib` keeps both ends
        "open(KEY.encode())",
    ],
)
def test_no_stored_file_contains_a_value(statement):
    statement = statement.replace("KEY", "os.environ['OPENAI_API_KEY']")
    bot = write_bot(statement, env=["OPENAI_API_KEY"])
    rpsarena.play_match(bot, "rock", rounds=2, out="run", trace="run/trace.csv", **GRANTS)
    rpsarena.write_report("run")
    assert "[$OPENAI_API_KEY]" in read_csv_rows("run/matches.csv")[0]["fault"]
    stored = b"".join(map(Path.read_bytes, Path("run").iterdir())).decode(errors="replace")
    stored += repr(rpsarena.check(bot, **GRANTS))
    assert not any(SECRET[start : start + 8] in stored for start in range(len(SECRET) - 7))


def test_a_command_gets_the_variable_and_its_build_does_not():
    write_file("build.py", "import os\nassert 'OPENAI_API_KEY' not in os.environ")
    write_file("bot.py", "import os, sys\nsys.exit('Error: ' + os.environ['OPENAI_API_KEY'])")
    bot = {"command": [sys.executable, "bot.py"], "build": [sys.executable, "build.py"]}
    with pytest.raises(rpsarena.InputError, match=r"Error: \[\$OPENAI_API_KEY\]"):
        rpsarena.play_match(bot | {"env": "OPENAI_API_KEY"}, "rock", **GRANTS)


def test_a_class_can_request_a_variable():
    class KeyBot(rpsarena.Bot):
        def move(self, mine, theirs):
            return "P" if os.getenv("OPENAI_API_KEY") else "R"

    bot = {"strategy": KeyBot, "env": ["OPENAI_API_KEY"]}
    assert rpsarena.play_match(bot, "rock", rounds=2, **GRANTS).score == 2


@pytest.mark.parametrize("value", [f"KEY={SECRET}", [SECRET], {"KEY": SECRET}])
def test_a_value_in_place_of_a_name_is_rejected_without_showing_it(value):
    for bot, grants in (write_bot("pass", env=value), {}), ("rock", {"allow_env": value}):
        with pytest.raises(rpsarena.InputError, match="names without values") as error_info:
            rpsarena.play_match(bot, "rock", **grants)
        assert SECRET[:8] not in str(error_info.value)
