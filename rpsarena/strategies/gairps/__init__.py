"""GAiRPS, the evolutionary player of Bédard-Couture and Kharma (ECTA 2019).

Every round, a population of rule sets is scored on its predictions and evolved by one generation.
The hero, one of the fittest individuals, chooses the move if its fitness reaches `threshold`;
otherwise the move is random. docs/bots.md lists how the paper's ambiguities are resolved.
"""

from rpsarena.core.arrays import Ints
from rpsarena.core.game import get_winning_move
from rpsarena.core.kernel import kernel, no_alias
from rpsarena.core.rng import Key, Rng, derive_key, draw_key, to_integer
from rpsarena.strategies.gairps.evolution import evolve_population
from rpsarena.strategies.gairps.fitness import allocate_cohort, update_fitness, update_predictions
from rpsarena.strategies.gairps.genes import randomise_genes
from rpsarena.strategies.gairps.params import Params
from rpsarena.strategies.gairps.rules import fill_match_set
from rpsarena.strategies.gairps.selection import sample_fittest
from rpsarena.strategies.gairps.state import RngStream, State, create_state
from rpsarena.strategies.gairps.tracing import trace_round

__all__ = ["Params", "choose_move", "create_state"]


@kernel
@no_alias
def choose_move(n: int, mine: Ints, theirs: Ints, state: State, rng: Rng) -> int:
    key = draw_key(rng)
    settings = state.settings
    hero_index = state.hero_index
    if n == 0:
        reset_state(state, derive_key(key, RngStream.INITIALISATION))
    hero_plays = False
    replacement_count = 0
    if n > settings.window:
        update_fitness(state, theirs[n - 1])
    if n >= settings.window:
        replacement_count = evolve_population(n, mine, theirs, state, key)
        if n % settings.window == 0 or not settings.elitism:
            hero_index[0] = sample_fittest(
                state.all_indices, state, derive_key(key, RngStream.HERO)
            )
        fill_match_set(n, mine, theirs, settings.window, state.match_sets[0])
        update_predictions(state, derive_key(key, RngStream.PREDICTION))
        hero_plays = (
            n >= settings.warmup and state.population[hero_index[0]].fitness >= settings.threshold
        )
    if n < len(state.trace):
        trace_round(
            state,
            state.trace[n],
            hero_plays,
            replacement_count,
            derive_key(key, RngStream.DIVERSITY),
        )
    if hero_plays:
        return get_winning_move(int(state.predictions[hero_index[0]]))
    return to_integer(derive_key(key, RngStream.MOVE), 3)


@kernel
def reset_state(state: State, key: Key) -> None:
    state.cohort_in_use[:] = False
    state.pool.cohort_indices[:] = allocate_cohort(state)
    state.pool.live_count[0] = len(state.population)
    for index, individual in enumerate(state.population):
        randomise_genes(
            state.pool.genomes[index].genes, state.settings.window, derive_key(key, index)
        )
        individual.genome_index = index
        individual.fitness = 0.0
    state.hero_index[0] = 0
