"""The fast paths for thousands of bots agree with direct computations."""

from itertools import permutations

import numpy as np
import pytest
from scipy.special import expit
from synthetic_results import build_matches, build_round_robin, build_totals

from rpsarena.analysis.accumulator import ResultAccumulator
from rpsarena.analysis.cross_table import find_cycles
from rpsarena.analysis.elo import ELO_PER_LOGIT, fit_elo_ratings


def sample_scores(rng, graph, skill_deviation, noise_deviation, match_count):
    skills = rng.normal(0, skill_deviation, len(graph.names))
    noise = rng.normal(0, noise_deviation, (len(graph.pairs), match_count))
    return (noise - np.diff(skills[graph.pairs])).clip(-1000, 1000).astype(int)


@pytest.mark.parametrize(
    ("skill_deviation", "noise_deviation", "drop_probability"),
    [(0, 60, 0), (60, 60, 0), (300, 1, 0), (60, 60, 0.9), (300, 1, 0.9)],
)
def test_elo_agrees_with_a_full_inverse_of_the_hessian(
    monkeypatch, skill_deviation, noise_deviation, drop_probability
):
    rng = np.random.default_rng(1)
    graph = build_round_robin(300)
    matches = build_matches(sample_scores(rng, graph, skill_deviation, noise_deviation, 4))
    # As in the standings without forfeits, some bots have fewer matches than others.
    is_affected = graph.pairs[matches.pairing].min(axis=1) % 3 == 0
    is_dropped = (
        is_affected & (matches.repeat > 0) & (rng.random(len(is_affected)) < drop_probability)
    )
    accumulator = ResultAccumulator(graph)
    accumulator.add_matches(type(matches)(*(column[~is_dropped] for column in matches[:3]), {}))
    ratings, margins = fit_elo_ratings(graph, accumulator.totals)
    monkeypatch.setattr(
        "rpsarena.analysis.elo._create_solver",
        lambda diagonal, weights, _: np.linalg.inv(np.diag(diagonal) - weights).dot,
    )
    expected_ratings, expected_margins = fit_elo_ratings(graph, accumulator.totals)
    assert ratings == pytest.approx(expected_ratings, abs=1e-3)
    assert margins == pytest.approx(expected_margins, rel=0.02)


def test_elo_converges_when_each_of_many_bots_beats_all_later_ones():
    graph = build_round_robin(400)
    ratings, _ = fit_elo_ratings(graph, build_totals(graph, np.full((len(graph.pairs), 20), 200)))
    logits = ratings / ELO_PER_LOGIT
    expected_points = 20 * (expit(logits[:, None] - logits).sum(axis=1) - 0.5) + expit(logits)
    assert expected_points == pytest.approx(20 * np.arange(400)[::-1] + 0.5, abs=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_cycles_agree_with_a_search_of_all_triples(monkeypatch, seed):
    monkeypatch.setattr("rpsarena.analysis.cross_table.EDGE_BATCH_SIZE", 7)
    rng = np.random.default_rng(seed)
    graph = build_round_robin(3 + seed)
    skill_deviation = rng.choice([0, 1, 5])
    is_win = sample_scores(rng, graph, 30 * skill_deviation, 30, 1)[:, 0] > 0
    scores = np.where(is_win, 1, -1) * (500 + rng.permutation(len(graph.pairs)))
    totals = build_totals(graph, scores[:, None].repeat(10, axis=1))
    leads = graph.build_matrix(totals.mean_scores)
    strongest_by_edge = {}
    for a, b, c in permutations(range(len(leads)), 3):
        if 0 < leads[a, b] < (closing_lead := min(leads[b, c], leads[c, a])):
            cycle = closing_lead, tuple(graph.names[bot] for bot in (a, b, c))
            strongest_by_edge[leads[a, b]] = max(cycle, strongest_by_edge.get(leads[a, b], cycle))
    expected = [bots for _, (_, bots) in sorted(strongest_by_edge.items(), reverse=True)]
    assert [cycle.bots for cycle in find_cycles(graph, totals, 5)] == expected[:5]
