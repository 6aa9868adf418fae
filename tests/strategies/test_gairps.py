import platform

import numpy as np
import pytest
from helpers import Stepper, format_moves
from processors import call_in_subprocess, call_on_processor
from reference_gairps import ReferenceGairps

import rpsarena
from rpsarena.strategies.gairps.params import Params
from rpsarena.strategies.gairps.state import TRACE_COLUMNS

BASE_PARAMS = {"warmup": 0, "threshold": 0.5}  # so that the hero plays early and often


@pytest.mark.parametrize(
    ("params", "round_count"),
    [
        ({"warmup": 0}, 9),
        (BASE_PARAMS | {"population": 24}, 70),
        (
            BASE_PARAMS | {"population": 41, "offspring": 2, "tolerance": 0.2, "replay_rounds": 5},
            50,
        ),
        (BASE_PARAMS | {"population": 20, "child_fitness": "zero", "injection_rate": 0.25}, 50),
        (
            BASE_PARAMS | {"population": 9, "elitism": 0, "injection_rate": 0, "mutation_rate": 0},
            50,
        ),
        (
            BASE_PARAMS | {"population": 30, "window": 1, "learning_rate": 1, "crossover_rate": 1},
            60,
        ),
        (BASE_PARAMS | {"population": 6, "window": 5, "offspring": 6, "replay_rounds": 3}, 16),
        (BASE_PARAMS | {"population": 4, "window": 6, "tolerance": 0, "replay_rounds": 60}, 30),
        (BASE_PARAMS | {"population": 12, "tolerance": 1, "learning_rate": 0.05}, 50),
        (BASE_PARAMS | {"population": 12, "mutation_rate": 1, "replay_rounds": 0}, 30),
        (BASE_PARAMS | {"population": 6, "tolerance": 0, "replay_rounds": 60}, 90),
    ],
)
def test_moves_fitness_and_genes_equal_the_reference_implementation(params, round_count):
    rng = np.random.default_rng(1)
    theirs = [n % 3 if rng.random() < 0.6 else int(rng.integers(3)) for n in range(round_count)]
    assert_equal_to_reference(params, theirs)


def test_a_population_that_children_cannot_beat_equals_the_reference_implementation():
    """After a long run of one move no child can beat its parents, until the opponent switches."""
    assert_equal_to_reference(
        BASE_PARAMS | {"population": 40, "replay_rounds": 6}, [0] * 30 + [2] * 15
    )


def assert_equal_to_reference(params, theirs):
    round_count = len(theirs)
    stepper = Stepper({"strategy": "gairps", "params": params}, round_count)
    reference = ReferenceGairps(Params(**params), seed=7)
    for move in theirs:
        reference.mine.append(reference.choose_move())
        reference.theirs.append(move)

    assert stepper.play_match(theirs, seed=7) == reference.mine
    population = stepper.player.strategy_state.population
    assert population.fitness.tolist() == [
        individual.fitness for individual in reference.population
    ]
    genomes = stepper.player.strategy_state.pool.genomes.genes[population.genome_index]
    assert [[divmod(gene, 4) for gene in genes] for genes in genomes.tolist()] == [
        individual.genes for individual in reference.population
    ]


@pytest.mark.parametrize("opponent", ["rock", "rotate", "beat-last"])
def test_gairps_exploits_simple_bots(opponent):
    assert rpsarena.play_match("gairps", opponent, matches=3, seed=1).score >= 850


def test_the_population_evolves_against_random_and_tracing_changes_no_move():
    theirs = np.random.default_rng(2).integers(3, size=1000)
    traced_stepper = Stepper("gairps", 1000, traced=True)
    assert traced_stepper.play_match(theirs) == Stepper("gairps", 1000).play_match(theirs)
    means = dict(
        zip(TRACE_COLUMNS, traced_stepper.player.strategy_state.trace.mean(axis=0), strict=True)
    )
    assert 0.28 < means["acted"] < 0.42
    assert 0.15 < means["children"] < 0.25
    assert abs(traced_stepper.score) < 100


def compute_moves_and_fitness():
    stepper = Stepper("gairps", 400)
    moves = format_moves(stepper.play_match(np.random.default_rng(1).integers(3, size=400)))
    return moves, stepper.player.strategy_state.population.fitness.tolist()


@pytest.mark.parametrize("processor", ["x86-64", "x86-64-v3"])
def test_gairps_plays_the_same_moves_with_each_instruction_set(processor):
    assert call_on_processor(processor, compute_moves_and_fitness) == compute_moves_and_fitness()


def compile_gairps():
    Stepper("gairps", 1)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="needs an x86-64 host")
def test_gairps_compiles_for_avx512():
    call_in_subprocess("znver4", compile_gairps)
