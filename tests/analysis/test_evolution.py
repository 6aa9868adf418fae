"""`evolve`, against its peers, closed forms and plain simulations."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from helpers import read_csv_rows, write_file

import rpsarena
from rpsarena.analysis.evolution.alpha_rank import compute_alpha_rank
from rpsarena.analysis.evolution.exact_fixation import solve_triple_fixation
from rpsarena.analysis.evolution.moran import simulate_fixation
from rpsarena.analysis.evolution.replicator import simulate_replicator


def create_payoffs(bot_count, seed, scale=0.2):
    noise = np.random.default_rng(seed).normal(0, scale, (bot_count, bot_count))
    return (noise - noise.T).clip(-1, 1)


def run_pure_bots(moves="RPS", **options):
    bots = [write_file(f"{move}.py", f"output = '{move}'") for move in moves]
    rpsarena.run_tournament(bots, rounds=1000, seed=1, out="run", **options)


@pytest.mark.openspiel
@pytest.mark.parametrize(
    ("bot_count", "size", "intensity"), [(2, 50, 1), (7, 5, 0.1), (20, 50, 10), (43, 200, 1)]
)
def test_alpha_rank_equals_openspiels(bot_count, size, intensity):
    from open_spiel.python.egt import alpharank

    payoffs = create_payoffs(bot_count, size)
    expected = alpharank.compute([payoffs], m=size, alpha=intensity)[2]
    assert compute_alpha_rank(payoffs, size, intensity) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("bot_count", [3, 10, 43])
def test_replicator_trajectories_equal_nashpys(bot_count):
    nashpy = pytest.importorskip("nashpy")
    payoffs = create_payoffs(bot_count, bot_count)
    times, shares, mean_shares = simulate_replicator(payoffs, 2001, duration=40)
    expected = nashpy.Game(payoffs).replicator_dynamics(timepoints=times)
    assert shares == pytest.approx(expected, abs=1e-5)
    assert mean_shares == pytest.approx(np.trapezoid(expected, times, axis=0) / 40, abs=1e-5)
    assert simulate_replicator(payoffs, 2, duration=40).mean_shares == pytest.approx(
        mean_shares, abs=1e-5
    )


def test_fixation_equals_the_solution_of_the_whole_markov_chain():
    payoffs = create_payoffs(4, 3)
    size = 5
    states = [state for state in np.ndindex(*[size + 1] * 4) if sum(state) == size]
    transitions = np.zeros((len(states), len(states)))
    for index, counts in enumerate(map(np.array, states)):
        fitness = counts * np.exp(3 * payoffs @ counts / (size - 1))
        for parent, victim in np.argwhere(np.outer(counts, counts)):
            successor = tuple(counts + np.eye(4, dtype=int)[parent] - np.eye(4, dtype=int)[victim])
            transitions[index, states.index(successor)] += (
                fitness[parent] / fitness.sum() * counts[victim] / size
            )
    start = [
        math.factorial(size) / math.prod(map(math.factorial, state)) / 4**size for state in states
    ]
    expected = start @ np.linalg.matrix_power(transitions, 2**12) @ np.array(states) / size
    assert simulate_fixation(payoffs, size, 3, 200_000, 1).probabilities == pytest.approx(
        expected, abs=0.003
    )


def test_the_exact_chances_of_three_bots_equal_a_long_simulation():
    payoffs = np.array([[0, -1, 0.5], [1, 0, -0.8], [-0.5, 0.8, 0]])
    actual = solve_triple_fixation(tuple(8 / 11 * payoffs[np.triu_indices(3, 1)]), 12)[2, 7]
    counts = np.tile([2, 7, 3], (4000, 1))
    rng = np.random.default_rng(2)
    while (counts.max(axis=1) < 12).any():
        fitness = counts * np.exp(8 * counts @ payoffs.T / 11)
        counts += rng.multinomial(
            1, fitness / fitness.sum(axis=1, keepdims=True)
        ) - rng.multinomial(1, counts / 12)
    assert actual == pytest.approx(counts.mean(axis=0) / 12, abs=0.025)


def test_two_bot_fixation_equals_its_closed_form():
    write_file("a.py", "n = n + 1 if input else 0\noutput = 'RP'[n % 100 == 0]")
    rpsarena.run_tournament(["a.py", "rock"], seed=1, out="run")
    fixations = [
        (1 - math.exp(-count * 0.01 * 50 / 49)) / (1 - math.exp(-50 * 0.01 * 50 / 49))
        for count in range(51)
    ]
    expected = sum(math.comb(50, count) / 2**50 * fixations[count] for count in range(51))
    row = rpsarena.simulate_evolution("run", selection_intensity=1).rows[0]
    assert (row.bot, row.moran_fixation) == ("a", pytest.approx(expected, abs=0.002))
    assert row.moran_fixation_low < expected < row.moran_fixation_high


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("intensity", [0, 10, 1e12])
def test_pure_rock_paper_and_scissors_get_thirds_at_any_intensity(intensity):
    run_pure_bots()
    for row in rpsarena.simulate_evolution("run", selection_intensity=intensity).rows:
        assert (row.alpha_rank, row.replicator_share) == pytest.approx((1 / 3, 1 / 3), abs=1e-6)
        assert row.moran_fixation == pytest.approx(1 / 3, abs=0.015)
        assert all(low <= value <= high for value, low, high in np.reshape(row[1:], (3, 3)))


def test_more_matches_narrow_the_intervals():
    widths = []
    for match_count in 4, 400:
        rpsarena.run_tournament(
            ["random", "rock", "rotate"], matches=match_count, seed=1, out="run"
        )
        assert not Path("run/evolution.csv").exists()
        rows = rpsarena.simulate_evolution("run", 10, 1).rows
        widths.append(sum(row.alpha_rank_high - row.alpha_rank_low for row in rows))
    assert 5 < widths[0] / widths[1] < 40


def test_the_command_writes_its_table_and_figures_and_updates_the_report(run_cli, browser):
    run_pure_bots()
    rpsarena.write_report("run")
    rows = json.loads(
        run_cli("evolve", "run", "--population-size", 8, "--json", "--plot", "shares.pdf").stdout
    )["rows"]
    assert [row["bot"] for row in read_csv_rows("run/evolution.csv")] == [
        row["bot"] for row in rows
    ]
    assert "33.3 (" in run_cli("evolve", "run", "--population-size", 8).stdout
    for path in Path("shares.pdf"), rpsarena.write_report("run", "simplex.pdf", figure="simplex"):
        assert b"/FontFile2" in path.read_bytes() and b"/Type3" not in path.read_bytes()
    browser.get(Path("run/report.html").absolute().as_uri())
    images = browser.find_elements("css selector", "#evolution img")
    assert [image.get_property("naturalWidth") > 0 for image in images] == [True, True]
    assert "33.3 (" in browser.find_element("css selector", "#evolution table").text
    browser.get(rpsarena.write_report("run", anonymous=True).absolute().as_uri())
    assert "Bot 1" in browser.find_element("css selector", "#evolution table").text


def test_a_run_without_a_full_cross_table_is_refused():
    rpsarena.run_tournament(["rock", "copy"], "rotate", out="gauntlet")
    rpsarena.rank(["random"] * 40, rounds=10, budget=400, out="ranking")
    for directory, kind in ("gauntlet", "a gauntlet"), ("ranking", "a sampled ranking"):
        with pytest.raises(
            rpsarena.InputError, match=f"it is {kind}, which has no full cross-table"
        ):
            rpsarena.simulate_evolution(directory)
    with pytest.raises(rpsarena.InputError, match="Run `rpsarena evolve` first"):
        rpsarena.write_report("gauntlet", figure="evolution")
