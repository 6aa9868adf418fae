name: stored
bots: [gambler.py, gambler.py, stumbler.py]
rounds: 20
matches: 4
seed: 1
