"""An unoptimised GAiRPS: each individual stores its own rules, and every child is replayed.

It shares only its RNG keys with the optimised implementation.
"""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from rpsarena.strategies.gairps.state import RngStream

WILDCARD = 3
UINT64_MASK = 2**64 - 1


def derive_key(key, *indices):
    for index in indices:
        bits = (key + (index + 1) * 0x9E3779B97F4A7C15) & UINT64_MASK
        bits = ((bits ^ bits >> 30) * 0xBF58476D1CE4E5B9) & UINT64_MASK
        bits = ((bits ^ bits >> 27) * 0x94D049BB133111EB) & UINT64_MASK
        key = bits ^ bits >> 31
    return key


def sample_uniform(key):
    return (key >> 11) / 2**53


def sample_integer(key, bound):
    return (key >> 32) * bound >> 32


@dataclass
class Individual:
    genes: list  # (target, action) for each context
    rule_fitness: list
    fitness: float = 0.0
    prediction: int = 0


def create_individual(genes):
    return Individual(genes, [np.float32(0)] * len(genes))


def compute_distance(first, second):
    """Apply equations 1 and 2: 1 per gene that differs in its target or action, 3 if in both."""
    gene_pairs = zip(first.genes, second.genes, strict=True)
    return sum((0, 1, 3)[(a[0] != b[0]) + (a[1] != b[1])] for a, b in gene_pairs)


class ReferenceGairps:
    def __init__(self, params, seed):
        self.params = params
        self.seed = seed
        self.contexts = list(itertools.product(range(4), repeat=params.window))
        self.mine = []
        self.theirs = []

    def choose_move(self):
        n = len(self.mine)
        params = self.params
        key = derive_key(self.seed, n)
        if n == 0:
            keys = (derive_key(key, RngStream.INITIALISATION, i) for i in range(params.population))
            self.population = list(map(self.create_random_individual, keys))
            self.hero_index = 0
        if n > params.window:
            match_set = self.find_matching_rules(n - 1)
            for individual in self.population:
                self.update_fitness(individual, n - 1, match_set)
        if n >= params.window:
            self.evolve_population(n, key)
            if n % params.window == 0 or not params.elitism:
                hero_key = derive_key(key, RngStream.HERO)
                self.hero_index = self.sample_fittest(range(params.population), hero_key)
            match_set = self.find_matching_rules(n)
            for index, individual in enumerate(self.population):
                prediction_key = derive_key(key, RngStream.PREDICTION, index)
                self.update_prediction(individual, n, match_set, prediction_key)
            hero = self.population[self.hero_index]
            if n >= params.warmup and hero.fitness >= params.threshold:
                return (hero.prediction + 1) % 3
        return sample_integer(derive_key(key, RngStream.MOVE), 3)

    def create_random_individual(self, key):
        keys = (derive_key(key, rule) for rule in range(len(self.contexts)))
        return create_individual(
            [
                (
                    sample_integer(bits, self.params.window),
                    sample_integer(bits << 32 & UINT64_MASK, 3),
                )
                for bits in keys
            ]
        )

    def find_matching_rules(self, n):
        lags = range(1, self.params.window + 1)
        outcomes = [(self.theirs[n - lag] - self.mine[n - lag]) % 3 for lag in lags]
        return [
            rule
            for rule, context in enumerate(self.contexts)
            if all(
                symbol in (outcome, WILDCARD)
                for symbol, outcome in zip(context, outcomes, strict=True)
            )
        ]

    def predict_move(self, gene, n):
        target, action = gene
        return (self.theirs[n - 1 - target] + action) % 3

    def update_prediction(self, individual, n, match_set, key):
        fitness = individual.rule_fitness
        threshold = max(fitness[rule] for rule in match_set) - np.float32(self.params.tolerance)
        tied_genes = [individual.genes[rule] for rule in match_set if fitness[rule] >= threshold]
        predictions = sorted(self.predict_move(gene, n) for gene in tied_genes)
        individual.prediction = predictions[sample_integer(key, len(predictions))]

    def update_fitness(self, individual, n, match_set):
        def compute_fitness(old_fitness, prediction):
            rate = self.params.learning_rate
            return float(old_fitness) * (1 - rate) + rate * (prediction == self.theirs[n])

        individual.fitness = compute_fitness(individual.fitness, individual.prediction)
        for rule in match_set:
            prediction = self.predict_move(individual.genes[rule], n)
            fitness = compute_fitness(individual.rule_fitness[rule], prediction)
            individual.rule_fitness[rule] = np.float32(fitness)

    def sample_fittest(self, indices, key):
        threshold = max(self.population[i].fitness for i in indices) - self.params.tolerance
        tied_indices = [i for i in indices if self.population[i].fitness >= threshold]
        return tied_indices[sample_integer(key, len(tied_indices))]

    def select_parent(self, key):
        contestants = []
        for attempt in itertools.count():
            if len(contestants) == self.params.tournament_size:
                break
            index = sample_integer(derive_key(key, attempt), self.params.population)
            if index not in contestants:
                contestants.append(index)
        return self.population[self.sample_fittest(contestants, key)]

    def generate_children(self, first, second, key):
        has_crossover = sample_uniform(key) < self.params.crossover_rate
        for i in range(0, self.params.offspring, 2):
            cuts = [sample_integer(derive_key(key, j), len(first.genes) + 1) for j in (i, i + 1)]
            start, stop = sorted(cuts) if has_crossover else (0, 0)
            for outer, inner in (first.genes, second.genes), (second.genes, first.genes):
                yield create_individual(outer[:start] + inner[start:stop] + outer[stop:])

    def mutate_children(self, children, key):
        if not self.params.mutation_rate:
            return
        gene_count = len(self.contexts)
        window = self.params.window
        log_no_mutation = math.log1p(-self.params.mutation_rate / gene_count)
        flat_index = -1
        for mutation_count in itertools.count():
            mutation_key = derive_key(key, mutation_count)
            flat_index += 1 + int(math.log(1 - sample_uniform(mutation_key)) / log_no_mutation)
            if flat_index >= len(children) * gene_count:
                return
            genes = children[flat_index // gene_count].genes
            target, action = genes[flat_index % gene_count]
            offset_key = derive_key(mutation_key, 1)
            if window > 1 and sample_integer(derive_key(mutation_key, 0), 2):
                target = (target + 1 + sample_integer(offset_key, window - 1)) % window
            else:
                action = (action + 1 + sample_integer(offset_key, 2)) % 3
            genes[flat_index % gene_count] = target, action

    def evolve_population(self, n, key):
        params = self.params
        indices = range(params.population + params.population % 2)
        parents = [self.select_parent(derive_key(key, RngStream.SELECTION, i)) for i in indices]
        children = []
        for i, pair in enumerate(itertools.batched(parents, 2, strict=True)):
            children += self.generate_children(*pair, derive_key(key, RngStream.CROSSOVER, i))
        self.mutate_children(children, derive_key(key, RngStream.MUTATION))
        injection_count = round(params.injection_rate * params.population)
        injection_key = derive_key(key, RngStream.INJECTION)
        keys = (derive_key(injection_key, len(children) + i) for i in range(injection_count))
        injected = list(map(self.create_random_individual, keys))

        for round_index in range(max(params.window, n - params.replay_rounds), n):
            match_set = self.find_matching_rules(round_index)
            for index, candidate in enumerate(children + injected):
                if params.child_fitness == "replay" or index >= len(children):
                    replay_key = derive_key(key, RngStream.REPLAY, n - round_index, index)
                    self.update_prediction(candidate, round_index, match_set, replay_key)
                    self.update_fitness(candidate, round_index, match_set)

        survivors = list(parents)
        for child_index, child in enumerate(children):
            index = 2 * (child_index // params.offspring) + child_index % 2
            if compute_distance(child, parents[index ^ 1]) < compute_distance(
                child, parents[index]
            ):
                index ^= 1
            if child.fitness > survivors[index].fitness:
                survivors[index] = child

        survivors = survivors[: params.population]
        worst_indices = sorted(range(params.population), key=lambda i: survivors[i].fitness)
        for index, individual in zip(worst_indices, injected, strict=False):
            survivors[index] = individual
        if params.elitism:
            survivors[worst_indices[injection_count]] = self.population[self.hero_index]
            self.hero_index = worst_indices[injection_count]
        self.population = [
            replace(survivor, rule_fitness=[*survivor.rule_fitness]) for survivor in survivors
        ]
