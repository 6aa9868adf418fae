"""Totals and means among the rows of a file of games."""

import re

import pytest
from recorded_games import (
    CODES,
    GAMES,
    HEADER,
    count_skipped_rounds,
    format_csv,
    read_error,
    read_games,
)


@pytest.mark.parametrize(
    "summary",
    [
        *(",Total,3,1,2", ",Sum,,7,9", ",Mean,2,1,1", ",Average,1.5,0.67,1", ",Grand total,,,"),
        *(",ann Total,3,1,2", ",TOTAL:,3,,", ",ann,Total,1,2", ",,Subtotal,,", "Total,,3,1,2"),
        *("Total,ann,3,1,2", ",Min,1,0,0\n,Max,2,2,2\n,Mean,2,1,1"),
    ],
)
@pytest.mark.parametrize("spellings", ["RPS", "012"])
@pytest.mark.parametrize("round_header", ["round", "rt"])
def test_summary_rows_are_ignored_with_a_warning(summary, spellings, round_header, caplog):
    rock, paper, _ = spellings
    blocks = [f",{name},1,{rock},{rock}\n,{name},2,{paper},{rock}\n" for name in ("ann", "bo")]
    text = f",player,{round_header},move,opponent_move\n" + f"{summary}\n".join([*blocks, ""])
    assert read_games(text, codes=list(spellings)) == {"ann": ["RP"], "bo": ["RP"]}
    assert count_skipped_rounds(codes=list(spellings)) == 0
    assert re.search("ignored as summary rows: .* on line 4", caplog.text)


def test_total_row_case_has_one_player():
    assert read_games(GAMES / "total_row.csv", codes=CODES) == {"ann": ["RPR"]}


@pytest.mark.parametrize("name", ["Sum", "Max", "Li Sum", "Mean"])
@pytest.mark.parametrize("spellings", ["RPS", "012"])
@pytest.mark.parametrize("round_header", ["round", "rt"])
@pytest.mark.parametrize("is_interleaved", [True, False])
def test_a_participant_named_like_a_summary_is_kept(name, spellings, round_header, is_interleaved):
    rows = [(n, player, spellings[n - 1], spellings[0]) for player in ("Al", name) for n in (1, 2)]
    rows = [*(sorted(rows) if is_interleaved else rows), (4, "Total", 2, 0)]
    text = format_csv(f"{round_header},player,move,opponent_move", rows)
    assert read_games(text, codes=list(spellings)) == {"Al": ["RP"], name: ["RP"]}


def test_a_label_does_not_hide_a_played_round():
    assert "unknown move 'X'" in read_error(f"{HEADER}ann,1,R,P\nSum,1,X,P\n")
    text = "player,round,move,opponent_move,mood\nann,1,0,1,good\nann,2,2,1,average\n"
    assert read_games(text, codes=CODES) == {"ann": ["RS"]}


def test_a_total_for_each_round_is_not_a_player():
    text = f"{HEADER}ann,1,0,1\nbo,1,0,1\nTotal,1,0,2\nann,2,0,1\nbo,2,1,0\nTotal,2,1,1\n"
    assert read_games(text, codes=CODES) == {"ann": ["RR"], "bo": ["RP"]}


def test_a_row_of_dashes_is_not_a_player():
    assert read_games("player,move,opponent_move\n-,-,-\nNa,R,P\n") == {"Na": ["R"]}
    assert count_skipped_rounds() == 0


def test_a_history_spans_batches():
    rows = [(name, n, "R", "P") for n in range(1, 15_001) for name in ("ann", "Sum")]
    text = format_csv(HEADER, [*rows, ("Total", 15_000, "", "")])
    assert read_games(text) == {"ann": ["R" * 15_000], "Sum": ["R" * 15_000]}
