"""The results of a single pairing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rpsarena.analysis.pairings import Pairing
from rpsarena.analysis.patterns import Pattern, find_patterns
from rpsarena.analysis.predictability import PredictorScore
from rpsarena.analysis.results import Results
from rpsarena.core.arrays import Bytes, Floats, Ints
from rpsarena.core.errors import InputError
from rpsarena.core.game import get_payoff
from rpsarena.core.html_tables import render_html_table

PAYOFF_MATRIX = np.array([[get_payoff(a, b) for b in range(3)] for a in range(3)])


@dataclass(frozen=True)
class MatchResult:
    results: Results
    moves: list[Bytes]  # [side, round] for each of the first matches; rock is 0, paper 1
    traces: dict[int, Floats]  # by side: GAiRPS's trace of the first match, if it was plotted
    best_predictors: dict[str, PredictorScore | None]  # by bot; empty without `explain`

    @property
    def names(self) -> list[str]:
        return self.results.accumulator.graph.names

    def __repr__(self) -> str:
        return f"<MatchResult: {' against '.join(self.names)}, score={self.score}>"

    def _repr_html_(self) -> str:
        return render_html_table(
            [self.pairing], "bot_a bot_b matches mean_score mean_score_low mean_score_high"
        )

    def patterns(self, side: int | str) -> list[Pattern]:
        """Return the significant patterns in `moves` of `side`: 0 or "a", 1 or "b", or a name."""
        indices: dict[int | str, int] = {0: 0, 1: 1, "a": 0, "b": 1}
        indices |= {name: index for index, name in enumerate(self.names)}
        if side not in indices:
            raise InputError(f"side: should be 'a', 'b' or a bot's name, not {side!r}.")
        return find_patterns([moves[::-1] if indices[side] else moves for moves in self.moves])

    @cached_property
    def pairing(self) -> Pairing:
        return next(self.results.pairings())

    @property
    def score(self) -> float:
        """The first bot's mean score."""
        return self.pairing.mean_score

    @property
    def lead(self) -> Ints:
        """The first bot's running score in the first match."""
        lead: Ints = PAYOFF_MATRIX[self.moves[0][0], self.moves[0][1]].cumsum()
        return lead
