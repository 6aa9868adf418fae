description: Three logistic units on the last 10 rounds (RPSContest)
strategy: nn2
