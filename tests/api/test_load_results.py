"""`load_results`, `iter_matches` and the swept columns of the library's rows."""

import pickle
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, read_csv_rows, write_file

import rpsarena

STORED_RUNS = sorted(path.parent for path in ROOT.glob("tests/stored/*/*/results.json"))
OPTIONS = {"rounds": 20, "seed": 1, "out": "run"}
FAILING_BOT = """
def move(mine, theirs):
    assert len(mine) < 3, 'a; "b": round 9: c'
    return "R"
"""


def format_row(row):
    return {key: "" if value is None else str(value) for key, value in row._asdict().items()}


def run_forfeiting_tournament(**options):
    path = write_file("failing.py", FAILING_BOT)
    bots = [{"file": path, "name": name} for name in ("=z", "'a, (b")]
    return rpsarena.run_tournament([*bots, "rock", "copy"], matches=2, **OPTIONS | options)


def run_contest():
    for name, move in ("ann", "R"), ("bo", "P"):
        write_file(f"class/{name}.py", f"output = '{move}'")
    return rpsarena.contest("class", with_bots="copy", knockout=2, matches=2, **OPTIONS).results


RUN_CALLS = {
    "tournament": run_forfeiting_tournament,
    "gauntlet": lambda: rpsarena.run_tournament(["copy", "rock"], ["rock", "random"], **OPTIONS),
    "match": lambda: rpsarena.play_match("rock", "random", repeat=3, matches=2, **OPTIONS).results,
    "rank": lambda: rpsarena.rank("nn2,memory=2,3,4", ["copy", "random"], top=1, **OPTIONS),
    "compare": lambda: rpsarena.compare("copy", "rock", "random", matches=4, **OPTIONS).results,
    "reproduce": lambda: rpsarena.reproduce(matches=2, **OPTIONS),
    "contest": run_contest,
    "benchmark": lambda: rpsarena.benchmark("rock", matches=2, **OPTIONS).results,
}


@pytest.mark.parametrize(
    "command",
    [*list(RUN_CALLS)[:-1], pytest.param("benchmark", marks=pytest.mark.openspiel)],
)
def test_loaded_results_equal_the_original_ones(command):
    expected = RUN_CALLS[command]()
    results = rpsarena.load_results("run")
    assert type(results) is type(expected)
    names = "standings standings_without_forfeits cycles faults left_out seed matches folder"
    for name in names.split():
        assert getattr(results, name) == getattr(expected, name), name
    assert [*results.pairings()] == [*expected.pairings()]
    assert [*results.iter_matches()] == [*expected.iter_matches()]
    if command == "reproduce":
        assert results.paper.figures() == expected.paper.figures()


@pytest.mark.parametrize("directory", STORED_RUNS, ids=lambda path: "/".join(path.parts[-2:]))
def test_a_run_of_an_earlier_release_loads(directory):
    results = rpsarena.load_results(directory)
    assert [*map(format_row, results.iter_matches())] == read_csv_rows(directory / "matches.csv")
    stored_rows = read_csv_rows(directory / "standings.csv")
    for row, stored_row in zip(map(format_row, results.standings), stored_rows, strict=True):
        for key in "bot", "open_rank", "mean_score", "matches", "forfeits":
            assert row[key] == stored_row[key]


def test_matches_are_the_same_with_and_without_a_directory():
    rows = [*run_forfeiting_tournament(out=None).iter_matches()]
    assert rows == [*run_forfeiting_tournament().iter_matches()]
    assert len(rows) == 12
    assert rows[0][:8] == ("'a, (b", "=z", 1, 0, 0, 3, 0, "neither")


def test_results_do_not_yield_the_matches_of_a_later_run():
    results = rpsarena.run_tournament(["rock", "copy"], matches=2, **OPTIONS)
    rpsarena.run_tournament(["rock", "copy"], matches=3, **OPTIONS)
    with pytest.raises(rpsarena.InputError, match=r"matches\.csv: the file has changed"):
        next(results.iter_matches())


@pytest.mark.parametrize("file_name", ["matches.csv", "pairs.csv", "results.json"])
@pytest.mark.parametrize("line_count", [0, 2])
def test_a_truncated_file_is_reported(file_name, line_count):
    shutil.copytree(STORED_RUNS[0], "run")
    path = Path("run", file_name)
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:line_count]))
    with pytest.raises(rpsarena.InputError, match="corrupt or was edited"):
        rpsarena.load_results("run")


@pytest.mark.parametrize("run_bots", [rpsarena.run_tournament, rpsarena.rank])
def test_rows_have_the_swept_columns_of_the_file(run_bots):
    source = "from rpsarena import Bot\nclass A(Bot):\n  def move(self, mine, theirs):\n"
    path = write_file("a.py", source + "    return 'RPS'[sum(self.params.values()) % 3]")
    bot = {"file": path, "sweep": {"depth": [0, 1], "lambda": [3], "matches": [6]}}
    rows = run_bots([bot, "rock"], "rock", **OPTIONS).standings
    assert (rows[0].depth, getattr(rows[0], "lambda"), rows[0].param_matches) == (1, 3, 6)
    assert [*map(format_row, rows)] == read_csv_rows("run/standings.csv")
    assert pickle.loads(pickle.dumps(rows))[0]._asdict() == rows[0]._asdict()
    assert rows[0].bot in rpsarena.write_report("run").read_text("utf-8")
