"""A student's grade, by criterion."""

from typing import NamedTuple

from rpsarena.classroom.grading.rubric import Rubric
from rpsarena.classroom.grading.thresholds import ThresholdResult

VALID_CRITERION = "Plays without a fault"


class Criterion(NamedTuple):
    name: str
    points: float
    max_points: float
    detail: str = ""
    # These are set for a criterion with an opponent.
    opponent: str | None = None
    min_mean_score: float | None = None
    mean_score: float | None = None
    margin: float | None = None  # of the mean's 95% interval
    is_near: bool = False  # to its threshold


class Grade(NamedTuple):
    criteria: list[Criterion]

    @property
    def points(self) -> float:
        return round(max(0, sum(criterion.points for criterion in self.criteria)), 2)

    @property
    def max_points(self) -> float:
        return round(sum(criterion.max_points for criterion in self.criteria), 2)

    def __str__(self) -> str:
        return "; ".join(
            f"{row.name}: {row.points:g}" + (f" of {row.max_points:g}" if row.max_points else "")
            for row in self.criteria
        )


def grade_own_play(rubric: Rubric, results: list[ThresholdResult] | None) -> Grade:
    """Return the criteria that depend on no classmate. `results` is None if no bot played."""
    settings = rubric.settings
    criteria = []
    if settings.valid_points:
        forfeit_count = sum(result.forfeit_count for result in results or ())
        points = settings.valid_points if results and not forfeit_count else 0
        detail = "it forfeited some of its graded matches" if forfeit_count else ""
        criteria.append(Criterion(VALID_CRITERION, points, settings.valid_points, detail))
    for index, opponent in enumerate(settings.opponents):
        name = rubric.bots[index].name
        threshold = opponent.min_mean_score
        criterion = Criterion(f"Scores {threshold:g} against {name}", 0, opponent.points)
        if results:
            result = results[index]
            detail = f"its mean was {result.mean_score:+z,.1f} in {result.match_count} matches"
            if result.is_met and result.mean_score < threshold:
                detail += ", which is within chance of the threshold"
            elif result.is_near:
                detail += ", which is near the threshold"
            criterion = criterion._replace(
                points=opponent.points if result.is_met else 0,
                detail=detail,
                mean_score=round(result.mean_score, 2),
                margin=round(result.margin, 2),
                is_near=result.is_near,
            )
        criteria.append(criterion._replace(opponent=name, min_mean_score=threshold))
    return Grade(criteria)


def add_contest_criteria(
    grade: Grade, rubric: Rubric, rank: int | None, ranked_count: int, is_late: bool
) -> Grade:
    settings = rubric.settings
    criteria = list(grade.criteria)
    if max_points := settings.rank_points:
        criterion = Criterion("Rank", 0, max_points)
        if rank:
            share = (ranked_count - rank) / (ranked_count - 1) if ranked_count > 1 else 1
            detail = f"it ranked {rank} of {ranked_count}"
            criterion = criterion._replace(points=round(share * max_points, 2), detail=detail)
        criteria.append(criterion)
    if rank and is_late and settings.late_penalty:
        criteria.append(Criterion("Late submission", -settings.late_penalty, 0))
    return Grade(criteria)
