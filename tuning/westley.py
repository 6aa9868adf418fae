"""Train westley's gating network, and write its weights into the package.

    python -m tuning.westley --entries DIR --human-games FILE

Each generation plays matches with the current weights, then trains on the opponents' moves from
the last few generations. It needs PyTorch and OpenSpiel, and executes the entries.
"""

import argparse
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, repeat
from pathlib import Path

import rpsarena
from tuning import opponents
from tuning.dataset import Dataset, build_dataset, collect_entry_histories, collect_histories

STRONG_OPPONENTS = ["tweak", "nn2", "iocaine", "openspiel:greenberg", "openspiel:iocainebot"]
ENTRIES_PER_GENERATION = 600
ROUND_SAMPLING_RATE = 0.3
REPLAY_BUFFER_GENERATIONS = 4
HUMAN_DATASET_WEIGHT = 0.03


def collect_datasets(bot: str, entry_paths: list[Path], seed: int) -> list[tuple[Dataset, float]]:
    """Play one generation. Return its datasets with their sampling weights, which sum to 1."""
    builtin_opponents = [name for name in rpsarena.list_bots() if name != "westley"]
    groups = [
        (collect_histories(bot, ["openspiel:all"], 10, seed), 0.38),
        (collect_entry_histories(bot, entry_paths, ENTRIES_PER_GENERATION, seed), 0.38),
        (collect_histories(bot, STRONG_OPPONENTS, 25, seed + 1), 0.10),
        # The edge against a mostly random bot is small, so detecting it takes many rounds.
        (collect_histories(bot, ["dllu1"], 120, seed), 0.08),
        (collect_histories(bot, ["gairps"], 30, seed), 0.04),
        (collect_histories(bot, builtin_opponents, 2, seed + 2), 0.02),
    ]
    histories, sampling_weights = zip(*groups, strict=True)
    with ThreadPoolExecutor(2) as executor:
        datasets = executor.map(build_dataset, histories, repeat(ROUND_SAMPLING_RATE))
        return list(zip(datasets, sampling_weights, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=Path, required=True, help="RPSContest entries")
    parser.add_argument("--human-games", type=Path, required=True)
    parser.add_argument("--generations", type=int, default=8)
    parser.add_argument("--steps", type=int, default=10_000, help="gradient steps per generation")
    parser.add_argument("--after", type=int, default=0, help="resume after this many generations")
    options = parser.parse_args()

    # Read the inputs first, so that a wrong path leaves the weights file unchanged.
    try:
        entry_paths = opponents.list_entries(options.entries, held_out=False)
        people = opponents.load_training_people(options.human_games)
    except rpsarena.InputError as error:
        parser.error(str(error))
    from tuning import network  # imports PyTorch, which is slow

    weights = network.load_weights() if options.after else network.initialise_weights()
    network.save_weights(weights)  # so that the file's shapes match the current expert count
    human_dataset = build_dataset([game[::-1] for person in people for game in person.games], 1)
    replay_buffer: deque[list[tuple[Dataset, float]]] = deque(maxlen=REPLAY_BUFFER_GENERATIONS)
    for generation in range(options.after, options.after + options.generations):
        print(f"Generation {generation + 1}", flush=True)
        bot = "westley" if generation else "iocaine"
        replay_buffer.append(collect_datasets(bot, entry_paths, seed=10 * generation))
        human_weight = HUMAN_DATASET_WEIGHT * len(replay_buffer)
        datasets = [(human_dataset, human_weight), *chain.from_iterable(replay_buffer)]
        learning_rate = 0.02 / (1 + generation / 2)
        network.train_network(weights, datasets, options.steps, learning_rate)
        network.save_weights(weights)


if __name__ == "__main__":
    main()
