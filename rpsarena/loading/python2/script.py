"""The translator's interface types, which callers can import without importing the translator."""

from typing import Literal, NamedTuple

Dialect = Literal["python2", "python3"]


class PreparedScript(NamedTuple):
    source: str
    line_map: list[int]  # line_map[k - 1] is the original line number of line k of `source`
    dialect: Dialect
    is_ambiguous: bool  # parsed as Python 2, but may play different moves as Python 3
