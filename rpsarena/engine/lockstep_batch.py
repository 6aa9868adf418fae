"""A lockstep batch: matches of one or more pairings that are played in one session.

Each bot needs one process, regardless of its number of opponents in the batch.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from rpsarena.core.records import Fault
from rpsarena.engine.lockstep import play_in_lockstep
from rpsarena.engine.match_runner import MatchRunner, limit_slot_count
from rpsarena.engine.replay_check import RecordedMatch, is_verified, verify_shared_matches
from rpsarena.engine.series_accumulator import SeriesAccumulator
from rpsarena.engine.session import MatchSession, MatchSetup, play_single_match
from rpsarena.loading.entrant import Entrant
from rpsarena.players.player import Player
from rpsarena.players.process.resources import get_max_process_count


class LockstepBatch:
    """Holds matches of `first`, then whole series of `others` until one exceeds the capacity."""

    def __init__(
        self, runner: MatchRunner, first: SeriesAccumulator, others: Iterable[SeriesAccumulator]
    ) -> None:
        self._runner = runner
        self._max_player_count = get_max_process_count()
        self._matches: list[MatchSetup] = []
        self._series_by_slot: list[SeriesAccumulator] = []
        self._players: dict[tuple[Entrant, int], Player] = {}  # by the keys of `_get_player_keys`
        self._slot_counts = Counter[Player]()
        self._is_isolated = first.digests in runner.isolated_pairings or bool(runner.observer)
        capacity = 1 if self._is_isolated else self._get_capacity(first)
        self._add_series(first, min(first.remaining_count, capacity))
        if len(self._matches) == first.remaining_count and self._can_mix(first):
            for series in filter(self._can_mix, others):
                if self._get_capacity(series) < series.remaining_count:
                    break
                self._add_series(series, series.remaining_count)

    def _can_mix(self, series: SeriesAccumulator) -> bool:
        """Return whether `series` may share a batch with other pairings."""
        return (
            series.remaining_count > 0
            and series.has_subprocess
            and self._runner.unmixed_bots.isdisjoint(series.digests)
            and series.digests not in self._runner.isolated_pairings
            and all(
                self._get_player(*key).max_slot_count > 1 for key in self._get_player_keys(series)
            )
        )

    def _get_player_keys(self, series: SeriesAccumulator) -> list[tuple[Entrant, int]]:
        """Return each side's (bot, side) arguments for `MatchRunner.get_player`."""
        bot_a, bot_b = series.bots
        can_serve_both_sides = bot_b.spec.is_subprocess and bot_a != bot_b
        return [(bot_a, 0), (bot_b, 0 if can_serve_both_sides else 1)]

    def _get_player(self, bot: Entrant, side: int) -> Player:
        return self._players.get((bot, side)) or self._runner.get_player(bot, side)

    def _get_capacity(self, series: SeriesAccumulator) -> int:
        """Return how many matches of `series` fit."""
        keys = self._get_player_keys(series)
        if len({*self._players, *keys}) > self._max_player_count:
            return 0
        max_slot_count = limit_slot_count(self._runner.rounds)
        player_capacities = (
            min(player.max_slot_count, max_slot_count) - self._slot_counts[player]
            for player in (self._get_player(*key) for key in keys)
        )
        return min(self._runner.slot_count - len(self._matches), *player_capacities)

    def _add_series(self, series: SeriesAccumulator, match_count: int) -> None:
        keys = self._get_player_keys(series)
        players = [self._players.setdefault(key, self._get_player(*key)) for key in keys]
        self._slot_counts.update(dict.fromkeys(players, match_count))
        for seeds in series.derive_next_seeds(match_count):
            self._matches.append(MatchSetup(players, seeds))
        self._series_by_slot += [series] * match_count

    def play_matches(self, saved_rounds: int) -> int:
        """Add the valid matches to their series, and return their number."""
        if len(self._matches) > 1 or (not self._is_isolated and self._is_verified()):
            session = MatchSession(self._runner, self._matches, is_lockstep=True)
            valid_slots = self._play_shared(session)
        else:
            session = play_single_match(self._runner, self._matches[0])
            valid_slots = [0]
        if self._runner.is_stopped:
            return 0
        self._record_faults(session)
        self._record_matches(session, valid_slots, saved_rounds)
        return len(valid_slots)

    def _is_verified(self) -> bool:
        """Return whether every subprocess bot has passed the replay check.

        If so, even a single match is cheaper in shared processes, since those are reused.
        """
        return all(
            player.max_slot_count > 1 and is_verified(bot, self._runner.rounds)
            for (bot, _), player in self._players.items()
            if player.is_subprocess
        )

    def _play_shared(self, session: MatchSession) -> list[int]:
        """Return the slots whose matches are valid."""
        is_complete = play_in_lockstep(session, self._runner.rounds)
        invalid_players = {
            player for player, result in session.results.items() if not result.is_valid
        }
        slots = range(session.slot_count if is_complete else 0)

        def list_valid_slots() -> list[int]:
            return [
                slot for slot in slots if invalid_players.isdisjoint(self._matches[slot].players)
            ]

        invalid_players |= self._find_diverging_players(session, list_valid_slots())
        # An invalid match is retried with its own pairing only, and after that in isolation.
        if len(set(self._series_by_slot)) > 1:
            bots = (bot for (bot, _), player in self._players.items() if player in invalid_players)
            self._runner.unmixed_bots.update(bot.digest for bot in bots)
        elif invalid_players:
            self._runner.isolated_pairings.add(self._series_by_slot[0].digests)
        return list_valid_slots()

    def _find_diverging_players(self, session: MatchSession, slots: list[int]) -> set[Player]:
        """Return the players whose shared process fails the replay check."""
        matches_by_player = defaultdict[Player, list[RecordedMatch]](list)
        for slot in slots:
            players, seeds = self._matches[slot]
            for side, player in enumerate(players):
                if player.shared_slot_count:
                    moves = session.moves[slot]
                    matches_by_player[player].append(
                        RecordedMatch(seeds[side], moves[side], moves[1 - side])
                    )
        return {
            player
            for (bot, _), player in self._players.items()
            if player in matches_by_player
            and not verify_shared_matches(
                self._runner, bot, matches_by_player[player], player.shared_slot_count
            )
        }

    def _record_faults(self, session: MatchSession) -> None:
        """Only a match that was played in isolation can be forfeited."""
        if not session.is_lockstep:
            series = self._series_by_slot[0]
            for bot, result in zip(series.bots, session.finish(), strict=True):
                if result.cause:
                    round_number = session.round_index + 1
                    series.faults.append(
                        Fault(series.next_repeat, bot.name, round_number, result.cause)
                    )

    def _record_matches(self, session: MatchSession, slots: list[int], saved_rounds: int) -> None:
        matches = self._matches[: session.slot_count]
        slot_counts = Counter(player for match in matches for player in match.players)
        charged_seconds = [
            [session.results[player].seconds / slot_counts[player] for player in match.players]
            for match in matches
        ]
        # Only a subprocess has a timer.
        estimated_seconds = session.estimate_seconds()[: len(matches)]
        seconds = np.where(charged_seconds, charged_seconds, estimated_seconds)
        for series, group in groupby(slots, self._series_by_slot.__getitem__):
            series_slots = list(group)
            series.add_matches(
                session.records[series_slots],
                session.moves[series_slots, :, :saved_rounds].astype(np.uint8),
                seconds[series_slots].sum(axis=0).tolist(),
            )
