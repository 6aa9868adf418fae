"""Training data from played matches: each round's gating network inputs and opponent move."""

import csv
import random
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import rpsarena
from rpsarena.loading.resolver import BotResolver
from rpsarena.players.compiled import CompiledPlayer
from rpsarena.players.match_state import create_match_state
from rpsarena.strategies.westley.ensemble import EXPERT_COUNT
from rpsarena.strategies.westley.gating import FEATURE_COUNT

ROUND_COUNT = 1000
QUANTISATION_SCALE = 127  # maps [-1, 1] to int8
TIME_LIMIT_SECONDS = 1
LETTER_TO_MOVE = bytes.maketrans(b"RPS", bytes(range(3)))


class Dataset(NamedTuple):
    inputs: np.ndarray  # [example, the features and then the forecast's real and imag, expert]
    labels: np.ndarray  # [example]: the opponent's move


def collect_histories(
    bot: str, opponents: Sequence[object], match_count: int, seed: int
) -> list[np.ndarray]:
    """Play `bot` against `opponents`. Return the moves [side, round] of each complete match."""
    with tempfile.TemporaryDirectory() as output_directory:
        results = rpsarena.run_tournament(
            [{"name": "pupil", "strategy": bot}],  # the match seeds depend on this name
            opponents,
            matches=match_count,
            seed=seed,
            time_limit=TIME_LIMIT_SECONDS,
            out=output_directory,
            save_moves=True,
        )
        print(f"  {bot} scores {results.standings_without_forfeits[0].mean_score:.1f}", flush=True)
        with open(Path(output_directory, "moves.csv"), encoding="utf-8") as file:
            move_strings = [row["moves_a"] + row["moves_b"] for row in csv.DictReader(file)]
    return [
        np.frombuffer(letters.encode().translate(LETTER_TO_MOVE), np.uint8).reshape(2, ROUND_COUNT)
        for letters in move_strings
        if len(letters) == 2 * ROUND_COUNT
    ]


def collect_entry_histories(
    bot: str, paths: list[Path], sample_size: int, seed: int
) -> list[np.ndarray]:
    """Play a sample of `paths` from a directory, so that a file that fails to load is skipped."""
    with tempfile.TemporaryDirectory() as directory:
        for path in random.Random(seed).sample(paths, min(sample_size, len(paths))):
            shutil.copy(path, directory)
        return collect_histories(bot, [directory], 1, seed)


def build_dataset(histories: Sequence[np.ndarray], sampling_rate: float) -> Dataset:
    """Make each round after the first an example with probability `sampling_rate`."""
    rng = np.random.default_rng(len(histories))
    masks = [rng.random(history.shape[1]) < sampling_rate for history in histories]
    example_count = sum(mask[1:].sum() for mask in masks)
    inputs = np.empty((example_count, FEATURE_COUNT + 2, EXPERT_COUNT), np.int8)
    for example, (features, forecasts) in zip(
        inputs, _replay_histories(histories, masks), strict=True
    ):
        values = np.vstack([features, forecasts.real, forecasts.imag])
        example[:] = np.rint(values * QUANTISATION_SCALE)
    labels = [history[1, 1:][mask[1:]] for history, mask in zip(histories, masks, strict=True)]
    return Dataset(inputs, np.concatenate(labels).astype(np.int64))


def _replay_histories(histories: Sequence[np.ndarray], masks: list[np.ndarray]) -> Iterator[tuple]:
    """Yield views of westley's features and forecasts in each round that `masks` selects."""
    match_state = create_match_state(max(map(len, masks)))
    player = CompiledPlayer(BotResolver().resolve_bot("westley").spec, match_state, 0)
    views = (
        player.strategy_state.gating_network[0].features,
        player.strategy_state.ensemble[0].forecasts,
    )
    for history, mask in zip(histories, masks, strict=True):
        match_state.moves[0, :, : len(mask)] = history
        for n, is_selected in enumerate(mask.tolist()):
            player.get_move_function(0)(n)
            if is_selected and n:
                yield views
