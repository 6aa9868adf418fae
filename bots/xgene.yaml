description: Evolves short sequences of moves (RPSContest, X-Gene v4)
strategy: xgene
