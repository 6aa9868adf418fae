"""Measurements of each bot, which determine how its processes are started and shared."""

from collections import defaultdict
from dataclasses import dataclass, field

from rpsarena.loading.launch_spec import LoadStage


@dataclass
class BotProfile:
    """These values affect the speed of a bot's matches, never their results."""

    load_seconds: float = 0  # in a process of its own
    slot_load_seconds: float = 0  # in a shared process, which has done the imports
    bytes_per_match: int = 0
    zygote_stage: LoadStage = LoadStage.INSTANCE  # the latest that has not failed
    can_share: bool = True  # False once it has failed the replay check
    verified_slot_counts: dict[int, int] = field(default_factory=dict)  # by rounds


BOT_PROFILES: dict[str, BotProfile] = defaultdict(BotProfile)  # by digest, for all workers
