"""Terminal output of `bots NAME`."""

from collections.abc import Iterator

from rich.console import RenderableType

from rpsarena.loading.entrant import Entrant
from rpsarena.reporting.terminal.console import build_table


def render_bot(bot: Entrant) -> Iterator[RenderableType]:
    yield ": ".join(filter(None, [bot.name, bot.description]))
    keys = ("format", "dialect", "strategy", "source", "hash")
    metadata = bot.get_metadata()
    yield "\n".join(f"{key.title() + ':':<10}{metadata[key]}" for key in keys if metadata.get(key))
    if metadata["params"]:
        descriptions = bot.spec.param_descriptions
        rows = (
            (name, value, descriptions.get(name, "")) for name, value in metadata["params"].items()
        )
        yield build_table("Parameters", ("<Name", "Value", "<Meaning"), rows)
