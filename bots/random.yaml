description: Uniformly random; cannot be beaten or beat anyone in the long run
strategy: random
