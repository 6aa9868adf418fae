"""Replay the recorded moves of a pairing to the built-in predictors."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial

from rpsarena.analysis.predictability import (
    PredictorScore,
    count_outcomes_by_round,
    find_best_predictor,
)
from rpsarena.config.builtin import get_builtin_bots
from rpsarena.config.options import Options
from rpsarena.core.arrays import Bytes, Ints
from rpsarena.core.game import DRAW, LOSS, WIN
from rpsarena.core.rng import derive_match_seed
from rpsarena.engine.match_runner import MatchRunner
from rpsarena.engine.session import MatchSetup, play_single_match
from rpsarena.engine.workers import LocalWorkerPool, wait_for_result
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.resolver import BotResolver

NON_PREDICTORS = ("copy", "random", "rock", "rotate", "win-stay")


def find_best_predictors(
    matches: Sequence[Bytes], options: Options, seed: int
) -> list[PredictorScore | None]:
    """Return a result for each side. Each of `matches` is indexed by [side, round]."""
    resolver = BotResolver()
    bots = [resolver.resolve_bot(name) for name in get_builtin_bots() if name not in NON_PREDICTORS]
    histories_by_side = matches, [moves[::-1] for moves in matches]
    with closing(LocalWorkerPool(options.workers)) as pool:
        pool.precompile(bots)
        futures_by_side = [
            {
                bot.name: pool.submit_task(
                    options.rounds, partial(_replay_histories, bot, histories, seed)
                )
                for bot in bots
            }
            for histories in histories_by_side
        ]
        return [
            find_best_predictor({name: wait_for_result(future) for name, future in futures.items()})
            for futures in futures_by_side
        ]


def _replay_histories(
    predictor: Entrant, histories: Sequence[Bytes], run_seed: int, runner: MatchRunner
) -> Ints:
    """Play side 1 of each history. Return the counts of its outcomes, by [round, outcome]."""
    recorded_player = runner.create_external_player(side=0)
    players = recorded_player, runner.create_player(predictor, 1)
    outcomes_by_match = []
    for index, moves in enumerate(histories):
        recorded_player.load_recorded_game(*moves)
        # No entrant has an empty name, so no side has used this seed.
        seeds = 0, derive_match_seed(run_seed, predictor.name, "", index)
        session = play_single_match(runner, MatchSetup(players, seeds), moves.shape[1])
        outcomes_by_match.append(session.outcomes[0, : moves.shape[1]].copy())
    # The outcomes are side 0's.
    return count_outcomes_by_round(outcomes_by_match, runner.rounds)[:, [DRAW, LOSS, WIN]]
