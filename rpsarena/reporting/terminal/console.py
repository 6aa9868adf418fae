"""Print paragraphs and tables. Rich's markup is disabled, so user input is printed literally."""

from collections.abc import Iterable, Sequence
from textwrap import TextWrapper

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from rpsarena.core.errors import escape_unprintable
from rpsarena.reporting.text import format_signed
from rpsarena.system.shell import join_command

MAX_WIDTH = 80
MAX_ROWS = 60


def create_console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


class CommandParagraph(str):
    """A paragraph followed by a shell command, which is not wrapped so that it can be copied."""

    command: list[str]

    def __new__(cls, text: str, command: list[str]) -> CommandParagraph:
        paragraph = super().__new__(cls, text)
        paragraph.command = command
        return paragraph


def print_blocks(blocks: Iterable[RenderableType]) -> None:
    """Print paragraphs and tables, separated by blank lines."""
    console = create_console()
    wrapper = TextWrapper(min(console.width, MAX_WIDTH), break_on_hyphens=False)
    for index, block in enumerate(blocks):
        if index:
            console.print()
        if isinstance(block, str):
            lines = map(wrapper.fill, map(escape_unprintable, block.split("\n")))
            console.print(*lines, sep="\n", soft_wrap=True)
            if isinstance(block, CommandParagraph):
                console.print(
                    f"  {escape_unprintable(join_command(block.command))}", soft_wrap=True
                )
        else:
            console.print(block)


def build_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """Build a table. A `header` label that starts with `<` marks a left-aligned, wrapped column."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.title = Text(escape_unprintable(title), "bold")
    table.title_justify = "left"
    table.min_width = min(len(title), MAX_WIDTH)
    for label in header:
        if label.startswith("<"):
            table.add_column(Text(label[1:]), overflow="fold")
        else:
            table.add_column(Text(label), justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(escape_unprintable(str(cell))) for cell in row))
    return table


def format_interval(low: float | None, high: float | None, decimals: int = 1) -> str:
    if low is None:
        return ""
    return f"{format_signed(low, decimals)} to {format_signed(high, decimals)}"


def truncate_text(text: str, max_length: int = 2 * MAX_WIDTH - 10) -> str:
    text = escape_unprintable(text)
    return text if len(text) <= max_length else f"{text[: max_length - 1]}…"
