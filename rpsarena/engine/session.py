"""The life cycle of a match: start, advance, retry and finish.

Tournaments, preflight checks, live games, replays and training all use `MatchSession`.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rpsarena.core.arrays import Bytes, Floats, Ints
from rpsarena.core.game import ROCK
from rpsarena.core.records import DRAWS, FORFEITS, WINS_A, WINS_B, Counts
from rpsarena.engine import round_loop
from rpsarena.engine.match_runner import MatchRunner
from rpsarena.jit.binding import NativeFunction
from rpsarena.players import match_state
from rpsarena.players.player import Assignment, Player, PlayerResult, PlayerStatus
from rpsarena.system.clock import NANOSECONDS_PER_SECOND

MAX_RETRIES = 10
MAX_RETRIES_PER_ROUND = 2  # a fault that recurs in the same round is the bot's own


class SessionStatus(IntEnum):
    COMPLETED = round_loop.COMPLETED
    WAITING = match_state.WAITING  # for an external player's move
    FAULT = match_state.FAULT
    STOPPED = round_loop.STOPPED


class MatchSetup(NamedTuple):
    """Both fields are indexed by side."""

    players: Sequence[Player]
    seeds: Sequence[int]


class MatchSession:
    """Matches that start together, one in each slot. Constructing it starts their players.

    In lockstep, bots may share processes, and the caller handles a fault: it invalidates the failed
    players, or replays each match alone. Otherwise there is one match, in which a fault is retried
    if it may not be the bot's own, and is a forfeit if it is.
    """

    def __init__(
        self, runner: MatchRunner, matches: Sequence[MatchSetup], is_lockstep: bool = False
    ) -> None:
        self.matches = matches
        self.is_lockstep = is_lockstep or len(matches) > 1
        self._runner = runner
        self._state = runner.state
        self._position = runner.state.position[0]
        self._retried_rounds: list[int] = []
        self.assignments: dict[Player, list[Assignment]] = {}
        for slot, (players, seeds) in enumerate(matches):
            for side, player in enumerate(players):
                self.assignments.setdefault(player, []).append(Assignment(slot, side, seeds[side]))
        self._start_players()

    @property
    def round_index(self) -> int:
        return int(self._position.round_index)

    @property
    def slot_count(self) -> int:
        """The length of the prefix of `matches` that is still being played."""
        return int(self._position.slot_count)

    @property
    def moves(self) -> Ints:
        """[slot, side, round]"""
        return self._state.moves

    @property
    def outcomes(self) -> Bytes:
        """[slot, round], for side 0"""
        return self._state.outcomes

    @property
    def records(self) -> Counts:
        """[slot, column]"""
        return self._state.records

    def count_outcomes(self, side: int, slot: int = 0) -> tuple[int, int, int]:
        """Return the rounds that `side` won, drew and lost, including those of a forfeit."""
        wins_a, draws, wins_b = self.records[slot, [WINS_A, DRAWS, WINS_B]].tolist()
        return (wins_b, draws, wins_a) if side else (wins_a, draws, wins_b)

    def estimate_seconds(self) -> Floats:
        """Return the time by [slot, side], extrapolated from the rounds that the loop timed."""
        rounds = self._runner.rounds
        first_round = round_loop.get_first_timed_round(rounds)
        timed_fraction = len(range(first_round, rounds, round_loop.TIMING_INTERVAL)) / rounds
        return self._state.nanoseconds / (NANOSECONDS_PER_SECOND * timed_fraction)

    def _start_players(self) -> None:
        state = self._state
        slot_count = len(self.matches)
        self.results: dict[Player, PlayerResult] = {}  # of the players that have stopped
        self._position.slot_count = slot_count
        self._position.round_index = self._position.side = self._position.slot = 0
        state.records[:slot_count] = 0
        state.nanoseconds[:slot_count] = 1
        state.rngs[:slot_count, :, 0] = [match.seeds for match in self.matches]
        for player, assignments in self.assignments.items():
            for slot, side, _ in assignments:
                self._set_move_function(slot, side, player.get_move_function(slot, side))
            player.start_matches(assignments, may_share=self.is_lockstep)

    def _set_move_function(self, slot: int, side: int, function: NativeFunction) -> None:
        self._state.move_functions[slot, side] = function.address, function.arguments_address

    def advance(self, end_round: int) -> SessionStatus:
        """Play up to `end_round`, or until an external move is missing or a bot faults."""
        while (status := self._play_rounds(end_round)) == SessionStatus.FAULT:
            if self.is_lockstep:
                break
            if not self._should_retry(self.finish()):
                self._record_forfeit()
                break
            self._retried_rounds.append(self.round_index)
            self._start_players()
        return status

    def _should_retry(self, results: list[PlayerResult]) -> bool:
        return (
            any(result.is_retryable for result in results)
            and self._retried_rounds.count(self.round_index) < MAX_RETRIES_PER_ROUND
            and len(self._retried_rounds) < MAX_RETRIES
        )

    def _play_rounds(self, end_round: int) -> SessionStatus:
        observer = self._runner.observer
        if not observer:
            return self._run_loop(end_round)
        status = SessionStatus.COMPLETED
        while status == SessionStatus.COMPLETED and (round_index := self.round_index) < end_round:
            status = self._run_loop(round_index + 1)
            outputs = [player.read_new_output() for player in self.matches[0].players]
            observer(round_index, self.moves[0, :, round_index].tolist(), outputs)
        return status

    def _run_loop(self, end_round: int) -> SessionStatus:
        while (status := self._runner.round_loop(end_round)) == SessionStatus.WAITING:
            if self._runner.is_stopped:
                return SessionStatus.STOPPED
            if not self.matches[self._position.slot].players[self._position.side].handle_wait():
                break
        # The loop reports a fault only in a round that both sides have completed.
        is_incomplete = status == SessionStatus.WAITING or end_round == 0
        if is_incomplete and any(player.has_failed for player in self.assignments):
            return SessionStatus.FAULT
        return SessionStatus(status)

    def _record_forfeit(self) -> None:
        a_failed, b_failed = (
            not self.results[player].is_valid for player in self.matches[0].players
        )
        record = self.records[0]
        record[FORFEITS] = a_failed + 2 * b_failed
        if a_failed != b_failed:
            record[WINS_B if a_failed else WINS_A] += self._runner.rounds - self.round_index

    def invalidate_player(self, player: Player) -> None:
        """Stop `player`, and assign the placeholder player to its slots."""
        if player not in self.results:
            self.results[player] = player.stop_matches()._replace(status=PlayerStatus.INVALIDATED)
            placeholder = self._runner.placeholder_player.get_move_function(0)
            for slot, side, _ in self.assignments[player]:
                self._set_move_function(slot, side, placeholder)

    def invalidate_failed_players(self) -> None:
        """After a FAULT in lockstep, let the other players continue."""
        moves = self.moves[: self.slot_count, :, self.round_index]
        for slot, side in np.argwhere(moves == match_state.FAULT).tolist():
            self.invalidate_player(self.matches[slot].players[side])
            moves[slot, side] = ROCK
        self._position.side = 2  # both sides have moved in this round
        self._position.slot = 0

    def truncate_slots(self, slot_count: int) -> None:
        self._position.slot_count = slot_count

    def finish(self) -> list[PlayerResult]:
        """Stop the players that are still running. Return the first match's results, by side."""
        for player in self.assignments:
            if player not in self.results:
                self.results[player] = player.stop_matches()
        return [self.results[player] for player in self.matches[0].players]


def play_single_match(
    runner: MatchRunner, match: MatchSetup, end_round: int | None = None
) -> MatchSession:
    """Return the finished session of `match`, which is played in full or up to `end_round`."""
    session = MatchSession(runner, [match])
    session.advance(runner.rounds if end_round is None else end_round)
    session.finish()
    return session
