import numpy as np
import pytest
from helpers import OPPONENTS, Stepper, format_moves
from processors import call_on_processor

import rpsarena
from rpsarena.strategies.westley import ensemble, ngrams, phasors, risk_budget


@pytest.mark.parametrize(
    ("opponent", "min_score"),
    [
        *((name, 950) for name in ("rock", "rotate", "copy", "beat-last", "win-stay")),
        (OPPONENTS / "never_repeat.py", 430),
        ("xgene", 400),
        ("iocaine", 60),
        ("tweak", 30),
        ("nn2", 30),
    ],
)
def test_westley_beats_the_opponent(opponent, min_score):
    assert rpsarena.play_match("westley", opponent, matches=20, seed=1).score > min_score


def test_westley_learns_a_rule_that_is_not_in_the_training_set():
    def play_nonlinear_rule(mine, theirs):
        return (mine[-1] + theirs[-2] * theirs[-1]) % 3 if len(mine) > 1 else 0

    stepper = Stepper("westley", 1000)
    stepper.play_match(play_nonlinear_rule)
    assert stepper.score > 800


def create_best_responder(round_count, cycle_round_count=0):
    """Return an opponent, and the list in which it records westley's expected payoffs.

    The opponent cycles through the moves for `cycle_round_count` rounds. After that it simulates
    westley with another seed, and plays the best response.
    """
    simulator = Stepper("westley", round_count)
    expected_payoffs = []

    def choose_move(mine, theirs):
        n = len(mine)
        simulator.mine[:n], simulator.theirs[:n] = theirs, mine
        simulator.player.get_move_function(0)(n)
        policy = simulator.player.strategy_state.risk_budget[0].policy
        payoffs = [risk_budget.compute_expected_payoff(policy, move) for move in range(3)]
        move = n % 3 if n < cycle_round_count else int(np.argmin(payoffs))
        expected_payoffs.append(payoffs[move])
        return move

    return choose_move, expected_payoffs


@pytest.mark.parametrize("cycle_round_count", [0, 30])
def test_a_best_responder_wins_no_more_than_the_loss_bound(cycle_round_count):
    stepper = Stepper("westley", 1000)
    scores = []
    for seed in range(30):
        opponent, expected_payoffs = create_best_responder(1000, cycle_round_count)
        stepper.play_match(opponent, seed)
        scores.append(stepper.score)
        lower_bounds = [-risk_budget.compute_loss_bound(n + 1) for n in range(1000)]
        assert (np.cumsum(expected_payoffs) >= np.subtract(lower_bounds, 1e-3)).all()
        assert sum(expected_payoffs) < -15  # the best responder comes close to the bound
    assert risk_budget.compute_loss_bound(1000) < 25
    assert np.mean(scores) > -25 - 3 * 26 / 30**0.5


def test_the_expected_payoff_is_the_win_probability_minus_the_loss_probability():
    for probabilities in np.random.default_rng(3).dirichlet([1, 1, 1], 20):
        policy = probabilities @ phasors.MOVE_PHASORS
        for their_move in range(3):
            expected = probabilities[(their_move + 1) % 3] - probabilities[(their_move + 2) % 3]
            actual = risk_budget.compute_expected_payoff(policy, their_move)
            assert actual == pytest.approx(expected, abs=1e-6)


def respond_to_sequence(theirs):
    return 2 if format_moves(theirs[-3:]).endswith(("PP", "PPR")) else None


def respond_to_frequent_move(theirs):
    counts = np.bincount(theirs[-12:], minlength=3)
    return (counts.argmax() + 1) % 3 if counts.max() >= 7 else None


@pytest.mark.parametrize("get_response", [respond_to_sequence, respond_to_frequent_move])
def test_planning_exploits_an_opponent_that_is_random_until_triggered(get_response):
    def measure_mean_score(without):
        stepper = Stepper({"strategy": "westley", "params": {"without": without}}, 1000)
        rng = np.random.default_rng(4)

        def choose_move(mine, theirs):
            response = get_response(theirs)
            return rng.integers(3) if response is None else response

        scores = []
        for seed in range(10):
            stepper.play_match(choose_move, seed)
            scores.append(stepper.score)
        return np.mean(scores)

    assert measure_mean_score([]) > measure_mean_score(["steering"]) + 80


def test_westley_plays_at_random_with_zero_sharpness_or_no_components():
    for params in {"sharpness": 0}, {"without": [*ensemble.EXPERT_GROUPS, "steering"]}:
        bot = {"strategy": "westley", "params": params}
        assert abs(rpsarena.play_match(bot, "rock", matches=10, seed=1).score) < 30


def test_without_accepts_a_single_name():
    bot = {"strategy": "westley", "params": {"without": ["mixers"]}}
    theirs = np.random.default_rng(6).integers(3, size=200)
    moves = Stepper("westley,without=mixers", 200).play_match(theirs)
    assert moves == Stepper(bot, 200).play_match(theirs)
    assert moves != Stepper("westley", 200).play_match(theirs)


def test_a_phasor_encodes_the_probabilities_of_the_three_moves():
    for probabilities in np.random.default_rng(1).dirichlet([1, 1, 1], 50):
        forecast = probabilities @ phasors.MOVE_PHASORS
        expected_payoffs = np.roll(probabilities, 1) - np.roll(probabilities, -1)
        payoffs = phasors.compute_payoffs(forecast)
        projections = [phasors.project_phasor(payoffs, move) for move in range(3)]
        assert projections == pytest.approx(expected_payoffs * np.sqrt(3) / 2, abs=1e-6)
        expected_mode = phasors.MOVE_PHASORS[probabilities.argmax()]
        assert phasors.compute_hardmax(1000 * forecast) == pytest.approx(expected_mode)


def test_an_ngram_expert_forecasts_the_successors_of_its_context():
    mine, theirs = np.random.default_rng(2).integers(3, size=(2, 200))
    stepper = Stepper("westley", 200)
    stepper.play_match(theirs, forced_moves=mine)
    context_index = ngrams.CONTEXT_SPECS.index((ngrams.MoveOrigin.ROCK, ngrams.Stream.MINE, 2))
    spec = context_index, phasors.OPPONENT, 1, ngrams.Statistic.FREQUENCIES
    padded_moves = [0, 0, *mine]
    successors = [theirs[n] for n in range(199) if padded_moves[n : n + 2] == padded_moves[199:201]]
    expected = phasors.MOVE_PHASORS[successors].sum() / (len(successors) + ngrams.PSEUDOCOUNT)
    actual = stepper.player.strategy_state.ensemble[0].forecasts[ngrams.NGRAM_SPECS.index(spec)]
    assert actual == pytest.approx(expected, abs=1e-5)


def compute_moves_and_expected_score():
    stepper = Stepper("westley", 1000)
    moves = format_moves(stepper.play_match(np.random.default_rng(5).integers(3, size=1000)))
    # This sum over all policies detects a rounding difference that is too small to change a move.
    return moves, stepper.player.strategy_state.risk_budget[0].expected_score


@pytest.mark.parametrize("processor", ["x86-64", "x86-64-v3"])
def test_westley_plays_the_same_moves_with_each_instruction_set(processor):
    actual = call_on_processor(processor, compute_moves_and_expected_score)
    assert actual == compute_moves_and_expected_score()
