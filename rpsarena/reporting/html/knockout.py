"""The page that plays a contest's knockout back on a projector."""

import base64
import hashlib
from pathlib import Path

from markupsafe import Markup

from rpsarena.classroom.results import Contest
from rpsarena.core.outputs import write_text_output
from rpsarena.reporting.html.report import get_jinja_environment

SCRIPT_PATH = Path(__file__).with_name("templates") / "knockout.js"


def write_knockout_pages(contest: Contest, output_directory: Path) -> None:
    """Write one page with the students' names, and one with their aliases."""
    if not contest.bracket:
        return
    metadata = contest.results.metadata
    script = SCRIPT_PATH.read_text("utf-8")
    labels_by_file: dict[str, dict[str, str]] = {
        "knockout.html": {},
        "knockout-anonymous.html": metadata["contest"]["aliases"],
    }
    for file_name, labels in labels_by_file.items():
        pairings = [
            {
                "stage": pairing.stage,
                "names": [labels.get(name, name) for name in (pairing.bot_a, pairing.bot_b)],
                "seeds": [pairing.seed_a, pairing.seed_b],
                "leads": leads,
            }
            for pairing, leads in zip(contest.bracket, contest.lead_paths, strict=True)
        ]
        page = (
            get_jinja_environment()
            .get_template("knockout.html")
            .render(
                title=metadata["contest"]["title"],
                data={
                    "pairings": pairings,
                    "roundCount": metadata["config"]["matches"] * metadata["config"]["rounds"],
                },
                script=Markup(script),
                script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            )
        )
        write_text_output(output_directory / file_name, page)
