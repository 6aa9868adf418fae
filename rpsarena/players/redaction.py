"""Removing granted environment variables' values from the text that a bot produces."""

from collections.abc import Mapping
from itertools import groupby

# Tracebacks and `reprlib` truncate and escape a value, so any substring of this length is removed.
FRAGMENT_LENGTH = 8
MIN_VALUE_LENGTH = 4  # a shorter value, such as 1, would match line and round numbers


def redact_values(text: str, variables: Mapping[str, str]) -> str:
    """Replace each value of `variables` in `text`, or fragment of one, with `[$NAME]`."""
    names_by_index: dict[int, str] = {}
    for name, value in variables.items():
        if len(value) < MIN_VALUE_LENGTH:
            continue
        length = min(len(value), FRAGMENT_LENGTH)
        for fragment in {value[start : start + length] for start in range(len(value) - length + 1)}:
            index = -1
            while (index := text.find(fragment, index + 1)) >= 0:
                names_by_index |= dict.fromkeys(range(index, index + length), name)
    if not names_by_index:
        return text
    return "".join(
        f"[${name}]" if name else "".join(text[index] for index in indices)
        for name, indices in groupby(range(len(text)), names_by_index.get)
    )
