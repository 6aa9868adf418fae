from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rpsarena.core.errors import InputError, escape_unprintable
from rpsarena.core.files import translate_write_errors
from rpsarena.core.paths import expand_home
from rpsarena.system.shell import quote_argument

TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")


class Template(StrEnum):
    RPSARENA = auto()
    RPSCONTEST = auto()
    KAGGLE = auto()
    FREECODECAMP = auto()
    COURSE = auto()


FormatFlag = Annotated[Template, Option("--format", case_sensitive=False, help="The bot's format.")]


def run_new_command(
    file: Annotated[Path, Argument(metavar="FILE", help="The Python file to create.")],
    template: FormatFlag = Template.RPSARENA,
) -> None:
    """Start a bot from a template.

    \b
      rpsarena new my.py
      rpsarena new my.py --format kaggle
    """
    path = expand_home(file)
    if path.is_dir() or path.suffix not in ("", ".py"):
        raise InputError(f"{path}: expected a file name that ends in .py, such as my.py.")
    path = path.with_suffix(".py")
    if path.exists():
        raise InputError(f"{path}: the file exists already.")
    with translate_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes((TEMPLATE_DIRECTORY / f"{template}.txt").read_bytes())
    name = escape_unprintable(quote_argument(str(path)))
    print(f"Wrote {name}. Try:\n  rpsarena check {name}\n  rpsarena match {name} xgene")
