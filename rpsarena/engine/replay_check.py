"""The dynamic guard on lockstep: replay sample matches in isolation and compare the moves.

The static check in `loading/sharing/checker.py` rejects only the known ways to share state.
"""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rpsarena.core.arrays import Ints
from rpsarena.engine.match_runner import MatchRunner
from rpsarena.engine.session import MatchSession, MatchSetup
from rpsarena.loading.entrant import Entrant
from rpsarena.players.process.profile import BOT_PROFILES

log = logging.getLogger(__name__)


class RecordedMatch(NamedTuple):
    seed: int
    moves: Ints
    opponent_moves: Ints


def is_verified(bot: Entrant, rounds: int) -> bool:
    return rounds in BOT_PROFILES[bot.digest].verified_slot_counts


def verify_shared_matches(
    runner: MatchRunner, bot: Entrant, matches: Sequence[RecordedMatch], slot_count: int
) -> bool:
    """Return whether `matches` are valid. `slot_count` is their process's lifetime total.

    The first batch has its first and last match replayed. Interference grows with the slot count,
    so the last match is replayed again whenever that has doubled.
    """
    profile = BOT_PROFILES[bot.digest]
    verified_slot_count = profile.verified_slot_counts.get(runner.rounds, 0)
    if profile.can_share and slot_count >= 2 * verified_slot_count:
        last_index = len(matches) - 1
        indices = {last_index} if verified_slot_count else {0, last_index}
        if all(replay_match(runner.secondary_runner, bot, matches[index]) for index in indices):
            profile.verified_slot_counts[runner.rounds] = slot_count
        elif not runner.is_stopped:
            profile.can_share = False
            log.info(
                "%s plays differently in a shared process, so its matches are isolated.", bot.name
            )
    return profile.can_share


def replay_match(runner: MatchRunner, bot: Entrant, match: RecordedMatch) -> bool:
    """Return whether `bot` repeats `match.moves` in a process of its own."""
    opponent = runner.create_external_player(side=1)
    opponent.moves[0] = match.opponent_moves
    players = runner.get_player(bot, 0), opponent
    session = MatchSession(runner, [MatchSetup(players, (match.seed, 0))])
    session.moves[0] = match.moves, match.opponent_moves
    players[0].enable_lookahead()
    session.advance(runner.rounds)
    session.finish()
    return session.round_index == runner.rounds and np.array_equal(session.moves[0, 0], match.moves)
