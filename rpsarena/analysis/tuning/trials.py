"""A trial: one combination of parameter values, and its results."""

from dataclasses import dataclass
from typing import Any, NamedTuple

type Point = tuple[float, ...]  # by parameter: a number, or the index of a choice


class Outcome(NamedTuple):
    """The result of one trial in one wave."""

    score_sum: float
    match_count: int
    failure: str = ""  # why it cannot load, or its first forfeit


@dataclass
class Trial:
    number: int  # 1-based
    point: Point
    params: dict[str, Any]
    score_sum: float = 0
    match_count: int = 0
    failure: str = ""

    def describe_failure(self) -> str:
        return f"With {format_params(self.params)}: {self.failure.removesuffix('.')}."


def format_params(params: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in params.items())
