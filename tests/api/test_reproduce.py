"""The comparison of a run with published figures."""

from helpers import read_csv_rows, write_file

import rpsarena

# beat-last always beats rock, so the true figures are known.
PAPER = """
    bots: [beat-last, rock, random]
    seed: 1
    published:
      source: a test
      matches: 10
      matches_won_pct: {beat-last: 75, rock: 90, random: 50}
      rounds_won_pct: {beat-last: 66.6, rock: 16.7, random: 40}
      subject: beat-last
      subject_wins: {rock: 10, random: 0}
      notes: {matches won % rock: Rock cannot do that.}
      claims:
        - {says: one, bot: beat-last, over: [rock, random]}
        - {says: two, bot: rock, over: [random]}
        - {says: three, bot: random, over: [rock], measure: head-to-head}
"""


def test_true_figures_lie_in_range_and_false_ones_do_not():
    paper = rpsarena.reproduce(write_file("paper.yaml", PAPER)).paper
    in_range = [row.in_range for row in paper.figures()]
    assert in_range == [True, False, True, True, True, False, True, False]
    assert [row.verdict for row in paper.verdicts()] == ["holds", "fails", "not shown"]


def test_a_figure_out_of_range_is_shown_with_its_note(run_cli):
    output = run_cli("reproduce", write_file("paper.yaml", PAPER), "--out", "run").stdout
    assert "MISSED" in output
    assert "Rock cannot do that." in output
    assert len(read_csv_rows("run/figures.csv")) == 8


def test_the_papers_tables_count_by_simple_majority(run_cli):
    output = run_cli("tournament", "ectia2019", "--matches", 2, "--out", "run").stdout
    assert all(title in output for title in ("Open ranking", "Best of", "Table 2", "Table 3"))
    matches = read_csv_rows("run/matches.csv")
    for row in read_csv_rows("run/table2.csv"):
        win_count = sum(
            match["bot_a"] == row["bot"] and int(match["score"]) > 0 for match in matches
        )
        win_count += sum(
            match["bot_b"] == row["bot"] and int(match["score"]) < 0 for match in matches
        )
        assert float(row["matches_won_pct"]) == 10 * win_count
    assert [row["published_wins"] for row in read_csv_rows("run/table3.csv")] == list("46866")
