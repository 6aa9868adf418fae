import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rpsarena.cli.flags import JsonFlag, add_option_flags
from rpsarena.cli.output import print_result
from rpsarena.config.options import StudyOptions

HostFlag = Annotated[str, Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 for a network.")]
PortFlag = Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")]


@add_option_flags(StudyOptions, seed="random")
def run_study_command(
    config: Annotated[Path, Argument(metavar="CONFIG", help="The study's YAML file.")],
    options: dict[str, Any],
    host: HostFlag = "127.0.0.1",
    port: PortFlag = 8000,
    as_json: JsonFlag = False,
) -> None:
    """Serve an experiment to participants' browsers, until Ctrl-C.

    --out is required. Each game's seed is derived from --seed and the participant's id.

    \b
      rpsarena study study.yaml --out study
    """
    import rpsarena
    from rpsarena.study.server import create_listener, get_url, serve_app

    with create_listener(host, port) as listener:
        app = rpsarena.create_study_app(config, **options)
        url = get_url(listener)
        links = {
            "participant_url": f"{url}?{app.state.study.config.participant_parameter}=ID",
            "monitor_url": f"{url}monitor?token={app.state.monitor_token}",
        }
        if as_json:
            print_result(as_json, lambda: links, ())
        else:
            print("Participants: {}\nMonitor, which is secret: {}".format(*links.values()))
        sys.stdout.flush()
        serve_app(app, listener)
