import numpy as np
import pytest
from simulation import compute_true_means, simulate_race

from rpsarena.analysis.ranking.rank_intervals import ALPHA, compute_rank_intervals, count_unrejected
from rpsarena.analysis.ranking.retest import retest_winner


def generate_cross_table(structure, bot_count, seed):
    rng = np.random.default_rng(seed)
    skills = rng.normal(0, 150, bot_count)
    angles = rng.uniform(0, 2 * np.pi, bot_count)
    interactions = np.triu(rng.normal(0, 100, (bot_count, bot_count)), 1)
    leads = skills[:, None] - skills
    return {
        "transitive": leads,
        "saturated": 900 * np.tanh(leads / 300),
        "perturbed": leads + interactions - interactions.T,
        "cyclic": 400 * np.sin(angles[:, None] - angles),
        "equal": 0 * leads,
    }[structure]


@pytest.mark.parametrize("structure", ["transitive", "saturated", "perturbed", "cyclic", "equal"])
@pytest.mark.parametrize(("bot_count", "budget"), [(10, 400), (80, 1600)])
def test_intervals_cover_the_true_means_and_ranks(structure, bot_count, budget):
    mean_coverage = []
    rank_coverage = []
    for seed in range(25):
        table = generate_cross_table(structure, bot_count, seed)
        estimates = simulate_race(table, budget, seed, top=4).estimates
        best_ranks, worst_ranks = compute_rank_intervals(estimates, np.arange(bot_count))
        true_means = compute_true_means(table)
        true_ranks = 1 + (true_means > true_means[:, None]).sum(axis=1)
        mean_coverage.append(abs(estimates.means - true_means) <= estimates.margins)
        rank_coverage.append((best_ranks <= true_ranks) & (true_ranks <= worst_ranks))
    assert np.mean(mean_coverage) >= 0.95 and np.mean(rank_coverage) >= 0.95


def test_a_race_finds_the_top_with_a_tenth_of_the_matches_and_eliminates_weak_bots_early():
    table = generate_cross_table("perturbed", 300, 1)
    race = simulate_race(table, 4485, 1)
    assert race.match_count <= 4485
    assert len({*race.order[:20]} & {*np.argsort(-compute_true_means(table))[:20]}) >= 18
    assert np.median(race.depths) < 8 and np.median(race.estimates.margins[race.order[:20]]) < 50


def test_a_bot_that_exploits_only_the_leaders_is_not_ranked_among_them():
    table = generate_cross_table("transitive", 100, 2)
    leaders = np.argsort(-compute_true_means(table))[:5]
    exploiter = np.argsort(compute_true_means(table))[50]
    table[exploiter, leaders], table[leaders, exploiter] = 900, -900
    assert exploiter not in simulate_race(table, 2500, 2, top=5).order[:5]


def test_a_race_of_equal_bots_is_rarely_settled():
    races = (simulate_race(np.zeros((4, 4)), 600, seed, top=1) for seed in range(40))
    assert sum(race.is_settled for race in races) <= 2


def test_the_retest_removes_the_winners_selection_bias():
    table = np.zeros((33, 33))
    races = [simulate_race(table, 400, seed, top=1, challenger_count=30) for seed in range(40)]
    assert np.mean([race.estimates.means.max() for race in races]) > 6
    assert abs(np.mean([retest_winner(race, 60)[0].means for race in races])) < 2


def test_the_simes_bound_agrees_with_a_brute_force_search():
    def find_longest_accepted_prefix(p_values):
        return max(
            length
            for length in range(len(p_values) + 1)
            if all(p > k * ALPHA / length for k, p in enumerate(sorted(p_values[:length]), 1))
        )

    rows = -np.sort(-(np.random.default_rng(3).random((200, 12)) ** 6))
    assert count_unrejected(rows).tolist() == [find_longest_accepted_prefix(row) for row in rows]
