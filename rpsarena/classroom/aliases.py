"""Aliases for the anonymous report. They are random, since a seed may be easy to guess."""

import json
from collections.abc import Iterable
from itertools import count, product
from pathlib import Path
from random import SystemRandom

from pydantic import TypeAdapter, ValidationError

from rpsarena.core.errors import InputError
from rpsarena.core.outputs import write_text_output

FILE_NAME = "aliases.json"
COLOURS = (
    "Amber Azure Beige Bronze Cobalt Copper Coral Crimson Cyan Emerald Golden Indigo Ivory Jade "
    "Lilac Magenta Maroon Ochre Olive Purple Russet Scarlet Silver Teal Violet"
)
ANIMALS = (
    "Badger Beaver Bison Condor Cougar Dingo Dolphin Falcon Ferret Gazelle Gecko Heron Ibex Iguana "
    "Jaguar Kestrel Koala Lemur Llama Lynx Marmot Meerkat Narwhal Ocelot Osprey Otter Panda "
    "Pelican Penguin Puffin Quail Raven Salmon Tapir Tiger Toucan Turtle Walrus Wombat Zebra"
)


def assign_aliases(names: Iterable[str], directory: Path | None) -> dict[str, str]:
    """Return an alias for each of `names`. Aliases persist in `directory` between runs."""
    aliases: dict[str, str] = {}
    if directory and (path := directory / FILE_NAME).exists():
        try:
            aliases = TypeAdapter(dict[str, str]).validate_json(path.read_bytes())
        except ValidationError:
            raise InputError(
                f"{path}: the file is corrupt. Delete it to draw new aliases."
            ) from None
    bases = list(map(" ".join, product(COLOURS.split(), ANIMALS.split())))
    SystemRandom().shuffle(bases)
    candidates = (base if cycle == 1 else f"{base} {cycle}" for cycle in count(1) for base in bases)
    used_aliases = set(aliases.values())
    unused_aliases = (alias for alias in candidates if alias not in used_aliases)
    selected = {name: aliases.get(name) or next(unused_aliases) for name in dict.fromkeys(names)}
    if directory:
        write_text_output(directory / FILE_NAME, json.dumps(aliases | selected, indent=1))
    return selected
