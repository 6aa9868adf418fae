"""One worker thread's resources: a match state, its players and their processes."""

from collections.abc import Callable
from functools import cached_property, lru_cache

from rpsarena.core.arrays import Ints
from rpsarena.core.game import ROCK
from rpsarena.engine.round_loop import play_rounds
from rpsarena.jit.binding import NativeFunction
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.specs import CompiledBotSpec
from rpsarena.players.compiled import CompiledPlayer
from rpsarena.players.external import ExternalPlayer
from rpsarena.players.match_state import create_match_state
from rpsarena.players.player import Player
from rpsarena.players.process.launcher import Launcher
from rpsarena.players.subprocess import SubprocessPlayer
from rpsarena.system.clock import create_native_clock

MAX_CACHED_PLAYER_ROUNDS = 500_000  # a player's size grows with the rounds
MAX_SLOTS = 1000
MAX_SLOTS_PER_PLAYER = 128
MAX_TOTAL_ROUNDS = 1_000_000  # over all slots

# Called with (round index, moves by side, new output by side). A negative move is a fault.
type RoundObserver = Callable[[int, list[int], list[str]], None]


def limit_slot_count(rounds: int, slot_count: int = MAX_SLOTS_PER_PLAYER) -> int:
    return max(1, min(slot_count, MAX_TOTAL_ROUNDS // rounds))


class MatchRunner:
    def __init__(
        self,
        rounds: int,
        stop_flag: Ints | None = None,
        slot_count: int = 0,
        launcher: Launcher | None = None,
        observer: RoundObserver | None = None,
    ) -> None:
        self.rounds = rounds
        self.slot_count = slot_count or limit_slot_count(rounds, MAX_SLOTS)
        self.state = create_match_state(rounds, self.slot_count, stop_flag)
        self.observer = observer
        cache_size = max(2, min(500, MAX_CACHED_PLAYER_ROUNDS // rounds))
        self.get_player = lru_cache(cache_size)(self.create_player)
        # The digests of bots that failed or were slow in a lockstep batch of several pairings,
        # and of pairings that failed in a batch of their own.
        self.unmixed_bots: set[str] = set()
        self.isolated_pairings: set[tuple[str, str]] = set()
        self._launcher = launcher or Launcher(self.state.stop_flag)

    @property
    def is_stopped(self) -> bool:
        return bool(self.state.stop_flag[0])

    @cached_property
    def round_loop(self) -> NativeFunction:
        return NativeFunction(play_rounds, self.state, create_native_clock())

    @cached_property
    def secondary_runner(self) -> MatchRunner:
        """A runner with one slot, to play a match without overwriting this one's state."""
        return MatchRunner(self.rounds, self.state.stop_flag, 1, self._launcher)

    @cached_property
    def placeholder_player(self) -> Player:
        """A player that always plays rock, for slots that need no real opponent."""
        player = self.create_external_player(side=1)
        player.moves[:] = ROCK
        return player

    def create_player(self, entrant: Entrant, side: int, **state_options: bool) -> Player:
        """`state_options` are passed to a built-in strategy's `create_state`."""
        if isinstance(entrant.spec, CompiledBotSpec):
            return CompiledPlayer(entrant.spec, self.state, side, **state_options)
        return SubprocessPlayer(entrant, self.state, self._launcher)

    def create_external_player(self, side: int, slot_count: int = 1) -> ExternalPlayer:
        return ExternalPlayer(self.state, side, slot_count)

    def close(self) -> None:
        self.get_player.cache_clear()
        self._launcher.close()
