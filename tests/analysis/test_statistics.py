"""Simulations with known parameters, and small games with known solutions."""

import numpy as np
import pytest
from scipy.optimize import linprog
from synthetic_results import build_graph, build_matches, build_round_robin, build_totals

from rpsarena.analysis.comparison import run_sequential_test
from rpsarena.analysis.cross_table import find_cycles
from rpsarena.analysis.elo import fit_elo_ratings
from rpsarena.analysis.intervals import compute_mean_scores
from rpsarena.analysis.nash import compute_nash_averages
from rpsarena.analysis.patterns import find_patterns
from rpsarena.analysis.roshambo import compute_benchmark_scores
from rpsarena.analysis.standings import compute_standings

CYCLIC_GAME = np.array([[0.0, 1, -1], [-1, 0, 1], [1, -1, 0]])


def sample_multinomial_scores(rng, means, match_count):
    """Sample scores of 1,000 independent rounds."""
    bias = np.array(means)[:, None] / 2000
    probabilities = np.stack([1 / 3 + bias, 1 / 3 - bias, 1 / 3 + 0 * bias], axis=-1)
    return rng.multinomial(1000, probabilities, (len(bias), match_count)) @ [1, -1, 0]


@pytest.mark.parametrize(("means", "match_count"), [([0], 30), ([300], 100), ([-80, 0, 600], 10)])
def test_intervals_of_mean_scores_cover_95_percent(means, match_count):
    rng = np.random.default_rng(1)
    trial_count = 4000  # one challenger per trial
    pairs = [(trial, trial_count + i) for trial in range(trial_count) for i in range(len(means))]
    graph = build_graph(pairs, trial_count)
    scores = sample_multinomial_scores(rng, means * trial_count, match_count)
    estimates = compute_mean_scores(graph, build_totals(graph, scores))
    is_covered = abs(estimates.mean - np.mean(means)) <= estimates.margins
    assert 0.93 < np.mean(is_covered[:trial_count]) < 0.97


def sample_skewed_scores(rng, means, match_count):
    losses = rng.gamma(1, 60, (len(means), match_count))
    return np.rint(np.array(means)[:, None] + 60 - losses).clip(-1000)


def sample_scores_with_outliers(rng, means, match_count):
    """Sample constant scores, except that 1% of matches score 900 points less."""
    is_outlier = rng.random((len(means), match_count)) < 0.01
    return np.array(means)[:, None] + np.where(is_outlier, -891, 9)


def simulate_comparisons(sample_scores, gap, opponent_count, trial_count):
    """Return each trial's list of interim estimates."""
    rng = np.random.default_rng(opponent_count)
    pairs = [(version, 2 + i) for version in range(2) for i in range(opponent_count)]
    graph = build_graph(pairs, 2) if opponent_count else build_graph([(0, 1)], 1)
    old_means = np.linspace(-50, 200, opponent_count).round()
    means = [*(old_means + gap), *old_means] if opponent_count else [gap]

    def play_repeats(start, stop):
        return [build_matches(sample_scores(rng, means, stop - start).astype(int))]

    return [
        [analysis.estimate for analysis in run_sequential_test(graph, play_repeats, 5, None)]
        for _ in range(trial_count)
    ]


@pytest.mark.parametrize("opponent_count", [0, 1, 43])
@pytest.mark.parametrize(
    "sample_scores", [sample_multinomial_scores, sample_skewed_scores, sample_scores_with_outliers]
)
@pytest.mark.parametrize(("gap", "expected"), [(0, "no different"), (10, "better"), (-9, "worse")])
def test_compare_gives_the_correct_verdict_and_its_interval_holds_at_every_stage(
    sample_scores, opponent_count, gap, expected
):
    trials = simulate_comparisons(sample_scores, gap, opponent_count, trial_count=100)
    assert np.mean([trial[-1].verdict == expected for trial in trials]) >= 0.95
    is_covered = [all(stage.low <= gap <= stage.high for stage in trial) for trial in trials]
    assert np.mean(is_covered) >= 0.95


def test_a_few_equal_scores_give_an_interval_of_nonzero_width():
    graph = build_round_robin(2)
    for match_count in 1, 2, 10:
        winner, _ = compute_standings(graph, build_totals(graph, [[300] * match_count]))
        assert winner.mean_score_low < 297 and winner.mean_score_high > 303
        assert winner.clear_of_next


def test_explain_rarely_finds_a_pattern_in_random_play():
    histories = np.random.default_rng(1).integers(3, size=(1000, 2, 1000))
    false_positives = [
        bool(find_patterns([moves]) or find_patterns([moves[::-1]])) for moves in histories
    ]
    assert 0 < np.mean(false_positives) <= 0.05


def test_the_exploitability_interval_covers_the_true_value():
    rng = np.random.default_rng(1)
    graph = build_graph([(0, opponent) for opponent in range(1, 44)], 1)
    samples = (
        build_totals(graph, sample_multinomial_scores(rng, [0] * 43, 10)) for _ in range(300)
    )
    estimates = [
        compute_benchmark_scores(graph, totals, totals).exploitability for totals in samples
    ]
    assert np.mean([estimate.value for estimate in estimates]) > 15
    assert np.mean([estimate.low <= 0 <= estimate.high for estimate in estimates]) > 0.95


def test_elo_gives_191_points_for_three_wins_in_four():
    graph = build_round_robin(2)
    for scores in [100, 100, 100, -100], [100, 0]:
        ratings, _ = fit_elo_ratings(graph, build_totals(graph, [scores * 10_000]))
        assert ratings == pytest.approx([95.4, -95.4], abs=0.1)


def test_elo_is_finite_for_an_unbeaten_bot_and_equal_in_a_cycle():
    graph = build_round_robin(3)
    ratings, margins = fit_elo_ratings(graph, build_totals(graph, [[100] * 10] * 3))
    assert 1000 > ratings[0] > ratings[1] > ratings[2]
    assert (margins > 50).all() and np.isfinite(margins).all()
    ratings, _ = fit_elo_ratings(graph, build_totals(graph, [[100] * 10, [-100] * 10, [100] * 10]))
    assert ratings == pytest.approx([0, 0, 0], abs=1e-6)


def test_elo_intervals_cover_the_true_ratings():
    rng = np.random.default_rng(1)
    graph = build_round_robin(4)
    true_ratings = np.array([150, 50, -50, -150])
    win_probability = 1 / (1 + 10 ** (np.diff(true_ratings[graph.pairs]) / 400))
    samples = (np.where(rng.random((6, 50)) < win_probability, 100, -100) for _ in range(500))
    fits = (fit_elo_ratings(graph, build_totals(graph, scores)) for scores in samples)
    is_covered = [abs(ratings - true_ratings) <= margins for ratings, margins in fits]
    assert 0.93 < np.mean(is_covered) < 0.97


@pytest.mark.parametrize(
    ("game", "averages", "weights"),
    [
        (CYCLIC_GAME, [0, 0, 0], [1 / 3] * 3),
        ([[0, 1, 2], [-1, 0, 1], [-2, -1, 0]], [0, -1, -2], [1, 0, 0]),
        ([[0, 1, -2], [-1, 0, 3], [2, -3, 0]], [0, 0, 0], [3 / 6, 2 / 6, 1 / 6]),
        (np.zeros((2, 2)), [0, 0], [0.5, 0.5]),
        # Example 1 of Balduzzi et al.: the copies of the third bot share its weight.
        (CYCLIC_GAME[np.ix_([0, 1, 2, 2], [0, 1, 2, 2])], [0] * 4, [1 / 3, 1 / 3, 1 / 6, 1 / 6]),
        # Any mixture of the first two is an equilibrium; the uniform one has maximum entropy.
        ([[0, 0, 4], [0, 0, 2], [-4, -2, 0]], [0, 0, -3], [0.5, 0.5, 0]),
    ],
)
def test_nash_averages_of_small_games(game, averages, weights):
    result = solve_without_noise(np.array(game, float))
    assert [*result.averages, *result.weights] == pytest.approx([*averages, *weights], abs=1e-3)


def solve_without_noise(game):
    return compute_nash_averages(game, 1e-12 * (1 - np.eye(len(game))))


@pytest.mark.parametrize(("bot_count", "skill_deviation"), [(4, 0), (7, 100), (30, 0), (120, 300)])
def test_without_noise_nash_agrees_with_a_linear_program(bot_count, skill_deviation):
    rng = np.random.default_rng(bot_count)
    game = rng.normal(0, 10, (bot_count, bot_count))
    game += rng.normal(0, skill_deviation, (bot_count, 1))
    game -= game.T
    zeros = np.zeros(bot_count)
    equilibrium = linprog(zeros, game, zeros, np.ones((1, bot_count)), [1]).x
    assert solve_without_noise(game).averages == pytest.approx(game @ equilibrium, abs=0.5)


def test_nash_non_convergence_logs_an_error_and_leaves_the_columns_empty(monkeypatch, caplog):
    monkeypatch.setattr("rpsarena.analysis.nash.MAX_ITERATIONS", 1)
    graph = build_round_robin(3)
    rows = compute_standings(graph, build_totals(graph, [[500] * 5, [-100] * 5, [900] * 5]))
    assert [row.nash_average for row in rows] == [None] * 3
    assert "did not converge" in caplog.text


def test_a_cycle_is_reported_only_when_it_is_significant():
    rng = np.random.default_rng(1)
    graph = build_round_robin(3)
    totals = build_totals(graph, sample_multinomial_scores(rng, [100, -100, 100], 10))
    (cycle,) = find_cycles(graph, totals, 5)
    assert "".join(cycle.bots) in "bot0bot1bot2" * 2
    graph = build_round_robin(40)
    totals = build_totals(graph, sample_multinomial_scores(rng, [0] * 780, 2))
    assert not find_cycles(graph, totals, 5)


def test_clear_of_next_is_set_only_for_a_significant_lead():
    rng = np.random.default_rng(1)
    graph = build_round_robin(3)
    samples = (sample_multinomial_scores(rng, [200, 200, 0], 30) for _ in range(300))
    tables = (compute_standings(graph, build_totals(graph, scores)) for scores in samples)
    is_first_clear, is_second_clear, _ = np.array(
        [[row.clear_of_next for row in table] for table in tables]
    ).T
    assert is_first_clear.all()
    assert 0.01 < is_second_clear.mean() < 0.08
