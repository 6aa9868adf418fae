"""The replay of recent rounds that gives new individuals their fitness: section 4.1.5."""

from rpsarena.core.arrays import Ints, to_unsigned
from rpsarena.core.game import ROCK, SCISSORS
from rpsarena.core.kernel import kernel
from rpsarena.core.rng import Key, derive_key, to_integer
from rpsarena.core.vectors import LANES
from rpsarena.strategies.gairps.batch_voting import (
    CORRECT,
    LOWER,
    TOTAL,
    count_batch_votes,
    load_batch,
    mark_used_blocks,
)
from rpsarena.strategies.gairps.flags import find_flagged
from rpsarena.strategies.gairps.margins import apply_penalty, has_margin
from rpsarena.strategies.gairps.pool import get_candidate_genome_index
from rpsarena.strategies.gairps.ranking import mask_ranks, rank_rules
from rpsarena.strategies.gairps.rules import (
    compute_fitness,
    fill_match_set,
    partition_rules,
    update_rule_fitness,
)
from rpsarena.strategies.gairps.state import Candidates, State


@kernel
def replay_rules(
    n: int, mine: Ints, theirs: Ints, state: State, cohort_index: int, max_lag: int
) -> None:
    """Train a new cohort's rules on the last `max_lag` rounds, ranking them before each update."""
    settings = state.settings
    cohort = state.cohorts[cohort_index]
    for lag in range(max_lag, 0, -1):
        match_set = state.match_sets[lag]
        ranks = state.rule_ranks[lag]
        fill_match_set(n - lag, mine, theirs, settings.window, match_set)
        partition_rules(cohort, match_set)
        rank_rules(
            cohort,
            match_set,
            settings.learning_rate,
            settings.tolerance,
            state.ranking_buffers,
            ranks,
        )
        mask_ranks(ranks.fitness, match_set, theirs[n - lag], ranks.correct_fitness)
        mask_ranks(ranks.fitness, match_set, ROCK, ranks.rock_fitness)
        update_rule_fitness(cohort, match_set, theirs[n - lag], settings.learning_rate)


@kernel
def replay_candidates(n: int, theirs: Ints, state: State, max_lag: int, key: Key) -> None:
    """Set each candidate's fitness by scoring its predictions of the last `max_lag` rounds.

    The fitness of a child whose margin reaches 0 is invalid.
    """
    candidates = state.candidates
    count_candidate_votes(n, theirs, state, max_lag)
    # Without a correct vote the prediction is wrong for any sample, so those penalties come first.
    for lag in range(1, max_lag + 1):
        correct = candidates.votes[lag, CORRECT]
        for index in range(len(correct)):
            apply_penalty(candidates.margins, index, lag, correct[index] == 0)
    for lag in range(1, max_lag + 1):  # the highest penalty first
        sample_outcomes(candidates, lag, theirs[n - lag], derive_key(key, lag))
    candidates.fitness[:] = 0.0
    for lag in range(max_lag, 0, -1):
        correct = candidates.votes[lag, CORRECT]
        for index in range(len(correct)):
            candidates.fitness[index] = compute_fitness(
                candidates.fitness[index], correct[index] > 0, state.settings.learning_rate
            )


@kernel
def count_candidate_votes(n: int, theirs: Ints, state: State, max_lag: int) -> None:
    candidates = state.candidates
    batch = state.batch[0]
    batch_votes = state.batch_votes[0]
    mark_used_blocks(batch, state.match_sets[1 : max_lag + 1])
    for start in range(0, len(candidates.fitness), LANES):
        if not has_margin(candidates.margins, start, LANES):
            continue
        first_genome_index = get_candidate_genome_index(state.pool, start)
        load_batch(batch, state.pool.genomes[first_genome_index:])
        for lag in range(1, max_lag + 1):
            ranks = state.rule_ranks[lag]
            count_batch_votes(batch, state.match_sets[lag], ranks, theirs[n - lag], batch_votes)
            for row in range(len(batch_votes.votes)):
                for lane in range(LANES):
                    candidates.votes[lag, row, to_unsigned(start + lane)] = batch_votes.votes[
                        row, lane
                    ]


@kernel
def sample_outcomes(candidates: Candidates, lag: int, their_move: int, key: Key) -> None:
    """Sample one vote of each candidate. Its CORRECT count becomes 0 if that vote is wrong.

    Only a candidate with a margin, and with both correct and wrong votes, needs a random number.
    """
    votes = candidates.votes[lag]
    total, correct, lower = votes[TOTAL], votes[CORRECT], votes[LOWER]
    is_uncertain = candidates.flags
    if their_move == SCISSORS:
        for index in range(len(lower)):
            lower[index] = total[index] - correct[index]
    for index in range(len(is_uncertain)):
        is_split = (correct[index] > 0) & (correct[index] != total[index])
        is_uncertain[index] = is_split & (candidates.margins.values[index] > 0)
    indices = candidates.flagged_indices[: find_flagged(is_uncertain, candidates.flagged_indices)]
    for i, index in enumerate(indices):
        candidates.keys[i] = derive_key(key, index)
    for i, index in enumerate(indices):
        sample = to_integer(candidates.keys[i], total[index])
        correct[index] = (sample - int(lower[index])) % 256 < correct[index]
    for index in range(len(is_uncertain)):
        is_wrong = (is_uncertain[index] > 0) & (correct[index] == 0)
        apply_penalty(candidates.margins, index, lag, is_wrong)
