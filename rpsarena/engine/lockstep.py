"""Playing matches concurrently, so that one exchange with a bot's process serves all its slots.

No forfeit is recorded here. A failed player's matches are invalidated, and the others continue.
"""

import math
import time
from itertools import pairwise

from rpsarena.engine.session import MatchSession, SessionStatus
from rpsarena.players.player import Player

TARGET_SECONDS = 1.0
# After each of these rounds, a batch that is projected to exceed its target by this factor drops
# some slots. The first rounds are slow for many bots.
CHECKPOINT_TOLERANCES = {1: math.inf, 4: 12, 16: 3}
SLOW_PLAYER_FACTOR = 3


def play_in_lockstep(session: MatchSession, rounds: int) -> bool:
    """Play and finish `session`. Return whether any valid match reached its end."""
    players = session.assignments
    # A process plays all its slots within the time limit of one match.
    time_limits = (
        player.match_time_limit / 4 * len(session.matches) / len(slots)
        for player, slots in players.items()
    )
    target_seconds = min(TARGET_SECONDS, *time_limits)
    checkpoints = [round_index for round_index in CHECKPOINT_TOLERANCES if round_index < rounds]
    for first_round, end_round in pairwise([0, *checkpoints, rounds]):
        start_thread_seconds = time.thread_time()
        start_busy_seconds = {player: player.read_busy_seconds() for player in players}
        if not (is_complete := _advance_valid_matches(session, end_round)) or end_round == rounds:
            break
        # CPU time, unlike wall time, does not overstate a bot's cost on a loaded machine.
        scale = (rounds - end_round) / (end_round - first_round)
        player_seconds = {
            player: scale * max(0, player.read_busy_seconds() - start_busy_seconds[player])
            for player in players
        }
        projected_seconds = scale * (time.thread_time() - start_thread_seconds) + sum(
            player_seconds.values()
        )
        if projected_seconds > CHECKPOINT_TOLERANCES[end_round] * target_seconds:
            _drop_slots(session, projected_seconds, player_seconds, target_seconds)
    session.finish()
    return is_complete


def _advance_valid_matches(session: MatchSession, end_round: int) -> bool:
    while any(
        session.results.keys().isdisjoint(match.players)
        for match in session.matches[: session.slot_count]
    ):
        if (status := session.advance(end_round)) != SessionStatus.FAULT:
            return status == SessionStatus.COMPLETED
        session.invalidate_failed_players()
    return False


def _drop_slots(
    session: MatchSession,
    projected_seconds: float,
    player_seconds: dict[Player, float],
    target_seconds: float,
) -> None:
    """Drop the players that are far slower than the rest, and then the last slots.

    Dropping only the last slots could miss a slow player, in this batch and in each later one.
    """
    seconds_per_side = projected_seconds / (2 * session.slot_count)
    if len(session.assignments) > 2:
        for player, slots in session.assignments.items():
            if player_seconds[player] > SLOW_PLAYER_FACTOR * seconds_per_side * len(slots):
                session.invalidate_player(player)
                projected_seconds -= player_seconds[player]
    if projected_seconds > target_seconds:
        session.truncate_slots(max(1, int(session.slot_count * target_seconds / projected_seconds)))
