description: Weighted votes of 27 predictors (RPSContest, "Tweak the best")
strategy: tweak
