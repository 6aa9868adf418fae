import os
import random
import re
import signal
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from helpers import interrupt_cli, read_csv_rows, start_cli, wait_until, write_file

import rpsarena

BOT_TEMPLATE = "import rpsarena\nclass A(rpsarena.Bot):\n    def move(self, a, b): return {}\n"
BOTS = ("dllu1", "tweak", "xgene", "uniform.py")
LONG_RUN_ARGUMENTS = ("tournament", *BOTS, "--matches", 150, "--rounds", 500)
NONEMPTY_WAL_BYTES = 100_000  # larger than the write-ahead log of a journal with no matches


def read_matches_csv(directory):
    return Path(directory, "matches.csv").read_bytes()


@pytest.fixture
def random_bot():
    return write_file("uniform.py", "import random\noutput = random.choice('RPS')\n")


def get_wal_size(directory="run"):
    wal_path = Path(directory, "journal.sqlite-wal")
    return wal_path.stat().st_size if wal_path.exists() else 0


def test_a_run_killed_at_random_times_resumes_to_identical_output(run_cli, random_bot):
    rng = random.Random(1)
    arguments = (*LONG_RUN_ARGUMENTS, "--matches", 3000)
    for min_size in NONEMPTY_WAL_BYTES, 0, 0, 0, 0:
        # One worker leaves most of the run unplayed, however many cores there are.
        with start_cli(*arguments, "--out", "run", "--workers", 1) as process:
            size = get_wal_size()
            wait_until(lambda size=size, min_size=min_size: min_size < get_wal_size() != size)
            time.sleep(rng.uniform(0, 0.2))
            process.kill()
        assert process.returncode != 0 and not Path("run/matches.csv").exists()
    result = run_cli(*arguments, "--out", "run")
    assert re.search(r"Reused [1-9][\d,]* stored matches and played [1-9]", result.stderr)
    run_cli(*arguments, "--out", "single_run", "--seed", re.search(r"seed (\d+)", result.stdout)[1])
    assert read_matches_csv("run") == read_matches_csv("single_run")


def test_sigint_prints_the_resume_command_and_a_concurrent_run_is_rejected(run_cli, random_bot):
    with start_cli(*LONG_RUN_ARGUMENTS, "--matches", 100_000, "--out", "run") as process:
        wait_until(lambda: get_wal_size() > NONEMPTY_WAL_BYTES)
        assert (
            "another run is using" in run_cli(*LONG_RUN_ARGUMENTS, "--out", "run", status=2).stderr
        )
        interrupt_cli(process)
        assert "rpsarena tournament dllu1 tweak" in process.communicate()[1]
    assert process.returncode == 130
    assert not Path("run/matches.csv").exists()
    assert "Reused" in run_cli(*LONG_RUN_ARGUMENTS, "--matches", 20, "--out", "run").stderr


def test_a_finished_run_plays_nothing_and_keeps_its_seed(run_cli):
    first = run_cli("tournament", "tweak", "nn2")
    second = run_cli("tournament", "tweak", "nn2")
    assert "Nothing to play" in second.stderr
    assert second.stdout == first.stdout
    assert run_cli("tournament", "tweak", "nn2", "--fresh").stdout != first.stdout
    assert len(os.listdir("results")) == 2


def test_more_bots_more_matches_and_an_edit_play_only_what_is_missing(run_cli):
    def count_played(*bots, matches):
        return rpsarena.run_tournament(bots, matches=matches, seed=1, out="run").played_count

    bot = write_file("bot.py", BOT_TEMPLATE.format("'R'"))
    assert count_played("tweak", bot, matches=2) == 2
    assert count_played("tweak", bot, matches=5) == 3
    assert count_played(bot, "nn2", "tweak", matches=5) == 10
    write_file("bot.py", BOT_TEMPLATE.format("'P'"))
    arguments = "tournament", bot, "nn2", "tweak", "--matches", 5, "--seed", 1, "--out"
    stderr = run_cli(*arguments, "run").stderr
    assert "Changed since the stored run: bot." in stderr
    assert "Reused 5 stored matches and played 10." in stderr
    run_cli(*arguments, "single_run")
    assert read_matches_csv("run") == read_matches_csv("single_run")
    write_file("bot.py", BOT_TEMPLATE.format("'R'"))
    assert count_played("tweak", bot, matches=3) == 0


@pytest.mark.parametrize(
    ("overrides", "message"),
    [({"rounds": 11}, "rounds=10"), ({"seed": 2}, "seed=1"), ({"tie_band": 0}, "tie_band=5")],
)
def test_a_directory_with_other_parameters_is_rejected_and_unchanged(overrides, message):
    options = {"rounds": 10, "seed": 1, "out": "run"}
    rpsarena.run_tournament(["rock", "copy"], **options)
    original_csv = read_matches_csv("run")
    with pytest.raises(rpsarena.InputError, match=f"{message}, not .*--fresh"):
        rpsarena.run_tournament(["rock", "copy"], **options | overrides)
    assert read_matches_csv("run") == original_csv


def test_one_command_does_not_overwrite_the_results_of_another():
    rpsarena.run_tournament(["rock", "copy", "rotate"], out="run")
    with pytest.raises(rpsarena.InputError, match="results of `rpsarena tournament`"):
        rpsarena.play_match("rock", "copy", out="run")
    assert len(read_csv_rows("run/matches.csv")) == 30


def test_moves_requested_later_agree_with_the_scores():
    bot = write_file("clock.py", "import time\noutput = 'RPS'[hash(str(time.time())) % 3]")
    for save_moves in False, True:
        rpsarena.run_tournament([bot, "rock"], rounds=100, out="run", save_moves=save_moves)
    win_counts = [str(row["moves_a"].count("P")) for row in read_csv_rows("run/moves.csv")]
    assert win_counts == [row["wins_a"] for row in read_csv_rows("run/matches.csv")]


def test_a_directory_with_unrelated_files_is_rejected():
    write_file("run/matches.csv", "user data")
    with pytest.raises(rpsarena.InputError, match=r"contains matches\.csv and no journal"):
        rpsarena.run_tournament(["rock", "copy"], out="run")
    assert read_matches_csv("run") == b"user data"


@pytest.mark.linux
def test_a_full_disk_loses_no_stored_match(run_cli):
    arguments = "tournament", "tweak", "random", "--rounds", 100, "--seed", 1, "--out", "run"
    run_cli(*arguments, "--matches", 1000)
    with start_cli(*arguments, "--matches", 1_000_000) as process:
        psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (300_000, 300_000))
        assert "cannot be written" in process.communicate()[1]
    assert process.returncode == 2
    assert "Nothing to play" in run_cli(*arguments, "--matches", 1000).stderr


@pytest.mark.posix
@pytest.mark.parametrize("signal_name", ["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP"])
@pytest.mark.parametrize("bot", ["slow.py", "slow.yaml"])
def test_an_external_signal_to_a_bot_causes_no_forfeit(signal_name, bot):
    write_file(
        "slow.py", "import subprocess\nif input: subprocess.call(['sleep', '0.3'])\noutput = 'P'"
    )
    write_file("slow.yaml", "command: [sh, -c, 'echo P; while read m; do sleep 0.3; echo P; done']")
    with start_cli("match", bot, "rock", "--rounds", 3, "--out", "run") as process:

        def find_sleep_processes():
            descendants = psutil.Process(process.pid).children(recursive=True)
            return [child for child in descendants if get_process_name(child) == "sleep"]

        wait_until(find_sleep_processes)[0].parent().send_signal(signal.Signals[signal_name])
        process.communicate()
    assert process.returncode == 0
    assert read_csv_rows("run/matches.csv")[0]["score"] == "3"


def get_process_name(process):
    with suppress(psutil.NoSuchProcess):
        return process.name()


def test_a_bot_that_kills_itself_forfeits():
    bot = write_file("a.py", "import os\nif input: os.kill(os.getpid(), 15)\noutput = 'P'")
    assert rpsarena.play_match(bot, "rock").results.faults["a"].first.round == 2


def test_a_run_from_a_newer_release_is_rejected():
    rpsarena.run_tournament(["rock", "copy"], out="run")
    journal = sqlite3.connect("run/journal.sqlite")
    journal.execute("PRAGMA user_version = 99")
    journal.close()
    with pytest.raises(rpsarena.InputError, match="newer rpsarena"):
        rpsarena.run_tournament(["rock", "copy"], out="run")
