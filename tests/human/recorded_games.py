"""Helpers that write a file of games and read it with `measure_people`."""

import re

import pytest
from helpers import CASES, format_moves, write_file

import rpsarena
from rpsarena.system.shell import split_command

GAMES = CASES / "games"
CODES = "0,1,2"
HEADER = "player,round,move,opponent_move\n"
POSITIONS = {"move": 1, "opponent_move": 2}


def read_games(text, **options):
    """Return each player's games, as strings of the player's own moves."""
    path = write_file("games.csv", text) if isinstance(text, str) else text
    result = rpsarena.measure_people(path, **options)
    return {
        person.name: [format_moves(game[0]) for game in person.games] for person in result.people
    }


def count_skipped_rounds(**options):
    return rpsarena.measure_people("games.csv", **options).skipped


def read_error(text, **options):
    with pytest.raises(rpsarena.InputError) as error:
        read_games(text, **options)
    return str(error.value)


def parse_advice(message, role):
    """Return the `columns` argument that the message's first flag for `role` stands for."""
    argument = re.search(rf"--{role}-column (.*?)\.( |$)", message)[1]
    return {role: split_command(argument)[0]}


def format_csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"
