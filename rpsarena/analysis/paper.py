"""A run's results compared with a paper's. As in the paper, matches have no tie band."""

from functools import reduce
from typing import Literal, NamedTuple

import numpy as np

from rpsarena.analysis.accumulator import ResultAccumulator, compute_sample_variance
from rpsarena.analysis.intervals import Z_95
from rpsarena.config.tournament_file import Claim, PublishedResults
from rpsarena.core.arrays import Floats

ROUNDING_TOLERANCE = 0.05  # the paper rounds its percentages to one decimal


class Table2Row(NamedTuple):
    rank: int
    bot: str
    matches_won_pct: float
    rounds_won_pct: float
    published_rank: int
    published_matches_won_pct: float
    published_rounds_won_pct: float


class Table3Row(NamedTuple):
    opponent: str
    wins: int
    matches: int
    published_wins: int
    published_matches: int


class FigureRow(NamedTuple):
    """A published value, and its 95% prediction interval for a tournament of the paper's size."""

    figure: str
    bot: str
    published: float
    long_run: float
    chance_low: float
    chance_high: float
    in_range: bool
    note: str


class ClaimVerdict(NamedTuple):
    claim: str
    verdict: Literal["holds", "not shown", "fails"]
    evidence: str


class Reproduction:
    def __init__(self, accumulator: ResultAccumulator, published: PublishedResults) -> None:
        graph = accumulator.graph
        totals = accumulator.totals
        rounds = graph.rules.rounds
        self.published = published
        self._indices = {name: index for index, name in enumerate(graph.names)}
        # These are indexed by [bot, opponent].
        self._match_counts = graph.build_matrix(totals.match_counts)
        self._win_counts = graph.build_matrix(totals.matches_won_by_majority)
        self._rounds_won = graph.build_matrix(totals.rounds_won) / rounds
        self._rounds_won_squares = graph.build_matrix(totals.rounds_won_squares) / rounds**2

    def _compute_percentage(self, matrix: Floats, bot: str) -> float:
        index = self._indices[bot]
        return round(float(100 * matrix[index].sum() / self._match_counts[index].sum()), 2)

    def build_table2(self) -> list[Table2Row]:
        published = self.published.matches_won_pct
        measured = {bot: self._compute_percentage(self._win_counts, bot) for bot in published}
        return [
            Table2Row(
                1 + sum(value > measured[bot] for value in measured.values()),
                bot,
                measured[bot],
                self._compute_percentage(self._rounds_won, bot),
                1 + sum(value > published[bot] for value in published.values()),
                published[bot],
                self.published.rounds_won_pct[bot],
            )
            for bot in sorted(measured, key=lambda bot: -measured[bot])
        ]

    def build_table3(self) -> list[Table3Row]:
        rows = []
        for opponent, published_wins in self.published.subject_wins.items():
            cell = self._indices[self.published.subject], self._indices[opponent]
            measured = int(self._win_counts[cell]), int(self._match_counts[cell])
            rows.append(Table3Row(opponent, *measured, published_wins, self.published.matches))
        return rows

    def figures(self) -> list[FigureRow]:
        paper = self.published
        rows = []
        for bot, value in paper.matches_won_pct.items():
            opponents = [name for name in self._indices if name != bot]
            scale = 100 / (paper.matches * len(opponents))
            low, high = (scale * count for count in self._predict_win_interval(bot, opponents))
            measured = self._compute_percentage(self._win_counts, bot)
            rows.append(self._build_row("matches won %", bot, value, measured, low, high))
        for bot, value in paper.rounds_won_pct.items():
            measured = self._compute_percentage(self._rounds_won, bot)
            margin = self._predict_rounds_won_margin(bot)
            low, high = measured - margin, measured + margin
            rows.append(self._build_row("rounds won %", bot, value, measured, low, high))
        for row in self.build_table3():
            name = f"{paper.subject} wins against"
            measured = paper.matches * row.wins / row.matches
            low, high = self._predict_win_interval(paper.subject, [row.opponent])
            rows.append(
                self._build_row(name, row.opponent, row.published_wins, measured, low, high)
            )
        return rows

    def _build_row(
        self, name: str, bot: str, published: float, measured: float, low: float, high: float
    ) -> FigureRow:
        is_in_range = low - ROUNDING_TOLERANCE <= published <= high + ROUNDING_TOLERANCE
        note = "" if is_in_range else self.published.notes.get(f"{name} {bot}", "")
        measured, low, high = (round(value, 2) for value in (measured, low, high))
        return FigureRow(name, bot, published, measured, low, high, is_in_range, note)

    def _predict_win_interval(self, bot: str, opponents: list[str]) -> tuple[int, int]:
        """Model each pairing's wins as beta-binomial, since the measured rates are estimates."""
        from scipy.special import betaln, comb

        n = self.published.matches
        k = np.arange(n + 1)
        distributions = []
        for opponent in opponents:
            cell = self._indices[bot], self._indices[opponent]
            alpha = self._win_counts[cell] + 0.5
            beta = self._match_counts[cell] - self._win_counts[cell] + 0.5
            log_ratio = betaln(alpha + k, beta + n - k) - betaln(alpha, beta)
            distributions.append(comb(n, k) * np.exp(log_ratio))
        low, high = reduce(np.convolve, distributions).cumsum().searchsorted([0.025, 0.975])
        return int(low), int(high)

    def _predict_rounds_won_margin(self, bot: str) -> float:
        index = self._indices[bot]
        match_counts = self._match_counts[index]
        variances = compute_sample_variance(
            match_counts, self._rounds_won[index], self._rounds_won_squares[index]
        )
        mean_variances = variances * (1 / self.published.matches + 1 / np.maximum(match_counts, 1))
        return float(100 * Z_95 * np.sqrt(mean_variances.sum()) / np.count_nonzero(match_counts))

    def verdicts(self) -> list[ClaimVerdict]:
        return [self._evaluate_claim(claim) for claim in self.published.claims]

    def _evaluate_claim(self, claim: Claim) -> ClaimVerdict:
        """Decide `claim` by its weakest comparison, which becomes the evidence."""
        rates = {name: self._compare_win_rates(claim, name) for name in claim.over}
        opponent = min(rates, key=lambda name: (rates[name][0] - rates[name][1]) / rates[name][2])
        rate, opponent_rate, margin = rates[opponent]
        scope = "of all its matches" if claim.measure == "overall" else "of their matches"
        evidence = (
            f"{claim.bot} wins {rate:.1%} {scope} and {opponent} {opponent_rate:.1%}: "
            f"a gap of {100 * (rate - opponent_rate):+.1f} ± {100 * margin:.1f} points"
        )
        if abs(rate - opponent_rate) <= margin:
            return ClaimVerdict(claim.says, "not shown", evidence)
        return ClaimVerdict(claim.says, "holds" if rate > opponent_rate else "fails", evidence)

    def _compare_win_rates(self, claim: Claim, opponent: str) -> tuple[float, float, float]:
        """Return the win rates of `claim.bot` and `opponent`, and their difference's 95% margin."""
        a, b = self._indices[claim.bot], self._indices[opponent]
        smoothed_rates = (self._win_counts + 0.5) / (self._match_counts + 1)
        match_counts = self._match_counts.copy()
        if claim.measure == "head-to-head":
            match_counts[:, ~np.isin(np.arange(len(match_counts)), [a, b])] = 0
        variance = (match_counts * smoothed_rates * (1 - smoothed_rates))[[a, b]].sum()
        variance += 2 * match_counts[a, b] * smoothed_rates[a, b] * smoothed_rates[b, a]
        rates = (self._win_counts * (match_counts > 0)).sum(axis=1) / match_counts[a].sum()
        return rates[a], rates[b], Z_95 * np.sqrt(variance) / match_counts[a].sum()
