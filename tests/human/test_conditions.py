"""`people` by condition and by block, with win rates and response times."""

import json
import random
import statistics
from collections import defaultdict
from pathlib import Path

import pytest
from helpers import read_csv_rows, write_file
from scipy import stats

import rpsarena

HEADER = "player,round,move,opponent_move"
WINNING_PAIRS = ("RS", "PR", "SP")


def measure_rows(extra_header, rows, **options):
    lines = [f"{HEADER},{extra_header}", *(",".join(map(str, row)) for row in rows)]
    return rpsarena.measure_people(write_file("games.csv", "\n".join(lines)), **options)


def get_means(rows, measure, *fields):
    return {
        tuple(getattr(row, field) for field in fields): row.mean
        for row in rows
        if row.measure == measure
    }


def create_rows():
    """Return games of unequal length in two conditions, with some missed rounds."""
    rng = random.Random(1)
    return [
        (f"p{index}", number, rng.choice([*"RRRPPS", ""]), rng.choice(moves), name, rng.random())
        for index, (name, moves) in enumerate([("easy", "SSSR"), ("hard", "PPPS")] * 4)
        for number in range(1, 40 - index)
    ]


def test_conditions_and_blocks_equal_an_independent_count():
    rows = create_rows()
    result = measure_rows("condition,seconds", rows, block_size=15)
    samples = defaultdict(lambda: defaultdict(list))
    for player, number, move, opponent_move, condition, seconds in rows:
        if move:
            for block in None, (number + 14) // 15:
                samples[condition, block, "win_rate"][player].append(
                    move + opponent_move in WINNING_PAIRS
                )
                samples[condition, block, "seconds"][player].append(seconds)
    actual = {(row.condition, None, row.measure): row for row in result.conditions}
    actual |= {(row.condition, row.block, row.measure): row for row in result.blocks}
    assert len(samples) == 16
    for key, by_player in samples.items():
        summarize = statistics.median if key[2] == "seconds" else statistics.fmean
        values = [*map(summarize, by_player.values())]
        assert actual[key].mean == pytest.approx(statistics.fmean(values), abs=1e-6)
        assert actual[key].players == len(values)
        if key[2] == "seconds":
            _, high = stats.ttest_1samp(values, 0).confidence_interval()
            assert actual[key].mean_high == pytest.approx(high, abs=1e-6)
    assert {(row.first_round, row.last_round) for row in result.blocks} == {
        *((1, 15), (16, 30), (31, 39))
    }


def test_a_condition_equals_the_group_of_its_players():
    result = measure_rows("condition,seconds", create_rows())
    subset = measure_rows("condition,seconds", create_rows(), where={"condition": "HARD"})
    assert [row[1:] for row in result.conditions if row.condition == "hard"] == subset.group


def test_no_history_passes_between_the_conditions_of_one_player():
    rows = [("ann", n, *cells) for n, cells in enumerate(["RSa", "RSa", "PRb", "SPb", "RSa"], 1)]
    result = measure_rows("condition", rows)
    assert get_means(result.conditions, "win_stay", "condition") == {("a",): 1, ("b",): 0}
    assert (result.players[0]["games"], result.players[0]["condition"]) == (1, "a; b")


def test_condition_names_are_normalized_and_may_be_missing():
    cells = {"a": ["none", "None"], "b": ["x10", ""], "c": ["x9", "X9 "], "d": ["NA", ""]}
    rows = [(name, n, "R", "S", cell) for name in cells for n, cell in enumerate(cells[name], 1)]
    result = measure_rows("condition", rows)
    assert [(row.condition, row.players) for row in result.conditions if row[1] == "win_rate"] == [
        *(("none", 1), ("x9", 1), ("x10", 1), ("", 1))
    ]
    assert not measure_rows("condition", rows, columns={"condition": "none"}).conditions


def test_several_columns_form_a_condition():
    rows = [("ann", 1, "R", "S", "fast", 1), ("bo", 1, "R", "P", "fast", 2)]
    result = measure_rows("speed,stake", rows, columns={"condition": "speed,stake"})
    expected = {("fast / 1",): 1, ("fast / 2",): 0}
    assert get_means(result.conditions, "win_rate", "condition") == expected


@pytest.mark.parametrize("first_round", [0, 1])
def test_an_absent_round_does_not_shift_the_blocks(first_round):
    rows = [("ann", first_round + index, "R", "SSPP"[index], "") for index in (0, 2, 3)]
    result = measure_rows("note", rows, block_size=2)
    assert get_means(result.blocks, "win_rate", "first_round") == {(1,): 1, (3,): 0}


@pytest.mark.parametrize("block_size", [0, -1, 2.5, "3", 10**30])
def test_an_invalid_block_size_is_rejected(block_size):
    with pytest.raises(rpsarena.InputError, match=r"block_size: .*an integer from 1"):
        rpsarena.measure_people("games.csv", block_size=block_size)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("seconds", ["0.5", "1.25", "2", "", "0"]),
        ("RT", ["500", "1250", "2000", "NA", "-1"]),
        ("rt", ['"0,5"', '"1,250"', "2", "", ""]),
        ("rt", ["500", '"1,250"', '"2,000"', "", ""]),
        ("Reaction time (ms)", ["500", "1250.0", "2e3", "", ""]),
        ("response_time", ["500 ms", "1.25 s", "2s", "timeout", ""]),
    ],
)
def test_response_times_are_in_seconds(header, cells, caplog):
    rows = [("ann", n, "R", "SPSSS"[n - 1], cell) for n, cell in enumerate(cells, 1)]
    (row,) = measure_rows(header, rows).players
    names = "seconds", "seconds_after_win", "seconds_after_loss", "seconds_after_draw"
    assert [row[name] for name in names] == [1.25, 1.25, 2, None]
    assert ("are not numbers: 'timeout'" in caplog.text) == ("timeout" in cells)


def test_the_median_interval_is_between_order_statistics():
    (row,) = measure_rows("seconds", [("ann", n, "R", "S", n) for n in range(1, 101)]).players
    assert (row["seconds_low"], row["seconds"], row["seconds_high"]) == (40, 50.5, 61)


def test_a_response_time_belongs_to_the_first_side():
    rows = [("ann", 1, "R", "S", "bo", 3)]
    options = {"both_sides": True, "columns": {"response_time": "delay"}}
    result = measure_rows("opponent,delay", rows, **options)
    assert [row["seconds"] for row in result.players] == [3, None]


def test_the_command_writes_conditions_and_blocks_and_removes_stale_ones(run_cli):
    measure_rows("arm,seconds", [(*row[:4], f"={row[4]}\x1b", row[5]) for row in create_rows()])
    flags = "--condition-column", "arm", "--block-size", 20
    output = run_cli("people", ".", *flags, "--out", ".", "--plot", "figure.svg").stdout
    assert "Outcomes by condition" in output and "21 to 39" in output and "\x1b" not in output
    assert read_csv_rows("conditions.csv")[0]["condition"].startswith("'=easy")
    assert "each block of 20" in Path("figure.svg").read_text("utf-8")
    summary = json.loads(Path("people.json").read_text("utf-8"))
    assert len(summary["blocks"]) == len(read_csv_rows("blocks.csv")) == 4 * len(summary["group"])
    assert len(rpsarena.measure_people(".", out=".").people) == 8
    assert not Path("conditions.csv").exists() and not Path("blocks.csv").exists()


def test_another_programs_conditions_file_is_not_overwritten():
    path = write_file("out/conditions.csv", "stimulus,duration\n")
    with pytest.raises(rpsarena.InputError, match="not an output of `people`"):
        measure_rows("condition,seconds", create_rows(), out="out")
    assert path.read_text("utf-8") == "stimulus,duration\n"
