"""The observation and action spaces, and the defaults that both environments share."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete, Space

from rpsarena.core.errors import InputError
from rpsarena.env.episode_batch import FEATURES_PER_ROUND

DEFAULT_RECALL = 20
DEFAULT_OPPONENT = "westley"


class InvalidActionError(InputError, ValueError):
    def __init__(self, subject: str, actual: str) -> None:
        super().__init__(f"{subject} should be 0 (rock), 1 (paper) or 2 (scissors), not {actual}.")


def create_spaces(recall: int) -> tuple[Space[Any], Space[Any]]:
    """Return the observation space and the action space."""
    return Box(0, 1, (FEATURES_PER_ROUND * recall,), np.float32), Discrete(3)
