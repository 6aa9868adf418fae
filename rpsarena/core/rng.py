"""Random numbers: SplitMix64 (Steele, Lea and Flood 2014), as a stream or by key."""

import hashlib
import math
import secrets

import numpy as np
from numpy.typing import NDArray

from rpsarena.core.kernel import kernel

Rng = NDArray[np.uint64]
Key = np.uint64

GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


@kernel
def derive_key(key: Key, index: int | np.integer) -> Key:
    """Return output `index` of the stream seeded with `key`: 64 random bits, usable as a key."""
    bits = key + np.uint64(index + 1) * GOLDEN_GAMMA
    bits = (bits ^ (bits >> np.uint64(30))) * FIRST_MULTIPLIER
    bits = (bits ^ (bits >> np.uint64(27))) * SECOND_MULTIPLIER
    return bits ^ (bits >> np.uint64(31))


@kernel
def to_uniform(bits: Key) -> float:
    """Map `bits` to a uniform float in [0, 1)."""
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@kernel
def to_integer(bits: Key, bound: int) -> int:
    """Map `bits` to a uniform integer in [0, `bound`)."""
    return int(np.int64(((bits >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))


@kernel
def draw_key(rng: Rng) -> Key:
    bits = derive_key(rng[0], 0)
    rng[0] += GOLDEN_GAMMA
    return bits


@kernel
def draw_uniform(rng: Rng) -> float:
    return to_uniform(draw_key(rng))


@kernel
def draw_integer(rng: Rng, bound: int) -> int:
    return to_integer(draw_key(rng), bound)


@kernel
def draw_move(rng: Rng) -> int:
    return draw_integer(rng, 3)


@kernel
def draw_gaussian(rng: Rng) -> float:
    """Draw from the standard normal distribution by the Box-Muller transform."""
    radius = math.sqrt(-2 * math.log(1 - draw_uniform(rng)))
    return radius * math.cos(2 * math.pi * draw_uniform(rng))


def draw_seed() -> int:
    """Return a seed too large for a bot to guess, yet small enough to be exact in JSON readers."""
    return secrets.randbelow(2**53)


def derive_pairing_key(run_seed: int, bot: str, opponent: str) -> int:
    """Use a one-way hash, so that a bot's key reveals nothing of its opponent's."""
    digest = hashlib.blake2b(f"{run_seed}\0{bot}\0{opponent}".encode(), digest_size=8)
    return int.from_bytes(digest.digest())


def derive_match_seeds(run_seed: int, bot: str, opponent: str, repeats: range) -> list[int]:
    """Return the seeds of `bot` in `repeats` of its pairing with `opponent`."""
    key = np.uint64(derive_pairing_key(run_seed, bot, opponent))
    return derive_key(key, np.arange(repeats.start, repeats.stop)).tolist()  # type: ignore[arg-type, return-value]


def derive_match_seed(run_seed: int, bot: str, opponent: str, repeat: int = 0) -> int:
    return derive_match_seeds(run_seed, bot, opponent, range(repeat, repeat + 1))[0]
