"""The plot of a match, and the figures of a report."""

from pathlib import Path

import numpy as np
import pytest

import rpsarena

SMALL_GAIRPS = {"strategy": "gairps", "params": {"population": 40, "warmup": 10}}


@pytest.mark.parametrize("rounds", [1, 200])
def test_plots_are_written_and_names_are_escaped(rounds):
    markup_named_bot = SMALL_GAIRPS | {"name": "$x^$ <b>"}
    rpsarena.play_match("rock", markup_named_bot, rounds=rounds, plot="m.svg")
    rpsarena.play_match("rock", "copy", rounds=rounds, plot="m.PNG")
    assert "Diversity of $x^$ &lt;b&gt;" in Path("m.svg").read_text("utf-8")
    assert Path("m.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(rpsarena.InputError, match="should end in"):
        rpsarena.play_match("rock", "copy", plot="m.doc")


def test_the_plotted_trace_is_that_of_the_match():
    match = rpsarena.play_match("rotate", SMALL_GAIRPS, rounds=300, plot="m.png", seed=1)
    is_hero_move = match.traces[1][:, 0] == 1
    is_win = np.diff(match.lead, prepend=0) < 0
    assert not is_hero_move[:10].any()
    assert is_win[is_hero_move].mean() > 0.9 > 0.7 > is_win[~is_hero_move].mean()


@pytest.mark.parametrize(
    ("figure", "name", "signature"),
    [
        ("standings", "a.png", b"\x89PNG"),
        ("cross-table", "b.svg", b"<?xml"),
        ("scores", "c.pdf", b"%PDF"),
    ],
)
def test_each_figure_of_the_report_can_be_saved(figure, name, signature):
    rpsarena.run_tournament(["rock", "copy", "rotate"], out="run")
    assert rpsarena.write_report("run", name, figure=figure) == Path(name)
    assert Path(name).read_bytes().startswith(signature)
