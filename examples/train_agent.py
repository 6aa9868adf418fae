"""Train a small agent against markov1, save it as a bot, and enter it in a tournament.

The agent is a table from its own last two moves to its next. In every generation each environment
samples a table, and the probabilities move toward the best tables (the cross-entropy method).
markov1 learns any habit, so the agent has to find a cycle of moves that keeps its counts even.
"""

from pathlib import Path

import gymnasium
import numpy as np

import rpsarena

GENERATION_COUNT = 60
AGENT_COUNT = 256
ELITE_COUNT = 25
LEARNING_RATE = 0.3
# An observation has six features per round, and the first three encode the agent's move.
# Its dot product with these weights is the index into the table.
INDEX_WEIGHTS = np.array([0, 1, 2, 0, 0, 0, 0, 3, 6, 0, 0, 0], np.float32)

BOT_TEMPLATE = """\
import rpsarena


class Trained(rpsarena.Bot):
    def move(self, mine, theirs):
        previous, last = map("RPS".index, ["R", "R", *mine[-2:]][-2:])
        return "{table}"[3 * previous + last]
"""

envs = gymnasium.make_vec("rpsarena.env:RPS-v0", AGENT_COUNT, opponents=["markov1"], recall=2)
rng = np.random.default_rng(0)
probabilities = np.full((9, 3), 1 / 3)
for generation in range(GENERATION_COUNT):
    tables = rng.multinomial(1, probabilities, (AGENT_COUNT, 9)).argmax(axis=2)
    observations, _ = envs.reset(seed=AGENT_COUNT * generation)
    for _ in range(1000):
        indices = (observations @ INDEX_WEIGHTS).astype(int)
        observations, _, _, _, info = envs.step(tables[np.arange(AGENT_COUNT), indices])
    elite_tables = tables[np.argsort(-info["score"])[:ELITE_COUNT]]
    probabilities += LEARNING_RATE * (np.eye(3)[elite_tables].mean(axis=0) - probabilities)
    if generation % 10 == 0:
        print(f"generation {generation}: {info['score'].mean():+.1f} per match", flush=True)
envs.close()

table = "".join("RPS"[move] for move in probabilities.argmax(axis=1))
Path("trained.py").write_text(BOT_TEMPLATE.format(table=table))
results = rpsarena.run_tournament(["trained.py"], against=["markov1", "random"], matches=1000)
for row in results.pairings():
    interval = f"{row.mean_score_low:+.1f} to {row.mean_score_high:+.1f}"
    print(f"trained against {row.bot_b}: {row.mean_score:+.1f} ({interval})")
