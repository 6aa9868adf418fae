"""A single-elimination bracket in which the best seeds get the byes and meet last."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

STAGE_NAMES = {1: "final", 2: "semi-final", 4: "quarter-final"}  # by pairing count


class KnockoutPairing(NamedTuple):
    """A row of bracket.csv. `bot_a` is the better seed, and advances on a score of 0."""

    stage: str
    bot_a: str
    bot_b: str
    score: int
    winner: str
    seed_a: int
    seed_b: int
    slot: int  # the position in the stage, from 1; a bye leaves one empty


def play_knockout(
    seeded_names: Sequence[str], play_stage: Callable[[list[tuple[str, str]]], list[int]]
) -> list[KnockoutPairing]:
    """Play the bracket. `play_stage` returns the first bot's score in each of its pairings."""
    seeds = [0]
    bracket = []
    while len(seeds) < len(seeded_names):
        seeds = [entry for seed in seeds for entry in (seed, 2 * len(seeds) - 1 - seed)]
    while len(seeds) > 1:
        stage = STAGE_NAMES.get(len(seeds) // 2, f"round of {len(seeds)}")
        slots = [sorted(pair) for pair in zip(seeds[::2], seeds[1::2], strict=True)]
        pairs_by_slot = {slot: (a, b) for slot, (a, b) in enumerate(slots) if b < len(seeded_names)}
        seeds = [better_seed for better_seed, _ in slots]
        scores = play_stage([(seeded_names[a], seeded_names[b]) for a, b in pairs_by_slot.values()])
        for (slot, (a, b)), score in zip(pairs_by_slot.items(), scores, strict=True):
            seeds[slot] = a if score >= 0 else b
            bracket.append(
                KnockoutPairing(
                    stage=stage,
                    bot_a=seeded_names[a],
                    bot_b=seeded_names[b],
                    score=score,
                    winner=seeded_names[seeds[slot]],
                    seed_a=a + 1,
                    seed_b=b + 1,
                    slot=slot + 1,
                )
            )
    return bracket
