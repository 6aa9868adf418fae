"""Significant patterns in one side's moves: response frequencies conditioned on a situation."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.arrays import Floats, Ints
from rpsarena.core.game import MOVE_LETTERS, MOVE_NAMES

FAMILY_WISE_ALPHA = 0.05  # the probability of any pattern in a match of two random players
MOVE_RESPONSES = tuple(f"plays {name}" for name in MOVE_NAMES)
SHIFT_RESPONSES = ("stays", "moves up", "moves down")
OPPONENT_RELATIVE_RESPONSES = (
    "copies the opponent's last move",
    "plays what beats the opponent's last move",
    "plays what loses to the opponent's last move",
)
AFTER_OUTCOME = ("after a draw", "after a win", "after a loss")
AFTER_SHIFT = ("after staying", "after moving up", "after moving down")
AFTER_MOVE = tuple(f"after playing {name}" for name in MOVE_NAMES)
AFTER_OPPONENT_MOVE = tuple(f"after the opponent's {name}" for name in MOVE_NAMES)
UNCONDITIONAL = ("",)

Moves = NDArray[Any]


class ResponseModel(NamedTuple):
    """A history encoded as one situation and one response per round."""

    situations: Sequence[str]
    responses: Sequence[str]
    situation_indices: Ints
    response_indices: Ints

    @property
    def counts(self) -> Ints:
        """The contingency table, indexed by [situation, response]."""
        cells = 3 * self.situation_indices + self.response_indices
        return np.bincount(cells, minlength=3 * len(self.situations)).reshape(-1, 3)


class Pattern(NamedTuple):
    situation: str
    response: str
    times: int
    out_of: int

    def __str__(self) -> str:
        return self.describe("it")

    def describe(self, subject: str) -> str:
        rate = f"{self.times / self.out_of:.0%} of the time ({self.times:,} of {self.out_of:,})"
        return f"{self.situation} {subject} {self.response} {rate}".lstrip()


def build_move_model(moves: Moves) -> ResponseModel:
    zeros = np.zeros(len(moves), np.int64)
    return ResponseModel(UNCONDITIONAL, MOVE_RESPONSES, zeros, moves.astype(np.int64))


def build_outcome_model(moves: Moves, opponent_moves: Moves) -> ResponseModel:
    moves = moves.astype(np.int64)
    outcomes = (moves - opponent_moves)[:-1] % 3
    return ResponseModel(AFTER_OUTCOME, SHIFT_RESPONSES, outcomes, np.diff(moves) % 3)


def count_transitions(moves: Moves, order: int) -> dict[str, list[int]]:
    """Count the moves that follow each context of `order` moves, most frequent context first."""
    counts: dict[str, list[int]] = {}
    letters = "".join(MOVE_LETTERS[move] for move in moves)
    for end in range(order, len(moves)):
        counts.setdefault(letters[end - order : end], [0, 0, 0])[moves[end]] += 1
    return dict(sorted(counts.items(), key=lambda row: (-sum(row[1]), row[0])))


def find_patterns(histories: Sequence[Moves]) -> list[Pattern]:
    """Return the significant patterns of side 0 in `histories`, each indexed by [side, round].

    The best-fitting model comes first. A later model's pattern is omitted if an earlier implies it.
    """
    from scipy.special import bdtrc, ndtri

    models = _build_models(histories)
    alpha = FAMILY_WISE_ALPHA / sum(2 * 3 * len(model.situations) for model in models)
    patterns: list[Pattern] = []
    reported_models: list[ResponseModel] = []
    for model in sorted(models, key=_compute_bic_score, reverse=True):
        counts = model.counts
        previous_pattern_count = len(patterns)
        for situation, response in product(range(len(counts)), range(3)):
            count = counts[situation, response].item()
            total = counts[situation].sum().item()
            z_scores = (
                _compute_z_score(model, situation, response, baseline)
                for baseline in reported_models
            )
            is_significant = count and bdtrc(count - 1, total, 1 / 3) < alpha
            if is_significant and all(z_score > -ndtri(alpha) for z_score in z_scores):
                labels = model.situations[situation], model.responses[response]
                patterns.append(Pattern(*labels, count, total))
        if len(patterns) > previous_pattern_count:
            reported_models.append(model)
    return patterns


def _build_models(histories: Sequence[Moves]) -> list[ResponseModel]:
    """Build all models over the same rounds: each match's third and later."""
    windows = [np.stack([moves[:, 2:], moves[:, 1:-1], moves[:, :-2]]) for moves in histories]
    lagged_moves = np.concatenate(windows, axis=2).astype(np.int64)
    (move, _), (last, opponent_last), (second_last, _) = lagged_moves
    zeros = np.zeros_like(move)
    shift = (move - last) % 3
    return [
        ResponseModel(UNCONDITIONAL, MOVE_RESPONSES, zeros, move),
        ResponseModel(UNCONDITIONAL, SHIFT_RESPONSES, zeros, shift),
        ResponseModel(
            UNCONDITIONAL, OPPONENT_RELATIVE_RESPONSES, zeros, (move - opponent_last) % 3
        ),
        ResponseModel(AFTER_OUTCOME, SHIFT_RESPONSES, (last - opponent_last) % 3, shift),
        ResponseModel(AFTER_MOVE, MOVE_RESPONSES, last, move),
        ResponseModel(AFTER_OPPONENT_MOVE, MOVE_RESPONSES, opponent_last, move),
        ResponseModel(AFTER_SHIFT, SHIFT_RESPONSES, (last - second_last) % 3, shift),
    ]


def _compute_probabilities(model: ResponseModel) -> Floats:
    counts = model.counts
    probabilities: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return probabilities


def _compute_bic_score(model: ResponseModel) -> float:
    """Return the log-likelihood of the moves, minus Schwarz's penalty for each situation."""
    from scipy.special import xlogy

    penalty = len(model.situations) * np.log(len(model.response_indices) + 1)
    return float(xlogy(model.counts, _compute_probabilities(model)).sum() - penalty)


def _compute_z_score(
    model: ResponseModel, situation: int, response: int, baseline: ResponseModel
) -> float:
    """Standardize the count of `response` in `situation` against the prediction of `baseline`."""
    mask = model.situation_indices == situation
    # Every response is the move plus an offset, so it can be converted between models.
    baseline_responses = (baseline.response_indices + response - model.response_indices)[mask] % 3
    expected = _compute_probabilities(baseline)[
        baseline.situation_indices[mask], baseline_responses
    ]
    excess = np.sum(model.response_indices[mask] == response) - expected.sum()
    return float(excess / np.sqrt(1 + np.sum(expected * (1 - expected))))
