"""CLI commands, including start-up, and the equivalent library calls."""

import csv
import random
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import rpsarena
from benchmarks.harness import (
    REPEAT_COUNT,
    Peers,
    format_duration,
    measure_command,
    print_result,
    time_function,
)
from tests.classroom.synthetic_class import write_class

MARKOV_BOTS = [*(f"markov{order}" for order in range(1, 11)), "multi5", "multi10"]
TRIVIAL_BOTS = ["rock", "rotate", "copy", "beat-last", "random"]
LIGHT_BOT_TEMPLATES = [
    "import random\noutput = random.choice('RPS' + 'R' * {n})\n",
    "import random\nis_copy = input and random.random() * {n} < 1\n"
    "output = input if is_copy else random.choice('RPS')\n",
    "from rpsarena import Bot\nclass Recent(Bot):\n    def move(self, mine, theirs):\n"
    "        return self.rng.choice(theirs[-1 - {n} :] or 'R')\n",
]


def benchmark_command(
    label: str,
    arguments: list[object],
    api_call: Callable[[], object] | None = None,
    repeat_count: int = REPEAT_COUNT,
) -> None:
    seconds, megabytes = min(measure_command(*arguments) for _ in range(repeat_count))
    note = f"{megabytes:.0f} MB"
    if api_call:
        note += f", library {format_duration(time_function(api_call, repeat_count))}"
    print_result(label, seconds, note=note)


def write_games(path: Path, source_path: Path | None, copy_count: int) -> Path:
    """Write `copy_count` renamed copies of the games in `source_path`, or of 96 random games."""
    if source_path:
        with source_path.open(encoding="utf-8") as file:
            rows = [[*row.values()] for row in csv.DictReader(file)]
    else:
        rows = [
            [player, round_index, *random.choices("RPS", k=2)]
            for player in range(96)
            for round_index in range(300)
        ]
    lines = [
        f"{player}-{copy_index},{round_index},{move},{opponent_move}"
        for copy_index in range(copy_count)
        for player, round_index, move, opponent_move in rows
    ]
    path.write_text("\n".join(["player,round,move,opponent_move", *lines]))
    return path


def play_live_game(output_directory: Path) -> None:
    with rpsarena.LiveGame(out=output_directory) as game:
        while not game.is_over:
            game.answer("R")


def write_light_bots(directory: Path, bot_count: int) -> Path:
    directory.mkdir(exist_ok=True)
    for index in range(bot_count):
        source = LIGHT_BOT_TEMPLATES[index % 3].format(n=index // 3)
        (directory / f"bot{index}.py").write_text(source)
    return directory


def benchmark_cold_cache(directory: Path) -> None:
    for arguments in ["match", "gairps", "dllu1"], ["tournament", "ectia2019"]:
        environment = {"RPSARENA_CACHE": f"{directory}/cache-{arguments[0]}"}
        seconds, _ = measure_command(*arguments, env=environment)
        print_result(f"{' '.join(arguments)}, first run", seconds)


def benchmark_builtin_bots(peers: Peers) -> None:
    benchmark_command("--help", ["--help"])
    benchmark_command("bots", ["bots"], rpsarena.list_bots)
    benchmark_command("match rock rotate", ["match", "rock", "rotate"])
    bots = ["gairps", "dllu1"]
    for round_count in 1000, 10_000:
        arguments = ["match", *bots, "--rounds", round_count]
        api_call = partial(rpsarena.play_match, *bots, rounds=round_count)
        benchmark_command(f"match gairps dllu1, {round_count:,} rounds", arguments, api_call)
    benchmark_command("match --plot --explain", ["match", *bots, "--plot", "m.png", "--explain"])
    versions = ["multi10", "multi5"]
    arguments = ["compare", *versions, "--against", "tweak", "--seed", 1]
    benchmark_command("compare", arguments, partial(rpsarena.compare, *versions, "tweak", seed=1))
    api_call = partial(rpsarena.run_tournament, "ectia2019")
    benchmark_command("tournament ectia2019", ["tournament", "ectia2019"], api_call)
    benchmark_command("reproduce", ["reproduce", "ectia2019"], rpsarena.reproduce, repeat_count=1)
    for match_count in 10_000, 100_000:
        label = f"tournament, {10 * match_count:,} trivial matches"
        arguments = ["tournament", *TRIVIAL_BOTS, "--matches", match_count]
        api_call = partial(rpsarena.run_tournament, TRIVIAL_BOTS, matches=match_count)
        benchmark_command(label, arguments, api_call, repeat_count=2)
    for worker_count in 1, 2:
        label = f"tournament, a long run, --workers {worker_count}"
        flags = ["--matches", 20_000, "--workers", worker_count]
        benchmark_command(label, ["tournament", "dllu1", "iocaine", *flags], repeat_count=1)
    if peers.has_openspiel:
        for match_count in 10, 100:
            label = f"benchmark, {match_count} matches"
            arguments = ["benchmark", "iocaine", "--matches", match_count, "--seed", 1]
            api_call = partial(rpsarena.benchmark, "iocaine", matches=match_count, seed=1)
            benchmark_command(label, arguments, api_call, repeat_count=1)


def benchmark_large_tournaments(directory: Path) -> None:
    for bot_count in 200, 632:  # the second has ten times the pairings
        config = directory / f"sweep{bot_count}.yaml"
        run_directory = directory / f"sweep{bot_count}"
        sweep = f"{{strategy: multi5, sweep: {{focus: {list(range(1, bot_count + 1))}}}}}"
        config.write_text(f"bots: [{sweep}]\nmatches: 1\n")
        arguments = ["tournament", config, "--out", run_directory]
        benchmark_command(f"tournament, {bot_count} bots", arguments, repeat_count=1)
        api_call = partial(rpsarena.run_tournament, config, out=run_directory)
        benchmark_command("  again: analysis only", arguments, api_call)
        api_call = partial(rpsarena.write_report, run_directory)
        benchmark_command("  report", ["report", run_directory], api_call)
        api_call = partial(rpsarena.rank, config)
        benchmark_command("  rank", ["rank", config], api_call, repeat_count=1)


def benchmark_user_bots(directory: Path) -> None:
    benchmark_command("new", ["new", "my.py"])
    measure_command("new", bot := directory / "my.py")
    benchmark_command("check", ["check", bot], partial(rpsarena.check, bot))
    for round_count in 1000, 10_000:
        arguments = ["match", bot, "tweak", "--rounds", round_count]
        api_call = partial(rpsarena.play_match, bot, "tweak", rounds=round_count)
        benchmark_command(f"match my.py tweak, {round_count:,} rounds", arguments, api_call)
    for bot_count in 30, 300:
        bots = write_light_bots(directory / f"light{bot_count}", bot_count)
        for command, arguments, api_call in (
            ("check", [bots], partial(rpsarena.check, bots)),
            ("tournament", [bot, "--against", bots], partial(rpsarena.run_tournament, bot, bots)),
            ("rank", [bots, "--seed", 1], partial(rpsarena.rank, bots, seed=1)),
            ("contest", [bots], partial(rpsarena.contest, bots)),
        ):
            label = f"{command}, {bot_count} light bots"
            benchmark_command(label, [command, *arguments], api_call, repeat_count=1)
    submissions, roster = write_class(directory / "class", "canvas", 100)
    arguments = ["contest", submissions, "--roster", roster]
    benchmark_command("contest, 100 submissions, some invalid", arguments, repeat_count=1)


def benchmark_human_games(directory: Path, peers: Peers) -> None:
    benchmark_command("play, 300 rounds", ["play"], partial(play_live_game, directory))
    for copy_count in 1, 10:
        games = write_games(directory / "games.csv", peers.human_games, copy_count)
        label = f"replay, 12 bots, {96 * copy_count} people"
        api_call = partial(rpsarena.replay, games, MARKOV_BOTS)
        benchmark_command(label, ["replay", games, *MARKOV_BOTS], api_call)
        label = f"people, {96 * copy_count} of them"
        api_call = partial(rpsarena.measure_people, games, out=directory / "people")
        benchmark_command(label, ["people", games, "--out", "people"], api_call)


def run_benchmarks(peers: Peers) -> None:
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        benchmark_cold_cache(directory)
        benchmark_builtin_bots(peers)
        benchmark_large_tournaments(directory)
        benchmark_user_bots(directory)
        benchmark_human_games(directory, peers)
