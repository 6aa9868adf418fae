"""Print a strategy's moves, compiled by standard Numba with bounds checking.

Kernels can be registered with Numba only once, so this needs its own process.
"""

import sys

import numba
import numpy as np
from numba.extending import register_jitable

from rpsarena.core.kernel import KERNELS
from rpsarena.core.vectors import count_greater, sum_differences, transpose_rows, update_maxima
from rpsarena.loading.resolver import BotResolver
from rpsarena.strategies import get_strategy_kernel, import_strategy

strategy, *histories = sys.argv[1:]
mine, theirs = (np.array(["RPS".index(letter) for letter in moves]) for moves in histories)
params = BotResolver().resolve_bot(strategy).spec.parameter_model
state = import_strategy(strategy).create_state(params, len(mine))
rng = np.array([5], np.uint64)
for function in (*KERNELS, count_greater, sum_differences, transpose_rows, update_maxima):
    register_jitable(boundscheck=True, error_model="numpy")(function)
choose_move = numba.njit(get_strategy_kernel(strategy), boundscheck=True, error_model="numpy")
print("".join("RPS"[choose_move(n, mine[:n], theirs[:n], state, rng)] for n in range(len(mine))))
