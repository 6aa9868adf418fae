"""The scores of `benchmark`."""

import json

import numpy as np
import pytest
from helpers import (
    read_csv_rows,
)

import rpsarena


@pytest.mark.openspiel
def test_benchmark_includes_self_play_and_plays_extra_matches_against_the_worst(run_cli):
    arguments = "openspiel:rotatebot --rounds 50 --matches 2 --seed 1 --out run --json"
    scores = json.loads(run_cli("benchmark", *arguments.split()).stdout)
    means = [float(row["mean_score"]) for row in read_csv_rows("run/pairs.csv")]
    assert len(means) == 43
    assert scores["population_return"]["value"] == pytest.approx(np.mean(means))
    assert 45 < scores["exploitability"]["value"] <= 50
    difference = scores["population_return"]["value"] - scores["exploitability"]["value"]
    assert scores["aggregate"]["value"] == pytest.approx(difference)
    result = rpsarena.benchmark("random", rounds=20, matches=2, seed=1)
    assert sum(row.matches for row in result.opponents) > 2 * 43


@pytest.mark.openspiel
def test_the_report_of_a_benchmark_has_its_figures():
    result = rpsarena.benchmark("rock", rounds=10, matches=2, out="run")
    assert f"<td>{result.exploitability.value:.2f}</td>" in rpsarena.write_report("run").read_text(
        "utf-8"
    )
