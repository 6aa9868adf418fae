import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rpsarena.cli.flags import JsonFlag
from rpsarena.core.errors import escape_unprintable

OutFlag = Annotated[
    Path | None, Option(metavar="PATH", help="The output file or directory.  [default: RUN]")
]


def run_report_command(
    directory: Annotated[Path, Argument(metavar="RUN", help="The directory of a finished run.")],
    out: OutFlag = None,
    figure: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Save only this: standings, cross-table, scores, evolution or simplex.",
        ),
    ] = None,
    anonymous: Annotated[bool, Option("--anonymous", help="Omit names, paths and errors.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make one HTML page, which works offline, from a finished run.

    \b
      rpsarena tournament ectia2019 --out run
      rpsarena report run
      rpsarena report run --figure cross-table --out table.pdf
    """
    from rpsarena import write_report

    path = write_report(directory, out, figure=figure, anonymous=anonymous)
    print(json.dumps({"report": str(path)}) if as_json else escape_unprintable(f"Wrote {path}"))
