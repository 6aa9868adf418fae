"""Replay recorded games with a bot as each person's opponent."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import batched
from typing import NamedTuple

import numpy as np

from rpsarena.core.arrays import Bytes
from rpsarena.core.game import LOSS, WIN
from rpsarena.core.rng import derive_match_seed
from rpsarena.engine.match_runner import MatchRunner
from rpsarena.engine.session import MatchSession, MatchSetup, play_single_match
from rpsarena.engine.workers import LocalWorkerPool, wait_for_result
from rpsarena.human.recorded.games import Person
from rpsarena.loading.entrant import Entrant
from rpsarena.players.player import Player
from rpsarena.system.cpu import pin_to_free_core

GAMES_PER_TASK = 25

GameRef = tuple[Person, int]  # a person, and an index into their games


class ReplayRow(NamedTuple):
    """A row of replay.csv: the bot's results, summed over one person's games."""

    bot: str
    player: str
    rounds: int
    wins: int
    draws: int
    losses: int
    score: int
    fault: str
    games: int = 1

    def merge_row(self, other: ReplayRow) -> ReplayRow:
        """Return the sum of both rows, with the first fault."""
        fields = "rounds", "wins", "draws", "losses", "score", "games"
        totals = {name: getattr(self, name) + getattr(other, name) for name in fields}
        return self._replace(fault=self.fault or other.fault, **totals)


class Trajectory(NamedTuple):
    """A bot's results against one person. Each field is indexed by round."""

    points: Bytes  # 2 for a win, 1 for a draw and 0 for a loss
    leading_orders: Bytes  # empty unless the bot is a Multi-AI

    @property
    def score(self) -> int:
        return int(self.points.sum()) - len(self.points)


def get_leading_orders(player: Player, round_count: int) -> Bytes:
    orders = getattr(player.strategy_state, "leading_orders", [])
    return np.array(orders[:round_count], np.uint8)


def replay_games(
    pool: LocalWorkerPool, bots: Sequence[Entrant], people: Sequence[Person], seed: int
) -> list[ReplayRow]:
    """Return a row for each bot and person, ordered by bot and then by person."""

    def replay_batch(batch: Sequence[GameRef], runner: MatchRunner) -> list[tuple[int, ReplayRow]]:
        return [
            (game[1], _create_row(bot, game, session))
            for bot in bots
            for game, session in _play_games(runner, bot, batch, seed)
        ]

    pool.precompile(bots)
    futures = [
        pool.submit_task(_count_rounds(batch[0]), partial(replay_batch, batch))
        for batch in _batch_games(people)
    ]
    indexed_rows = (item for future in futures for item in wait_for_result(future))
    totals: dict[tuple[str, str], ReplayRow] = {}
    for _, row in sorted(indexed_rows, key=lambda item: item[0]):
        key = row.bot, row.player
        totals[key] = totals[key].merge_row(row) if key in totals else row
    return [totals[bot.name, person.name] for bot in bots for person in people]


def compute_trajectory(
    pool: LocalWorkerPool, bot: Entrant, person: Person, seed: int
) -> Trajectory:
    """Concatenate the results of the games of `person`. A forfeit loses the remaining rounds."""

    def replay_game(game: GameRef, runner: MatchRunner) -> Trajectory:
        ((_, session),) = _play_games(runner, bot, [game], seed)
        person_outcomes = session.outcomes[0]
        points = 1 + (person_outcomes == LOSS).astype(np.uint8) - (person_outcomes == WIN)
        points[session.round_index :] = 0
        return Trajectory(points, get_leading_orders(session.matches[0].players[1], len(points)))

    games = [(person, index) for index in range(len(person.games))]
    futures = [pool.submit_task(_count_rounds(game), partial(replay_game, game)) for game in games]
    trajectories = [wait_for_result(future) for future in futures]
    return Trajectory(*map(np.concatenate, zip(*trajectories, strict=True)))


def _count_rounds(game: GameRef) -> int:
    person, index = game
    return int(person.games[index].shape[1])


def _batch_games(people: Sequence[Person]) -> Iterator[Sequence[GameRef]]:
    """Yield batches of equal-length games: bots are told the length, which a MatchRunner fixes."""
    games_by_length = defaultdict(list)
    for game in ((person, index) for person in people for index in range(len(person.games))):
        games_by_length[_count_rounds(game)].append(game)
    for games in games_by_length.values():
        yield from batched(games, GAMES_PER_TASK, strict=False)


def _play_games(
    runner: MatchRunner, bot: Entrant, games: Sequence[GameRef], seed: int
) -> Iterator[tuple[GameRef, MatchSession]]:
    """Yield each finished session. Every game has `runner.rounds` rounds."""
    recorded_player = runner.create_external_player(side=0)
    players = recorded_player, runner.get_player(bot, 1)
    with pin_to_free_core() if bot.spec.is_subprocess else nullcontext():
        for person, index in games:
            recorded_player.load_recorded_game(*person.games[index])
            seeds = 0, derive_match_seed(seed, bot.name, person.name.lower(), index)
            session = play_single_match(runner, MatchSetup(players, seeds))
            if runner.is_stopped:
                return
            yield (person, index), session


def _create_row(bot: Entrant, game: GameRef, session: MatchSession) -> ReplayRow:
    wins, draws, losses = session.count_outcomes(side=1)
    cause = session.finish()[1].cause
    return ReplayRow(
        bot=bot.name,
        player=game[0].name,
        rounds=_count_rounds(game),
        wins=wins,
        draws=draws,
        losses=losses,
        score=wins - losses,
        fault=cause and f"round {session.round_index + 1}: {cause}",
    )
