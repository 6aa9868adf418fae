"""The parameters of GAiRPS. The defaults are the paper's values."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rpsarena.core.model import Model, Proportion
from rpsarena.strategies.gairps.rules import MAX_WINDOW

MAX_RULE_COUNT = 2_560_000


class Params(Model):
    population: int = Field(500, ge=4, le=10_000, description="number of individuals")
    window: int = Field(4, ge=1, le=MAX_WINDOW, description="rounds in a rule's context")
    learning_rate: float = Field(0.4, gt=0, le=1, description="weight of the newest round")
    tolerance: Proportion = Field(0.05, description="fitness difference that counts as a tie")
    threshold: Proportion = Field(0.75, description="minimum fitness for the hero to play")
    warmup: int = Field(100, ge=0, le=1_000_000, description="initial rounds played at random")
    tournament_size: int = Field(3, ge=1, le=100, description="individuals per parent selection")
    offspring: int = Field(4, ge=2, le=16, multiple_of=2, description="children per parent pair")
    crossover_rate: Proportion = Field(0.8, description="crossover probability per parent pair")
    mutation_rate: Proportion = Field(0.4, description="expected mutations per child")
    injection_rate: float = Field(
        0.05, ge=0, le=0.5, description="fraction replaced by random individuals"
    )
    elitism: int = Field(1, ge=0, le=1, description="1 preserves the hero, 0 does not")
    replay_rounds: int = Field(16, ge=0, le=60, description="rounds that a new individual replays")
    child_fitness: Literal["replay", "zero"] = Field(
        "replay", description="initial fitness of children"
    )
    diversity_sample: Proportion = Field(0.1, description="fraction sampled when tracing diversity")

    @model_validator(mode="after")
    def _validate_sizes(self) -> Self:
        if self.tournament_size > self.population:
            raise ValueError(
                f"tournament_size must be at most population={self.population}, "
                f"got {self.tournament_size}"
            )
        if self.population * 4**self.window > MAX_RULE_COUNT:
            raise ValueError(
                f"population x 4^window must be at most {MAX_RULE_COUNT:,}, "
                f"got population={self.population} and window={self.window}"
            )
        return self
