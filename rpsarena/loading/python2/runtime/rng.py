"""Python 2.7's sampling algorithms on top of `random()`. The Mersenne Twister is unchanged."""

from __future__ import annotations

import math
import random
from typing import Any

from .hashing import compute_unsigned_hash, hash

PYTHON3_GAMMAVARIATE = random.Random.gammavariate
MAX_EXACT_FLOAT_INTEGER = 2**53
WICHMANN_HILL_MULTIPLIERS = {30269: 171, 30307: 172, 30323: 170}  # keyed by modulus
CHANGED_FUNCTIONS = (
    *("choice", "randrange", "randint", "shuffle", "sample"),
    *("gammavariate", "betavariate"),
)


def _convert_seed(value: Any) -> int:
    return value if isinstance(value, int) else compute_unsigned_hash(value)


class Random(random.Random):
    """These methods are also the module-level functions, bound to Python 3's global generator."""

    def seed(self, a: Any = None) -> None:  # type: ignore[override]
        super().seed(random.getrandbits(64) if a is None else _convert_seed(a))

    def choice(self, seq: Any) -> Any:
        return seq[math.floor(self.random() * len(seq))]

    def randrange(self, start: Any, stop: Any = None, step: Any = 1) -> int:
        if stop is None:
            start, stop = 0, start
        if start % 1 or stop % 1 or step % 1:
            raise ValueError("non-integer argument for randrange()")
        start, stop, step = int(start), int(stop), int(step)
        value_count = -((start - stop) // step)
        if value_count <= 0:
            raise ValueError(f"empty range for randrange({start}, {stop})")
        if value_count < MAX_EXACT_FLOAT_INTEGER:
            return start + step * math.floor(self.random() * value_count)  # type: ignore[no-any-return]
        bit_count = int(1.00001 + math.log(value_count - 1, 2))
        while (index := self.getrandbits(bit_count)) >= value_count:
            pass
        return start + step * index  # type: ignore[no-any-return]

    def randint(self, a: Any, b: Any) -> int:
        if type(a) is type(b) is int and 0 <= b - a < MAX_EXACT_FLOAT_INTEGER - 1:
            return a + math.floor(self.random() * (b - a + 1))
        return Random.randrange(self, a, b + 1)

    def shuffle(self, x: Any, random: Any = None) -> None:
        draw_uniform = random or self.random
        floor = math.floor
        for i in range(len(x) - 1, 0, -1):
            j = floor(draw_uniform() * (i + 1))
            x[i], x[j] = x[j], x[i]

    def sample(self, population: Any, k: int) -> list[Any]:  # type: ignore[override]
        pool = population if isinstance(population, range) else list(population)
        population_size = len(pool)
        if not 0 <= k <= population_size:
            raise ValueError("sample larger than population")
        # Python 2.7 selected the algorithm that needs less memory: a set of indices or a list.
        set_size = 21 + (4 ** math.ceil(math.log(k * 3, 4)) if k > 5 else 0)
        if population_size > set_size and not hasattr(population, "keys"):
            selection: dict[int, Any] = {}
            while len(selection) < k:
                index = math.floor(self.random() * population_size)
                selection[index] = pool[index]
            return list(selection.values())
        pool = list(pool)
        result = []
        for remaining_count in range(population_size, population_size - k, -1):
            index = math.floor(self.random() * remaining_count)
            result.append(pool[index])
            pool[index] = pool[remaining_count - 1]
        return result

    def gammavariate(self, alpha: float, beta: float) -> float:
        if alpha != 1 or beta <= 0:
            return PYTHON3_GAMMAVARIATE(self, alpha, beta)
        while (uniform := self.random()) <= 1e-7:
            pass
        return -math.log(uniform) * beta

    def betavariate(self, alpha: float, beta: float) -> float:
        x = Random.gammavariate(self, alpha, 1.0)
        return x / (x + Random.gammavariate(self, beta, 1.0)) if x else x


class WichmannHill(Random):
    """Wichmann and Hill's generator, AS 183."""

    def seed(self, a: Any = None) -> None:  # type: ignore[override]
        number = random.getrandbits(64) if a is None else a if isinstance(a, int) else hash(a)
        self.state = []
        for modulus in WICHMANN_HILL_MULTIPLIERS:
            number, remainder = divmod(number, modulus - 1)
            self.state.append(remainder + 1)

    def random(self) -> float:
        components = zip(self.state, WICHMANN_HILL_MULTIPLIERS.items())
        self.state = [value * multiplier % modulus for value, (modulus, multiplier) in components]
        x, y, z = (value / modulus for value, modulus in zip(self.state, WICHMANN_HILL_MULTIPLIERS))
        return (x + y + z) % 1.0


class GlobalSeeder:
    """Replaces `random.seed`. A call with no argument derives its seed from the match's seed."""

    def __init__(self, generator: Any) -> None:
        self.generator = generator
        self.seed_source: random.Random | None = None

    def __call__(self, a: Any = None) -> None:
        if a is not None:
            self.seed_source = self.seed_source or random.Random(self.generator.getrandbits(64))
            self.generator.seed(_convert_seed(a))
        elif self.seed_source:
            self.generator.seed(self.seed_source.getrandbits(64))


def build_overrides(module: Any = random) -> dict[str, Any]:
    """Return the attributes to override in `module`: Python 3's `random` or a per-match copy."""
    generator = module.random.__self__
    functions = {name: vars(Random)[name].__get__(generator) for name in CHANGED_FUNCTIONS}
    classes = {"Random": Random, "SystemRandom": Random, "WichmannHill": WichmannHill}
    return {**functions, **classes, "seed": GlobalSeeder(generator)}
