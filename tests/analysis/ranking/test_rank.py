import json
import subprocess
from pathlib import Path

import pytest
from helpers import interrupt_cli, read_csv_rows, start_cli, wait_until, write_file

import rpsarena

MARKOV_SWEEP = {
    "strategy": "multi5",
    "sweep": {"orders": [1, 2, 3, 4, 5, 6], "focus": [1, 2, 4, 8]},
}
SIMPLE_BOTS = ["rock", "rotate", "copy", "beat-last", "win-stay", "beat-frequent"]
BOTS = [MARKOV_SWEEP, *SIMPLE_BOTS, "tweak", "iocaine"]
FAST_OPTIONS = {"seed": 1, "rounds": 200, "top": 3}


def read_result_files(directory):
    return [Path(directory, name).read_bytes() for name in ("matches.csv", "standings.csv")]


def test_rank_estimates_the_open_ranking_and_stops_when_the_top_is_settled(run_cli):
    bots = ["tweak", "markov1", *SIMPLE_BOTS]
    result = run_cli("rank", *bots, "--top", 2, "--seed", 1, "--out", "run")
    assert "The top 2 is settled." in result.stdout
    reference = {
        row.bot: row for row in rpsarena.run_tournament(bots, matches=50, seed=2).standings
    }
    standings = read_csv_rows("run/standings.csv")
    assert {row["bot"] for row in standings[:2]} == {"tweak", "markov1"}
    for row in standings:
        assert int(row["rank_low"]) <= reference[row["bot"]].open_rank <= int(row["rank_high"])
        bounds = float(row["mean_score_low"]), float(row["mean_score_high"])
        assert bounds[0] <= reference[row["bot"]].mean_score <= bounds[1]
    assert sum(int(row["matches"]) for row in standings) == 2 * len(
        read_csv_rows("run/matches.csv")
    )
    page = rpsarena.write_report("run").read_text("utf-8")
    assert "The top 2 is settled." in page and "tweak" in page
    assert "tweak" not in rpsarena.write_report("run", anonymous=True).read_text("utf-8")


def test_a_larger_budget_continues_a_ranking_regardless_of_worker_count_and_bot_order():
    small = rpsarena.rank(BOTS, budget=300, out="run", workers=1, **FAST_OPTIONS)
    large = rpsarena.rank(BOTS, budget=700, out="run", workers=1, **FAST_OPTIONS)
    assert (small.ending, large.ending) == ("budget", "budget")
    assert 240 < small.matches <= 300 and large.played_count == large.matches - small.matches > 0
    rpsarena.rank(BOTS[::-1], budget=700, out="single_run", workers=3, **FAST_OPTIONS)
    assert read_result_files("run") == read_result_files("single_run")
    assert rpsarena.rank(BOTS, budget=1500, out="run", **FAST_OPTIONS).matches > 1200
    # The stored budget applies, as it is larger than the default one.
    assert rpsarena.rank(BOTS, out="run", **FAST_OPTIONS).matches > 1200
    repeated = rpsarena.rank(BOTS, budget=300, out="run", **FAST_OPTIONS)
    assert (repeated.played_count, repeated.standings) == (0, small.standings)


@pytest.mark.parametrize(("new_bot", "is_strong"), [("random", False), ("nn2", True)])
def test_adding_a_bot_plays_few_matches_other_than_its_own(new_bot, is_strong):
    rpsarena.rank(BOTS, budget=500, out="run", **FAST_OPTIONS)
    extended = rpsarena.rank([*BOTS, new_bot], budget=500, out="run", **FAST_OPTIONS)
    (row,) = (row for row in extended.standings if row.bot == new_bot)
    assert row.matches <= extended.played_count <= row.matches + 50
    assert (row.open_rank <= 4) == is_strong
    assert rpsarena.rank([*BOTS, new_bot], budget=500, out="run", **FAST_OPTIONS).played_count == 0


def test_a_race_on_a_pool_eliminates_weak_bots_and_retests_its_winner(run_cli):
    write_file(
        "sweep.yaml", f"bots: [{MARKOV_SWEEP}, rock]\nagainst: [rotate, copy, xgene]\nrounds: 200"
    )
    result = run_cli(
        "rank", "sweep.yaml", "--top", 1, "--budget", 900, "--seed", 1, "--out", "run", "--json"
    )
    retest_count = json.loads(result.stdout)["ranking"]["retrial_matches"]
    winner, *_, last = read_csv_rows("run/standings.csv")
    assert last["bot"] == "rock" and int(last["matches"]) < 10 and winner["orders"]
    assert (
        30 <= retest_count < int(winner["matches"]) and len(read_csv_rows("run/matches.csv")) <= 900
    )
    winner_matches = [
        row for row in read_csv_rows("run/matches.csv") if row["bot_a"] == winner["bot"]
    ]
    assert retest_count % 3 == 0
    means = [
        sum(scores[-retest_count // 3 :]) / (retest_count // 3)
        for opponent in ("rotate", "copy", "xgene")
        for scores in [[int(row["score"]) for row in winner_matches if row["bot_b"] == opponent]]
    ]
    assert float(winner["mean_score"]) == pytest.approx(sum(means) / 3, abs=1e-3)


def test_sigint_writes_partial_standings_and_sigkill_changes_no_result(run_cli):
    write_file(
        "copies.yaml", "bots: [dllu1, {name: b, strategy: dllu1}, {name: c, strategy: dllu1}]"
    )
    arguments = "rank", "copies.yaml", "--top", 1, "--seed", 1, "--budget"
    wal_path = Path("run/journal.sqlite-wal")
    for stop_process in subprocess.Popen.kill, interrupt_cli:
        size = wal_path.stat().st_size if wal_path.exists() else 0
        with start_cli(*arguments, 10**7, "--out", "run") as process:
            wait_until(
                lambda size=size: wal_path.exists() and wal_path.stat().st_size > size + 150_000
            )
            stop_process(process)
            stderr = process.communicate()[1]
    assert process.returncode == 130 and "rpsarena rank copies.yaml" in stderr
    assert (
        json.loads(Path("run/results.json").read_text("utf-8"))["ranking"]["ending"]
        == "interrupted"
    )
    assert len(read_csv_rows("run/standings.csv")) == 3
    run_cli(*arguments, 4000, "--out", "run")
    run_cli(*arguments, 4000, "--out", "uninterrupted")
    assert read_result_files("run") == read_result_files("uninterrupted")


def test_a_named_bot_is_listed_at_any_rank_with_its_forfeits(run_cli):
    for number in range(22):
        write_file(f"field/{number}.yaml", f"name: m{number}\nstrategy: markov2")
    write_file("my.py", "output = 'R' if not input else 1 / 0")
    result = run_cli("rank", "my.py", "field", "--rounds", 50, "--budget", 150, status=3)
    assert "23 " in next(line for line in result.stdout.splitlines() if " my " in line)
    assert "my forfeited" in result.stdout
    assert "the other 2 bots" in " ".join(result.stdout.split())


@pytest.mark.parametrize(
    ("bots", "options", "message"),
    [
        (BOTS, {"budget": 20}, "budget: 20 does not cover.* at least 1.."),
        (BOTS, {"top": 0}, "top: should be an integer from 1"),
        (BOTS, {"matches": 3}, "matches"),
        (["rock"], {"against": SIMPLE_BOTS[1:]}, "omit --against"),
    ],
)
def test_invalid_rank_arguments_are_rejected(bots, options, message):
    with pytest.raises(rpsarena.InputError, match=message):
        rpsarena.rank(bots, **options)
