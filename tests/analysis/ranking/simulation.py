"""Races on a known cross-table, where a match's score is its cell plus Gaussian noise."""

import numpy as np

from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.analysis.ranking.race import Race
from rpsarena.analysis.ranking.sample import Sample
from rpsarena.core.game import Rules
from rpsarena.core.records import RECORD_COLUMNS, WINS_A, MatchColumns

SCORE_STANDARD_DEVIATION = 26  # of 1,000 rounds of random play


def simulate_race(table, budget, seed, top=20, challenger_count=None):
    """Return the finished race. With `challenger_count`, the remaining bots are the pool."""
    bot_count = len(table)
    rng = np.random.default_rng(seed)
    pool = challenger_count and tuple(range(challenger_count, bot_count))
    names = [f"{bot:04}" for bot in range(bot_count)]
    no_pairs = np.zeros((0, 2), int)

    def play_matches(pairs, start, stop):
        pairing = np.repeat(np.arange(len(pairs)), stop - start)
        records = np.zeros((len(pairing), RECORD_COLUMNS), np.int32)
        means = table[tuple(pairs[pairing].T)]
        records[:, WINS_A] = np.rint(rng.normal(means, SCORE_STANDARD_DEVIATION))
        yield MatchColumns(pairing, pairing, records, {})

    graph = PairingGraph(names, challenger_count or bot_count, no_pairs, Rules(1000, 50), pool)
    race = Race(Sample(graph, seed), top, play_matches)
    race.start_from_depths(race.depths, budget)
    race.run(budget)
    return race


def compute_true_means(table):
    return table.sum(axis=1) / (len(table) - 1)
