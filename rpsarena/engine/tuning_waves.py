"""Plays each wave of a parameter search as a gauntlet."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rpsarena.analysis.tuning.trials import Outcome
from rpsarena.config.document import ConfigLocation
from rpsarena.core.arrays import Ints
from rpsarena.core.errors import InputError
from rpsarena.engine.runner import TournamentRunner
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.params import apply_params


class WaveRunner:
    """`run` starts as a gauntlet with the bot to tune as its only challenger."""

    def __init__(self, run: TournamentRunner, total_count: int) -> None:
        """`total_count` is the number of matches in the progress bar."""
        self._run = run
        self._total_count = total_count
        self.default_bot, *self.opponents = run.spec.entrants
        self.match_count = 0
        self._variant_count = 0

    def create_variant(self, name: str, params: dict[str, Any]) -> Entrant:
        return replace(apply_params(self.default_bot, params, ConfigLocation()), name=name)

    def play_gauntlet(self, challengers: Sequence[Entrant], match_counts: Ints) -> None:
        """`match_counts` is by opponent, in the order of their names."""
        run = self._run
        run.replace_challengers(challengers)
        is_played = np.tile(match_counts > 0, len(challengers))
        run.set_pairs(run.schedule.pairs[is_played])
        counts = np.tile(match_counts, len(challengers))[is_played]
        self.match_count += int(counts.sum())
        run.play_matches(counts, overall_progress=(self.match_count, self._total_count))

    def play_trials(self, trial_params: list[dict[str, Any]], match_counts: Ints) -> list[Outcome]:
        failures: dict[int, str] = {}
        variants: dict[int, Entrant] = {}
        for index, params in enumerate(trial_params):
            # A match's seed depends on the names, so a new name gives new matches.
            self._variant_count += 1
            try:
                variants[index] = self.create_variant(f"trial-{self._variant_count}", params)
            except InputError as error:
                failures[index] = str(error)
        score_sums = np.zeros(len(trial_params))
        if variants:
            self.play_gauntlet([*variants.values()], match_counts)
            spec = self._run.spec
            for matches in self._run.read_matches():
                challengers = self._run.schedule.pairs[matches.pairing, 0]
                indices = np.array([*variants])[challengers]
                np.add.at(score_sums, indices, matches.scores)
                for row, faults in sorted(matches.faults.items()):
                    for _, name, round_number, cause in faults:
                        if name == spec.entrants[challengers[row]].name:
                            failures.setdefault(int(indices[row]), f"round {round_number}: {cause}")
        match_count = int(match_counts.sum())
        return [
            Outcome(score_sum, match_count * (index in variants), failures.get(index, ""))
            for index, score_sum in enumerate(score_sums.tolist())
        ]
