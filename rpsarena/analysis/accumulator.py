"""Running totals over matches. Memory grows with the pairing count, not the match count."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.core.arrays import Floats, Ints, create_floats, create_ints
from rpsarena.core.records import DRAWS, FORFEITS, WINS_A, WINS_B, Fault, MatchColumns

RESULT_LABELS = ("a", "b", "tie", "neither")
A, B, TIE, NEITHER = range(4)
HISTOGRAM_BIN_COUNT = 201  # from -rounds to +rounds


def classify_results(matches: MatchColumns, tie_band: int) -> Ints:
    """Return each match's index into RESULT_LABELS."""
    forfeits = matches.records[:, FORFEITS]
    scores = matches.scores
    conditions = [forfeits == 3, forfeits == 2, forfeits == 1, abs(scores) <= tie_band, scores > 0]
    return np.select(conditions, [NEITHER, A, B, TIE, A], B)


@dataclass(frozen=True)
class Totals:
    """Arrays indexed by [pairing] or by [pairing, side]."""

    match_counts: Ints
    matches_tied: Ints
    rounds_drawn: Ints
    score_squares: Floats
    matches_won: Ints
    matches_won_by_majority: Ints  # with no tie band, as the 2019 paper counts
    forfeit_counts: Ints
    rounds_won: Ints
    rounds_won_squares: Floats

    @classmethod
    def create_zeros(cls, pairing_count: int) -> Totals:
        return cls(
            match_counts=create_ints(pairing_count),
            matches_tied=create_ints(pairing_count),
            rounds_drawn=create_ints(pairing_count),
            score_squares=create_floats(pairing_count),
            matches_won=create_ints(pairing_count, 2),
            matches_won_by_majority=create_ints(pairing_count, 2),
            forfeit_counts=create_ints(pairing_count, 2),
            rounds_won=create_ints(pairing_count, 2),
            rounds_won_squares=create_floats(pairing_count, 2),
        )

    @classmethod
    def from_matches(cls, matches: MatchColumns, tie_band: int) -> Totals:
        """Return one row per match instead of one per pairing."""
        results = classify_results(matches, tie_band)
        majority_results = classify_results(matches, 0)
        sides = np.array([A, B])
        rounds_won = matches.records[:, [WINS_A, WINS_B]]
        return cls(
            match_counts=np.ones_like(results),
            matches_tied=(results == TIE).astype(np.int64),
            rounds_drawn=matches.records[:, DRAWS].astype(np.int64),
            score_squares=np.square(matches.scores, dtype=np.float64),
            matches_won=(results[:, None] == sides).astype(np.int64),
            matches_won_by_majority=(majority_results[:, None] == sides).astype(np.int64),
            forfeit_counts=matches.records[:, [FORFEITS]] >> sides & 1,
            rounds_won=rounds_won.astype(np.int64),
            rounds_won_squares=np.square(rounds_won, dtype=np.float64),
        )

    def get_columns(self) -> list[NDArray[Any]]:
        return [getattr(self, column.name) for column in fields(self)]

    def add_rows(self, per_match: Totals, pairing: Ints, rows: Ints) -> None:
        """Add `rows` of `per_match` to their pairings. `pairing` has each match's pairing index."""
        starts = np.flatnonzero(np.diff(pairing[rows], prepend=-1))
        for total, values in zip(self.get_columns(), per_match.get_columns(), strict=True):
            np.add.at(total, pairing[rows[starts]], np.add.reduceat(values[rows], starts))

    def __sub__(self, other: Totals) -> Totals:
        return Totals(*map(np.subtract, self.get_columns(), other.get_columns(), strict=True))

    @property
    def scores(self) -> Ints:
        return self.rounds_won - self.rounds_won[:, ::-1]

    @property
    def matches_lost(self) -> Ints:
        return (self.match_counts - self.matches_tied)[:, None] - self.matches_won

    @property
    def mean_scores(self) -> Floats:
        return self.scores / np.maximum(self.match_counts, 1)[:, None]

    @property
    def score_variance(self) -> Floats:
        """The variance of one match's score, by pairing."""
        return compute_sample_variance(self.match_counts, self.scores[:, 0], self.score_squares)


def compute_sample_variance(
    count: NDArray[Any], total: NDArray[Any], sum_of_squares: Floats
) -> Floats:
    """Return the unbiased variance, or 0 where `count` is less than 2."""
    squared_deviations = sum_of_squares - np.square(total, dtype=np.float64) / np.maximum(count, 1)
    variance: Floats = np.maximum(squared_deviations, 0) / np.maximum(count - 1, 1)
    return variance


@dataclass
class FaultCount:
    """The number of matches that a bot forfeited, with its first fault as an example."""

    first: Fault  # its repeat counts from 1, as in matches.csv
    opponent: str
    matches: int = 0

    def __str__(self) -> str:
        count = f"{self.matches:,} {'match' if self.matches == 1 else 'matches'}"
        location = f"first against {self.opponent} in round {self.first.round}"
        return f"{self.first.bot} forfeited {count}, {location}: {self.first.cause}"


@dataclass
class ResultAccumulator:
    graph: PairingGraph
    faults: dict[str, FaultCount] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.totals = Totals.create_zeros(len(self.graph.pairs))
        self.forfeited_totals = Totals.create_zeros(len(self.graph.pairs))
        self.histograms = create_ints(len(self.graph.names), HISTOGRAM_BIN_COUNT)
        self.seconds = create_floats(len(self.graph.names))

    @property
    def bin_centres(self) -> Floats:
        rounds = self.graph.rules.rounds
        return np.linspace(-rounds, rounds, HISTOGRAM_BIN_COUNT).round(2)

    def exclude_forfeits(self) -> tuple[PairingGraph, Totals]:
        """Return the graph and totals without forfeited matches, keeping opponents equal for all.

        A pairing whose matches were all forfeited is empty, so one of its bots is excluded: the one
        that forfeited, unless it is a challenger that did so against at most half of its pool.
        """
        graph = self.graph
        totals = self.totals - self.forfeited_totals
        is_empty = totals.match_counts == 0
        is_at_fault = is_empty[:, None] & (self.forfeited_totals.forfeit_counts > 0)
        mostly_forfeits = graph.average_by_bot(is_at_fault) > 0.5
        are_both_ranked = graph.is_ranked[graph.pairs].all(axis=1, keepdims=True)
        faulty_bots = np.unique(
            graph.pairs[is_at_fault & (are_both_ranked | mostly_forfeits[graph.pairs])]
        )
        is_still_empty = is_empty & ~np.isin(graph.pairs, faulty_bots).any(axis=1)
        excluded = np.union1d(faulty_bots, graph.pairs[is_still_empty, 1])
        return replace(graph, excluded=tuple(excluded.tolist())), totals

    def add_matches(self, matches: MatchColumns) -> None:
        rounds, tie_band = self.graph.rules
        per_match = Totals.from_matches(matches, tie_band)
        pairs = self.graph.pairs[matches.pairing]
        self.totals.add_rows(per_match, matches.pairing, np.arange(len(pairs)))
        if matches.faults:
            forfeited_rows = np.flatnonzero(matches.records[:, FORFEITS])
            self.forfeited_totals.add_rows(per_match, matches.pairing, forfeited_rows)
        centre_bin = HISTOGRAM_BIN_COUNT // 2
        bins = (centre_bin + np.rint(per_match.scores * centre_bin / rounds)).astype(int)
        np.add.at(self.histograms.ravel(), (pairs * HISTOGRAM_BIN_COUNT + bins).ravel(), 1)
        if matches.seconds is not None:
            np.add.at(self.seconds, pairs.ravel(), matches.seconds.ravel())
        for row, faults in matches.faults.items():
            name_a, name_b = (self.graph.names[bot] for bot in pairs[row])
            for fault in faults:
                opponent = name_b if fault.bot == name_a else name_a
                initial_count = FaultCount(fault._replace(repeat=fault.repeat + 1), opponent)
                self.faults.setdefault(fault.bot, initial_count).matches += 1
