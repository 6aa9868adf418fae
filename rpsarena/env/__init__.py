"""Gymnasium environments in which an agent trains against bots. See docs/training.md."""

from rpsarena.core.errors import create_missing_extra_error

try:
    import gymnasium
except ModuleNotFoundError:
    raise create_missing_extra_error("Gymnasium", "gymnasium", "gym") from None

gymnasium.register(
    "RPS-v0",
    entry_point="rpsarena.env.single:RPSEnv",
    vector_entry_point="rpsarena.env.vector:RPSVectorEnv",
    # Both wrappers would slow every step, and the environments validate calls themselves.
    order_enforce=False,
    disable_env_checker=True,
)
