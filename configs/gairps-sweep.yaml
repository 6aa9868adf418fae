name: gairps-sweep
description: GAiRPS with one parameter changed at a time, against the paper's opponents
bots:
  - gairps
  - {strategy: gairps, sweep: {population: [20, 50, 100, 250, 1000]}}
  - {strategy: gairps, sweep: {window: [1, 2, 3, 5]}}
  - {strategy: gairps, sweep: {learning_rate: [0.1, 0.2, 0.6, 0.8]}}
against: [dllu1, tweak, nn2, xgene]
matches: 50
seed: 2019
