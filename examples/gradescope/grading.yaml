assignment: RPS Contest
valid_points: 4
opponents:
  - {bot: rotate, min_mean_score: 500, points: 6}
  - {bot: markov1, min_mean_score: 50, points: 6}
rank_points: 4
late_penalty: 2
