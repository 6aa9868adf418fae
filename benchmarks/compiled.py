"""Compiled bots, in seconds per match on one core."""

import tempfile
from pathlib import Path

import rpsarena
from benchmarks.commands import TRIVIAL_BOTS
from benchmarks.harness import (
    Peers,
    pin_to_one_core,
    print_result,
    time_function,
    time_match,
    time_rpsrunner_match,
)

MIN_RUN_SECONDS = 0.2  # amortizes the fixed overhead of a run
ORIGINAL_ENTRY_FILES = ("dllu1randomer.py", "NN210099025.py", "XGenev4.py")


def time_openspiel_match(peers: Peers, bot_a: str, bot_b: str, match_count: int) -> float | None:
    if not peers.has_openspiel:
        return None
    import pyspiel

    game = pyspiel.load_game("repeated_game(stage_game=matrix_rps(),num_repetitions=1000)")

    def play_matches() -> None:
        for seed in range(match_count):
            bots = [pyspiel.make_roshambo_bot(0, bot_a), pyspiel.make_roshambo_bot(1, bot_b)]
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)

    return time_function(play_matches) / match_count


def run_benchmarks(peers: Peers) -> None:
    with pin_to_one_core(), tempfile.TemporaryDirectory() as directory:
        peer_seconds = None
        if peers.entries and peers.tweak:
            random_bot = Path(directory, "random_bot.py")
            random_bot.write_text("import random\noutput = random.choice('RPS')\n")
            paths = [peers.entries / name for name in ORIGINAL_ENTRY_FILES]
            peer_seconds = time_rpsrunner_match(peers, [*paths, peers.tweak, random_bot], 2)
        seconds = time_match(["dllu1", "tweak", "nn2", "xgene", "random"], 300)
        print_result("the paper's opponents and random", seconds, "rpsrunner.py", peer_seconds)

        peer_seconds = time_openspiel_match(peers, "rotatebot", "copybot", 300)
        seconds = time_match(TRIVIAL_BOTS, 10_000)
        print_result("trivial bots, 100,000 matches", seconds, "OpenSpiel", peer_seconds)

        for bot, peer_bot in ("iocaine", "iocainebot"), ("westley", "greenberg"):
            peer_seconds = time_openspiel_match(peers, peer_bot, "randbot", 20)
            seconds = time_match([bot, "random"], 100)
            print_result(f"{bot} against random", seconds, f"OpenSpiel's {peer_bot}", peer_seconds)

        for bot in rpsarena.list_bots():
            bots = [bot, "random"]
            match_count = 1
            while match_count * time_match(bots, match_count, repeat_count=1) < MIN_RUN_SECONDS:
                match_count *= 4
            seconds = time_match(bots, match_count, repeat_count=2)
            long_match_seconds = time_match(bots, max(1, match_count // 10), 1, rounds=10_000)
            note = f"{long_match_seconds / seconds:.1f}x for 10,000 rounds"
            print_result(f"{bot} against random", seconds, note=note)
