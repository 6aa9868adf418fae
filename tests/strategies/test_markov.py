import numpy as np
import pytest
from helpers import Stepper, parse_moves, play_against


def define_bot(orders, **params):
    return {"strategy": "markov", "params": {"orders": orders, "predict": "likeliest", **params}}


def estimate_distribution(bot, history, seed_count=300):
    """Return the frequencies of rock, paper and scissors in the round after `history`."""
    stepper = Stepper(bot, len(history) + 1)
    last_moves = [
        stepper.play_match(parse_moves(history + "R"), seed)[-1] for seed in range(seed_count)
    ]
    return np.bincount(last_moves, minlength=3) / seed_count


def test_a_chain_beats_the_most_frequent_successor_of_the_context():
    # R was followed by P, S, S, and SR by S.
    assert play_against(define_bot(1), "RPRSRSR" + "R")[-1] == "R"
    assert play_against(define_bot(2), "RPRSRSR" + "R")[-1] == "R"
    # R was followed by P, P, S, but SR only by S.
    assert play_against(define_bot(1), "RPRPSRSSR" + "R")[-1] == "S"
    assert play_against(define_bot(2), "RPRPSRSSR" + "R")[-1] == "R"


def test_by_default_the_prediction_is_sampled_from_the_counts():
    assert estimate_distribution("markov1", "RPRSRSR") == pytest.approx([2 / 3, 0, 1 / 3], abs=0.08)


@pytest.mark.parametrize("history", ["", "RR", "RRRP"])
def test_a_short_history_or_an_unseen_context_gives_a_random_move(history):
    assert estimate_distribution(define_bot(3), history) == pytest.approx([1 / 3] * 3, abs=0.08)


def test_ties_between_counts_are_broken_at_random():
    assert estimate_distribution(define_bot(1), "RPRSR") == pytest.approx([0.5, 0, 0.5], abs=0.08)


def compute_leading_orders(history, **params):
    stepper = Stepper(define_bot([1, 2], **params), len(history))
    stepper.play_match(parse_moves(history))
    return stepper.player.strategy_state.leading_orders.tolist()


def test_the_lowest_order_leads_on_a_tie():
    assert compute_leading_orders("R" * 20)[0] == 1
    assert compute_leading_orders("R" * 20)[8:] == [1] * 12  # both are correct from round 4


@pytest.mark.parametrize("focus", [3, 5, 7])
def test_only_the_last_focus_rounds_are_scored(focus):
    # In PPPR repeated, order 3 is always correct, and order 1 mispredicts only the R.
    history = "PPPR" * 10 + "PPP"
    stepper = Stepper(define_bot([1, 3], focus=focus), len(history) + 1)
    stepper.play_match(parse_moves(history + "R"))
    expected = [3, 3, 3, 1 if focus == 3 else 3]
    assert stepper.player.strategy_state.leading_orders[40:].tolist() == expected


@pytest.mark.parametrize("seed", range(5))
def test_predictions_agree_with_a_brute_force_search(seed):
    history = "".join(np.random.default_rng(seed).choice(list("RPS"), 150, p=[0.5, 0.3, 0.2]))
    order = seed + 1
    for n, move in enumerate(play_against(define_bot(order), history, seed)):
        context = history[max(0, n - order) : n]
        successors = [history[k] for k in range(order, n) if history[k - order : k] == context]
        prediction = "SRP"["RPS".index(move)]
        assert successors.count(prediction) == max(map(successors.count, "RPS"))
