"""The file descriptors that connect a bot's process to its worker."""

from typing import NamedTuple


class Channels(NamedTuple):
    requests: int
    replies: int
    output: int  # a file for its standard output and error
    config: int  # a file with its pickled configuration
    stdin: int
    ruleset: int = -1  # Landlock's
    dump_requests: int = -1  # a pipe that replaces a signal on Windows
