"""Terminal output of a run's forfeits and load errors."""

from collections.abc import Iterator
from itertools import islice

from rich.console import RenderableType

from rpsarena.analysis.accumulator import FaultCount
from rpsarena.analysis.results import Results
from rpsarena.loading.service_access import ServiceAccess
from rpsarena.reporting.terminal.console import MAX_ROWS, CommandParagraph, truncate_text
from rpsarena.reporting.text import format_count

DEBUG_HINT = "`match` shows a bot's prints with --trace FILE.csv, and its traceback with --debug."


def render_load_errors(results: Results, max_count: int) -> Iterator[RenderableType]:
    if causes := results.left_out[:max_count]:
        yield "\n".join(truncate_text(f"Left out {cause}") for cause in causes)


def render_faults(results: Results, max_bots: int = MAX_ROWS) -> Iterator[RenderableType]:
    for faults in islice(results.faults.values(), max_bots):
        if results.folder:
            yield CommandParagraph(str(faults), _build_rematch_command(results, faults))
        else:
            yield f"{faults}\nThat was match {faults.first.repeat} of seed {results.seed}."
    if (omitted_count := len(results.faults) - max_bots) > 0:
        yield f"matches.csv names {format_count(omitted_count, 'more bot')} with forfeits."
    elif results.faults:
        yield DEBUG_HINT


def _build_rematch_command(results: Results, faults: FaultCount) -> list[str]:
    """Return the command that reproduces the match of `faults.first` from the stored run."""
    flags = ["--from", str(results.folder), "--repeat", str(faults.first.repeat)]
    bots = [faults.first.bot, faults.opponent]
    access = ServiceAccess()
    for bot in results.metadata["bots"]:
        if bot["name"] in bots:
            access = access.add_access(bot.get("network", False), bot.get("env", ()))
    flags += ["--trust"] if results.metadata["confinement"]["trusted"] else access.list_flags()
    needs_separator = any(name.startswith("-") for name in bots)
    return ["rpsarena", "match", *([*flags, "--", *bots] if needs_separator else bots + flags)]
