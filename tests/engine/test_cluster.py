"""Runs on a real Dask scheduler and workers, on the loopback interface."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from helpers import IS_WINDOWS, ROOT, start_cli, wait_until, write_file

distributed = pytest.importorskip("distributed")
NO_DASK_RETRIES = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}


class Cluster:
    def __init__(self):
        self.processes = []
        path = Path("scheduler.json").absolute()
        self.start_process("scheduler", "--port=0", f"--scheduler-file={path}", **NO_DASK_RETRIES)
        wait_until(lambda: path.exists() and path.read_text().endswith("}"))
        self.address = json.loads(path.read_text())["address"]

    def start_process(self, *arguments, **environment):
        """Start `dask` in an empty working directory, which has none of the bots' files."""
        loopback_flags = "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *loopback_flags],
            cwd=tempfile.mkdtemp(dir="."),
            env=os.environ | environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.processes.append(process)
        return process

    def add_worker(self, **environment):
        worker = self.start_process(
            "worker", self.address, "--nthreads=1", "--no-nanny", **environment
        )
        with distributed.Client(self.address) as client:
            client.wait_for_workers(len(self.processes) - 1, timeout=120)
        return worker


@pytest.fixture
def cluster():
    cluster = Cluster()
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def has_stored_matches():
    wal_path = Path("remote/journal.sqlite-wal")
    return wal_path.exists() and wal_path.stat().st_size > 150_000


def test_results_equal_a_local_run_after_a_worker_is_killed(run_cli, cluster):
    write_file("bots/helper.py", "import random\ndef choose_move(): return random.choice('RRPS')\n")
    # `os` makes it need a process for each match, which lengthens the run.
    write_file("bots/bot.py", "import helper, os\nos.sep\noutput = helper.choose_move()\n")
    match_count = 20 if IS_WINDOWS else 200  # a process takes far longer to start there
    arguments = "tournament", "tweak", "xgene", "bots/bot.py", "--matches", match_count, "--seed", 1
    run_cli(*arguments, "--out", "local")
    first_worker = cluster.add_worker()
    cluster.add_worker()
    with start_cli(*arguments, "--out", "remote", "--scheduler", cluster.address) as process:
        wait_until(has_stored_matches)
        shutil.rmtree("bots")
        assert not Path("remote/matches.csv").exists()
        first_worker.kill()
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 0
    assert Path("remote/matches.csv").read_bytes() == Path("local/matches.csv").read_bytes()


def test_a_ranking_equals_a_local_ranking(run_cli, cluster):
    source = """
        import random, rpsarena
        bot = rpsarena.create_bot("markov1")
        def move(mine, theirs):
            return random.choice("RPS" + bot.move(mine, theirs))
        """
    bot = write_file("random_bot.py", source)
    arguments = "rank", bot, "tweak", "nn2", "copy", "rock", "--budget", 80, "--seed", 1
    cluster.add_worker()
    run_cli(*arguments, "--out", "local")
    run_cli(*arguments, "--out", "remote", "--scheduler", cluster.address)
    for filename in "matches.csv", "standings.csv":
        assert Path("remote", filename).read_bytes() == Path("local", filename).read_bytes()


def test_a_worker_supplies_a_granted_variable_from_its_own_environment(run_cli, cluster):
    write_file("bot.py", "import os\noutput = os.environ['WORKER_MOVE']")
    write_file("bot.yaml", "file: bot.py\nenv: [WORKER_MOVE]")
    write_file("unset.yaml", "file: bot.py\nenv: [LOCAL_ONLY]")
    cluster.add_worker(WORKER_MOVE="P")
    flags = "--rounds=3", "--scheduler", cluster.address, "--json"
    flags += "--allow-env=WORKER_MOVE", "--allow-env=LOCAL_ONLY"
    env = {"WORKER_MOVE": "S", "LOCAL_ONLY": "1"}
    stdout = run_cli("match", "bot.yaml", "rock", *flags, env=env).stdout
    assert json.loads(stdout)["pairs"][0]["mean_score"] == 3
    assert "not set" in run_cli("match", "unset.yaml", "rock", *flags, env=env, status=2).stderr


@pytest.mark.parametrize("changed_file", ["added.py", "strategies/westley/gating_weights.npz"])
def test_a_version_mismatch_on_a_worker_is_reported(run_cli, cluster, changed_file):
    shutil.copytree(ROOT / "rpsarena", "other/rpsarena")
    write_file(f"other/rpsarena/{changed_file}", "CHANGED = True")
    cluster.add_worker(PYTHONPATH=str(Path("other").absolute()))
    stderr = run_cli("match", "rock", "copy", "--scheduler", cluster.address, status=2).stderr
    assert "version mismatch: a worker on" in stderr


def test_an_exception_on_a_worker_is_reported(run_cli, cluster):
    cluster.add_worker()
    with distributed.Client(cluster.address) as client:
        client.run(exec, "import numpy, scipy.special; numpy.zeros = lambda *_: {}['injected']")
    stderr = run_cli("match", "rock", "copy", "--scheduler", cluster.address, status=2).stderr
    assert "failed: KeyError: 'injected'" in stderr


def test_a_batch_is_resubmitted_after_exceeding_dasks_allowed_failures(cluster):
    bot = write_file("slow.py", "import time\ntime.sleep(0.2)\noutput = 'P'")
    worker = cluster.add_worker()
    with start_cli("match", bot, "rock", "--rounds", 10, "--scheduler", cluster.address) as process:
        with distributed.Client(cluster.address) as client:
            for _ in range(2):
                wait_until(lambda: any(client.processing().values()))
                time.sleep(0.2)
                worker.kill()
                cluster.processes.pop().wait()
                worker = cluster.add_worker()
        assert "Resubmitting it" in process.communicate()[1]
    assert process.returncode == 0


@pytest.mark.sandbox
def test_a_worker_sandboxes_bots(run_cli, cluster):
    cluster.add_worker()
    secret_path = write_file("outside/secret.txt", "P").absolute()
    write_file("bots/reader.py", f"output = open({str(secret_path)!r}).read()")
    arguments = "match", "bots/reader.py", "rock", "--scheduler", cluster.address
    assert "was denied" in " ".join(run_cli(*arguments, status=3).stdout.split())
    assert "reader won" in run_cli(*arguments, "--trust").stdout


def test_killing_the_scheduler_aborts_the_run_and_keeps_its_matches(run_cli, cluster):
    cluster.add_worker()
    arguments = "tournament", "tweak", "xgene", "--out", "remote"
    with start_cli(*arguments, "--matches", 10**6, "--scheduler", cluster.address) as process:
        wait_until(has_stored_matches)
        cluster.processes[0].kill()
        stderr = process.communicate()[1]
    assert process.returncode == 2
    assert f"Error: {cluster.address}" in stderr and "Traceback" not in stderr
    assert "Nothing to play" in run_cli(*arguments).stderr
