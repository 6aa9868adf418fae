"""Deriving all of a bot's randomness from its seed."""

from __future__ import annotations

import os
import random
import sys
from contextlib import suppress
from typing import Any, Callable

ORIGINAL_SEED: Any = random.Random.seed
GLOBAL_GENERATOR: Any = random.random.__self__  # type: ignore[attr-defined]
_get_entropy: Callable[[], random.Random]  # its result replaces the system's entropy source


def create_entropy_source(seed: int) -> random.Random:
    return random.Random(seed + 2**64)


def redirect_entropy(get_entropy: Callable[[], random.Random]) -> None:
    """NumPy's generators, `secrets` and `SystemRandom` all start from `urandom`."""
    global _get_entropy
    _get_entropy = get_entropy
    os.urandom = random._urandom = _read_entropy  # type: ignore[attr-defined]
    random.Random.seed = _seed_generator  # type: ignore[method-assign]


def seed_all_generators(seed: int) -> None:
    entropy = create_entropy_source(seed)
    redirect_entropy(lambda: entropy)
    random.seed = GLOBAL_GENERATOR.seed
    random.seed(seed)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    seed_source = random.Random(seed + 2**65)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed_source.getrandbits(63))
    for helpers, generator in _list_numba_generators():
        helpers.rnd_seed(generator, seed_source.getrandbits(32))


def get_generator_states() -> list[Any]:
    """Return the state of every generator that `seed_all_generators` seeds."""
    states: list[Any] = [random.getstate(), _get_entropy().getstate()]
    if "numpy.random" in sys.modules:
        _, key, *other_fields = sys.modules["numpy.random"].get_state()
        states += key.tolist(), other_fields
    if "torch" in sys.modules:
        states.append(sys.modules["torch"].get_rng_state().tolist())
    return states + [
        helpers.rnd_get_state(generator) for helpers, generator in _list_numba_generators()
    ]


def _read_entropy(size: int) -> bytes:
    return _get_entropy().getrandbits(8 * size + 8).to_bytes(size + 1, "little")[:size]


def _seed_generator(self: random.Random, a: Any = None, version: int = 2) -> None:
    ORIGINAL_SEED(self, _get_entropy().getrandbits(128) if a is None else a, version)


def _list_numba_generators() -> list[tuple[Any, int]]:
    """Return the two generators of compiled code. Their API is private, so it may be missing."""
    with suppress(KeyError, AttributeError):
        helpers = sys.modules["numba._helperlib"]
        return [
            (helpers, helpers.rnd_get_py_state_ptr()),
            (helpers, helpers.rnd_get_np_state_ptr()),
        ]
    return []
