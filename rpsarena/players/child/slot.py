"""The context that a loader loads a bot into."""

from __future__ import annotations

import pickle
import random
from typing import Any

from rpsarena.bot import Bot
from rpsarena.loading.launch_spec import LoadStage
from rpsarena.players.child.loaded_bot import LoadedBot


class Slot:
    """The only slot in its process."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random: Any = random
        self.bot_class: Any = Bot

    def create_namespace(self) -> dict[str, Any]:
        """Return the initial globals of the bot's module."""
        return {}

    def unpickle_class(self, pickled_class: bytes) -> Any:
        return pickle.loads(pickled_class)

    def record_random_state(self, *generators: random.Random) -> None:
        """Called with the bot's own generators, once the loader has drawn their seeds."""

    def reach_stage(self, stage: LoadStage) -> bool:
        """Called as loading progresses. Return True if a zygote was copied at this stage."""
        return False

    def finish_loading(self, bot: LoadedBot) -> LoadedBot:
        return bot
