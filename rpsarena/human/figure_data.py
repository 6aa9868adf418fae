"""Compute the data of the Multi-AI paper's figures for any set of games."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rpsarena.core.arrays import Floats
from rpsarena.engine.workers import LocalWorkerPool
from rpsarena.human.defaults import DEFAULT_OPPONENT
from rpsarena.human.recorded.games import Person
from rpsarena.human.replay import Trajectory, replay_games
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.resolver import BotResolver

MAX_TRAJECTORIES = 100


class FigureData(NamedTuple):
    """Scores are the bot's, summed over a player's games. Players are by descending score."""

    bot: str
    players: list[str]
    totals: Floats  # [player]
    trajectories: dict[int, Trajectory]  # by player index; an evenly spaced sample of a large group
    multi_ai: str  # `bot` if that is a Multi-AI, or else DEFAULT_OPPONENT
    orders: list[int]
    order_totals: Floats  # [each single order and then `multi_ai`, player]


def get_multi_ai_orders(bot: Entrant) -> list[int]:
    """Return the Markov orders of a Multi-AI, or an empty list for any other bot."""
    orders = bot.spec.params["orders"] if bot.spec.strategy == "markov" else []
    return orders if len(orders) > 1 else []


def compute_figure_data(
    pool: LocalWorkerPool,
    bot: Entrant,
    people: Sequence[Person],
    bot_scores: Sequence[int],
    seed: int,
    get_trajectory: Callable[[Person], Trajectory],
) -> FigureData:
    """Replay each single order against `people` for comparison with `bot`, as the paper does."""
    resolver = BotResolver()
    totals = np.array(bot_scores, float)
    multi_ai = bot if get_multi_ai_orders(bot) else resolver.resolve_bot(DEFAULT_OPPONENT)
    params = multi_ai.spec.params
    orders = get_multi_ai_orders(multi_ai)
    single_order_bots = [
        resolver.resolve_bot(
            {"name": f"markov{order}", "strategy": "markov", "params": params | {"orders": order}}
        )
        for order in orders
    ]
    scores = [row.score for row in replay_games(pool, [*single_order_bots, multi_ai], people, seed)]
    order_totals = np.reshape(scores, (-1, len(people))).astype(float)
    if multi_ai is bot:
        order_totals[-1] = totals
    sorted_indices = np.argsort(-totals, kind="stable")
    return FigureData(
        bot=bot.name,
        players=[people[index].name for index in sorted_indices],
        totals=totals[sorted_indices],
        trajectories={
            index: get_trajectory(people[sorted_indices[index]])
            for index in sample_indices(len(people), MAX_TRAJECTORIES)
        },
        multi_ai=multi_ai.name,
        orders=orders,
        order_totals=order_totals[:, sorted_indices],
    )


def sample_indices(length: int, max_count: int) -> list[int]:
    """Return up to `max_count` evenly spaced indices from 0 to `length - 1`."""
    return [round(index) for index in np.linspace(0, length - 1, min(length, max_count))]
