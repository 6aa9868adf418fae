"""Population dynamics on a cross-table. `payoffs[bot, opponent]` is a mean score per round."""
