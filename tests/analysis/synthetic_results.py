"""Build the inputs of the analysis from given scores, without playing."""

import numpy as np

from rpsarena.analysis.accumulator import ResultAccumulator
from rpsarena.analysis.pairing_graph import PairingGraph
from rpsarena.core.game import Rules
from rpsarena.core.records import MatchColumns


def build_graph(pairs, challenger_count=None):
    names = [f"bot{index}" for index in range(np.max(pairs) + 1)]
    return PairingGraph(names, challenger_count or len(names), np.array(pairs), Rules(1000, 50))


def build_round_robin(bot_count):
    return build_graph(np.column_stack(np.triu_indices(bot_count, 1)))


def build_matches(scores):
    """Return matches with `scores`, which is indexed by [pairing, match]."""
    pairing, repeat = np.indices(np.shape(scores)).reshape(2, -1)
    scores = np.ravel(scores)
    records = np.column_stack([scores.clip(0), (-scores).clip(0), 1000 - abs(scores), 0 * scores])
    return MatchColumns(pairing, repeat, records, {})


def build_totals(graph, scores):
    accumulator = ResultAccumulator(graph)
    accumulator.add_matches(build_matches(scores))
    return accumulator.totals
