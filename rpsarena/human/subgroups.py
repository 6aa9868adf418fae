"""Split people's games by condition and by block of rounds."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from rpsarena.config.builtin import get_natural_sort_key
from rpsarena.human.recorded.games import Person

type SubgroupKey = tuple[str, int]  # the condition and the block index


def list_conditions(person: Person) -> list[str]:
    """Return the conditions of `person`, in the order in which they were played."""
    names = (name for game in person.annotations for name in dict.fromkeys(game["condition"]))
    return [name for name in dict.fromkeys(names) if name]


def split_people(people: list[Person], block_size: int | None) -> dict[SubgroupKey, list[Person]]:
    """Return the people of each subgroup, with only their rounds in it, in natural order.

    Each run of rounds becomes a game, so no history passes between subgroups.
    """
    subgroups = defaultdict(list)
    for person in people:
        runs = defaultdict(list)
        for game, annotations in zip(person.games, person.annotations, strict=True):
            conditions = annotations["condition"]
            indices = annotations["round_index"]
            blocks = indices // block_size if block_size else np.zeros_like(indices)
            is_start = (conditions[1:] != conditions[:-1]) | (blocks[1:] != blocks[:-1])
            for start, end in pairwise([0, *(np.flatnonzero(is_start) + 1), len(blocks)]):
                key = conditions[start], int(blocks[start])
                runs[key].append((game[:, start:end], annotations[start:end]))
        for key, parts in runs.items():
            games, part_annotations = zip(*parts, strict=True)
            subgroups[key].append(Person(person.name, list(games), 0, part_annotations))
    keys = sorted(subgroups, key=lambda key: (not key[0], get_natural_sort_key(key[0]), key))
    return {key: subgroups[key] for key in keys}
