"""The predictions and fitness of individuals: section 4.6 of the paper."""

from rpsarena.core.kernel import kernel
from rpsarena.core.rng import Key
from rpsarena.strategies.gairps.rules import compute_fitness, update_rule_fitness
from rpsarena.strategies.gairps.state import State
from rpsarena.strategies.gairps.voting import count_votes, sample_moves


@kernel
def update_predictions(state: State, key: Key) -> None:
    """Count votes once per genome, then sample one prediction per individual."""
    match_set = state.match_sets[0]
    tolerance = state.settings.tolerance
    pool = state.pool
    # A flat loop over the genomes is vectorised with gathers, which takes twice as long.
    index = 0
    while index < pool.live_count[0]:
        cohort_index = pool.cohort_indices[index]
        cohort = state.cohorts[cohort_index]
        while index < pool.live_count[0] and pool.cohort_indices[index] == cohort_index:
            genes = pool.genomes[index].genes
            state.genome_votes[index] = count_votes(genes, cohort, match_set, tolerance)
            index += 1
    for index in range(len(state.population)):
        state.votes[index] = state.genome_votes[state.population[index].genome_index]
    sample_moves(state.votes, key, state.predictions)


@kernel
def update_fitness(state: State, their_move: int) -> None:
    """Score the last round's predictions, of every individual and every matching rule."""
    learning_rate = state.settings.learning_rate
    for index in range(len(state.population)):
        individual = state.population[index]
        is_correct = state.predictions[index] == their_move
        individual.fitness = compute_fitness(individual.fitness, is_correct, learning_rate)
    state.cohort_in_use[:] = False
    for cohort_index in state.pool.cohort_indices[: state.pool.live_count[0]]:
        if not state.cohort_in_use[cohort_index]:
            state.cohort_in_use[cohort_index] = True
            cohort = state.cohorts[cohort_index]
            update_rule_fitness(cohort, state.match_sets[0], their_move, learning_rate)


@kernel
def allocate_cohort(state: State) -> int:
    """Return the index of an unused cohort, with all of its rule fitness reset to 0."""
    cohort_index = 0
    while state.cohort_in_use[cohort_index]:
        cohort_index += 1
    state.cohort_in_use[cohort_index] = True
    rule_fitness = state.cohorts[cohort_index].rule_fitness
    for context in range(len(rule_fitness)):
        for gene in range(rule_fitness.shape[1]):
            rule_fitness[context, gene] = 0.0
    return cohort_index
