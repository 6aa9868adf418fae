description: Cycles through rock, paper and scissors
strategy: rotate
