"""The result file of a Gradescope autograder."""

import json
from pathlib import Path

from rpsarena.classroom.grading.grades import Grade
from rpsarena.core.outputs import write_text_output


def write_gradescope_results(path: Path, grade: Grade, message: str) -> None:
    """Every output is marked as text, since it may contain a student's error message."""
    tests = [
        {
            "name": criterion.name,
            "score": criterion.points,
            "max_score": criterion.max_points,
            "output": criterion.detail,
            "output_format": "text",
        }
        for criterion in grade.criteria
    ]
    scores = {row.opponent: row.mean_score for row in grade.criteria if row.mean_score is not None}
    document = {
        "score": grade.points,
        "output": message,
        "output_format": "text",
        "tests": tests,
        "leaderboard": [
            {"name": f"against {name}", "value": score} for name, score in scores.items()
        ],
    }
    write_text_output(path, json.dumps(document, indent=1))
