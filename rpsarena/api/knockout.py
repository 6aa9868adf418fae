"""Play one stage of a contest's knockout."""

import numpy as np

from rpsarena.core.arrays import create_ints
from rpsarena.engine.runner import TournamentRunner

MAX_PATH_POINTS = 200


def play_knockout_stage(
    run: TournamentRunner, name_pairs: list[tuple[str, str]]
) -> list[list[int]]:
    """Return the running lead of each pair's first bot, at equal intervals up to its total score.

    The matches are new repeats, so that the round robin does not predetermine the winner.
    """
    names = [bot.name for bot in run.spec.entrants]
    match_count = run.spec.options.matches
    rounds = run.spec.options.rounds
    pairs = run.schedule.pairs
    index_pairs = [(names.index(a), names.index(b)) for a, b in name_pairs]
    pairings = [int(np.flatnonzero(np.isin(pairs, pair).all(axis=1))[0]) for pair in index_pairs]
    match_counts = create_ints(len(pairs))
    match_counts[pairings] = 2 * match_count
    run.play_matches(match_counts, with_moves=True)
    point_count = min(MAX_PATH_POINTS, match_count * rounds)
    lead_changes = {pairing: create_ints(point_count) for pairing in pairings}
    for matches in run.read_matches(with_moves=True, first=match_count):
        for row, score in enumerate(matches.scores):
            moves = matches.get_played_moves(row).astype(np.int64)
            payoffs = create_ints(rounds)
            payoffs[: moves.shape[1]] = (moves[0] - moves[1] + 1) % 3 - 1
            payoffs[-1] += score - payoffs.sum()  # the rounds of a forfeit
            round_indices = (matches.repeat[row] - match_count) * rounds + np.arange(rounds)
            point_indices = round_indices * point_count // (match_count * rounds)
            np.add.at(lead_changes[matches.pairing[row]], point_indices, payoffs)
    return [
        (lead_changes[pairing].cumsum() * (1 if pairs[pairing, 0] == a else -1)).tolist()
        for pairing, (a, _) in zip(pairings, index_pairs, strict=True)
    ]
