description: History matching, random half of the time (RPSContest, after Daniel Lu)
strategy: dllu1
