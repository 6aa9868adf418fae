"""Reads and validates the rubric file of `--grading`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from rpsarena.config.document import load_yaml
from rpsarena.core.model import Model, Name
from rpsarena.loading.entrant import Entrant
from rpsarena.loading.resolver import BotResolver

Points = Annotated[float, Field(ge=0, le=1_000_000)]
DEFAULT_OPPONENT = "random"  # it plays the graded matches of a rubric that names no opponent


class OpponentCriterion(Model):
    bot: Any
    min_mean_score: float
    points: Points


class RubricFile(Model):
    assignment: Name | None = None
    valid_points: Points = 0
    opponents: list[OpponentCriterion] = Field(default_factory=list)
    rank_points: Points = 0
    late_penalty: Points = 0

    @property
    def max_points(self) -> float:
        opponent_points = sum(criterion.points for criterion in self.opponents)
        return round(self.valid_points + opponent_points + self.rank_points, 2)


@dataclass(frozen=True)
class Rubric:
    path: Path
    settings: RubricFile
    bots: list[Entrant]  # one for each of `settings.opponents`, or else DEFAULT_OPPONENT

    def add_house_bots(self, house_bots: list[Entrant]) -> list[Entrant]:
        """Return `house_bots`, and then each of `self.bots` that is not among them."""
        return [*house_bots, *(bot for bot in dict.fromkeys(self.bots) if bot not in house_bots)]


def read_rubric(path: Path, resolver: BotResolver, rounds: int) -> Rubric:
    data, location = load_yaml(path)
    settings = location.validate(RubricFile, data)
    if not settings.max_points:
        raise location.create_error(
            "it awards no points. Set valid_points, opponents or rank_points."
        )
    bots = []
    for index, criterion in enumerate(settings.opponents):
        criterion_location = location.get_child("opponents").get_child(index)
        if criterion.min_mean_score > rounds:
            raise criterion_location.get_child("min_mean_score").create_error(
                f"no bot can score {criterion.min_mean_score:g} in {rounds:,} rounds."
            )
        entrants = resolver.resolve_bots([criterion.bot], criterion_location)
        if len(entrants) != 1:
            raise criterion_location.create_error(f"expected one bot, got {len(entrants)}.")
        bots.append(replace(entrants[0], is_optional=False))
    return Rubric(path, settings, bots or [resolver.resolve_bot(DEFAULT_OPPONENT)])
