"""The base class of bots written for rpsarena."""

from __future__ import annotations

from random import Random

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

CO_VARKEYWORDS = 8  # as in `inspect`, whose import would slow each bot's start-up


class Bot:
    """Subclass this and write `move`. Each match gets a new instance.

    The three attributes are set before `__init__` runs. It receives the `params` that it declares.
    """

    rng: Random  # seeded for this bot and match
    params: dict[str, Any]  # from the bot's definition
    rounds: int  # the number of rounds in the match

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        """Set default attributes, so that `MyBot()` also works outside a match."""
        bot = super().__new__(cls)
        bot.rng = Random(0)
        bot.params = {}
        bot.rounds = 1000
        return bot

    @classmethod
    def create(
        cls, seed: int = 0, params: dict[str, Any] | None = None, rounds: int = 1000
    ) -> Self:
        """Create an instance as a match does, for use in your own tests."""
        bot = cls.__new__(cls)
        bot.rng = Random(seed)
        bot.params = dict(params or {})
        bot.rounds = rounds
        call_init(bot)
        return bot

    def move(self, mine: str, theirs: str) -> str:
        """Return "R", "P" or "S", given both histories as strings of those, oldest first."""
        raise NotImplementedError("a subclass of Bot must define move(self, mine, theirs)")


def call_init(bot: Any) -> None:
    """Call `bot.__init__` with the entries of `bot.params` that it declares as parameters."""
    names = list_init_parameters(type(bot))
    type(bot).__init__(bot, **{name: bot.params[name] for name in names if name in bot.params})


def list_init_parameters(bot_class: type) -> list[str]:
    names: list[str] = []
    for base in bot_class.__mro__:
        if code := getattr(vars(base).get("__init__"), "__code__", None):
            names += code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
            # With `**kwargs`, it can forward the parameters of its base class.
            if not code.co_flags & CO_VARKEYWORDS:
                break
    return names
